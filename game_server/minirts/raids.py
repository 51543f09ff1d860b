"""Raids: the enemy starts with a band of soldiers, of which only the commander is told."""

from typing import NamedTuple

from game_server.minirts.fog import update_fog
from game_server.minirts.rules import COUNTER, NOTHING, RAID_TICK, TICKS_PER_SECOND, UnitType
from game_server.minirts.state import Record, Script, draw
from game_server.minirts.units import add_unit, is_free

# Sized so that a player who trains the counter from the start holds, and autopilot often does not.
# Like every rule, they cannot change without a new rules version.
BANDS = dict.fromkeys(COUNTER, 12) | {UnitType.DRAGON: 5}
_SPOTS = sorted(
    ((dx, dy) for dx in range(-4, 5) for dy in range(-4, 5) if max(abs(dx), abs(dy)) > 1),
    key=lambda spot: spot[0] ** 2 + spot[1] ** 2,
)


class Briefing(NamedTuple):
    soldier: UnitType
    size: int
    counter: UnitType
    seconds: int  # on the game's clock, until the band sets out


def muster(game: Record, player: int, soldier: int) -> None:
    """Stand the band round a raiding player's hall. NOTHING draws its type."""
    if soldier == NOTHING:
        soldier = list(BANDS)[draw(game, 0, len(BANDS) - 1)]
    game["players"][player]["soldier"] = soldier
    units = game["units"][: game["unit_count"]]
    hall = units[(units["owner"] == player) & (units["type"] == UnitType.TOWN_HALL)][0]
    spots = ((float(hall["x"]) + dx, float(hall["y"]) + dy) for dx, dy in _SPOTS)
    free = [spot for spot in spots if is_free(game, *spot, NOTHING)]
    for x, y in free[: BANDS[UnitType(soldier)]]:
        add_unit(game, player, int(soldier), x, y)
    update_fog(game)


def briefing(game: Record) -> Briefing | None:
    """What player 0's commander is told, if the enemy raids."""
    enemy = game["players"][1]
    if enemy["script"] != Script.RAID:
        return None
    soldier = UnitType(enemy["soldier"])
    return Briefing(soldier, BANDS[soldier], COUNTER[soldier], RAID_TICK // TICKS_PER_SECOND)
