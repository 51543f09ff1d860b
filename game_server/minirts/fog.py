"""What each player sees and remembers."""

import numpy as np

from game_server.minirts.grid import cell, has
from game_server.minirts.rules import IS_MOBILE, MAP_SIZE, NOTHING, SIGHT
from game_server.minirts.state import Record, compiled

WINDOW = 2 * SIGHT + 2  # rows that a unit's sight is drawn on; a fixed count spares branches
# The cells seen from column x, by row. The unit is in row WINDOW - 1.
SIGHT_ROWS = np.array(
    [
        [
            sum(1 << seen for seen in range(MAP_SIZE) if abs(seen - x) + abs(dy) <= SIGHT)
            for dy in range(1 - WINDOW, WINDOW)
        ]
        for x in range(MAP_SIZE)
    ],
    np.uint32,
)


@compiled
def is_visible(game: Record, player: int, unit: Record) -> bool:
    return unit.owner == player or has(game.players[player].visible, cell(unit.x), cell(unit.y))


@compiled
def is_known(game: Record, player: int, unit: Record) -> bool:
    """Visible, or a building or mine seen earlier. Foundations are never known."""
    if not unit.finished or unit.removed:
        return False
    return is_visible(game, player, unit) or (unit.seen[player] > 0 and not IS_MOBILE[unit.type])


@compiled
def update_fog(game: Record) -> None:
    """Both views change only when a unit enters a cell, appears or disappears."""
    if not (game.players[0].fog_stale or game.players[1].fog_stale):
        return
    for player in range(2):
        if game.players[player].fog_stale:
            _look(game, player)
        _remember(game, player)


@compiled
def _look(game: Record, player: int) -> None:
    view = game.players[player]
    view.fog_stale = False
    for y in range(MAP_SIZE):
        view.visible[y] = 0
    for slot in range(game.unit_count):
        unit = game.units[slot]
        if unit.owner == player and (unit.finished or unit.work > 0):
            x, y = cell(unit.x), cell(unit.y)
            top = min(max(y - SIGHT, 0), MAP_SIZE - WINDOW)
            skipped = max(top - y + WINDOW - 1, 0)
            for row in range(WINDOW):
                view.visible[top + row] |= SIGHT_ROWS[x, skipped + row]
    for y in range(MAP_SIZE):
        view.explored[y] |= view.visible[y]


@compiled
def _remember(game: Record, player: int) -> None:
    for slot in range(game.unit_count):
        unit = game.units[slot]
        if not unit.seen[player] and unit.finished and is_visible(game, player, unit):
            unit.seen[player] = True
            if unit.owner != player and unit.owner != NOTHING:
                game.players[player].seen_types[unit.type] = True
