"""Working memory for playing ticks: an index of the units, and room to plan steps and paths.

All of it follows from the game, so it is never stored, and one serves a whole batch.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from game_server.minirts.grid import cell
from game_server.minirts.rules import IS_MOBILE, MAP_SIZE, UnitType
from game_server.minirts.state import MAX_UNITS, Record, compiled, record

MAX_PATH = 128
MAX_REACH = 5  # of `others_near`, in cells
GROUP = 56  # slots in one set, which has a bit for each
GROUPS = -(-MAX_UNITS // GROUP)

# A step that a unit wants to take in this tick.
STEP = record(x="f8", y="f8", slot="u2", needs_plan="?", arrived="?")

SCRATCH = record(
    next_id="i4",  # these two were the game's when its units were indexed
    unit_count="i4",
    has_hall="i4",  # one bit for each player
    has_army="i4",
    # The set of slots in each column and row of the map, with empty ones beyond its edges.
    columns=("i8", (GROUPS, MAP_SIZE + 2 * MAX_REACH)),
    rows=("i8", (GROUPS, MAP_SIZE + 2 * MAX_REACH)),
    step_count="u4",
    steps=(STEP, MAX_UNITS),
    blocked=("u4", MAP_SIZE),
    waves=("u4", (MAX_PATH, MAP_SIZE + 2)),  # sets of cells, with an empty row above and below
    path=("i4", (MAX_PATH, 2)),
)


@compiled
def index_units(game: Record, scratch: Record) -> None:
    scratch.next_id, scratch.unit_count = game.next_id, game.unit_count
    scratch.has_hall = scratch.has_army = 0
    for group in range(GROUPS):
        for line in range(MAP_SIZE + 2 * MAX_REACH):
            scratch.columns[group, line] = scratch.rows[group, line] = 0
    for slot in range(game.unit_count):
        unit = game.units[slot]
        toggle(scratch, slot, cell(unit.x), cell(unit.y))
        if unit.type == UnitType.TOWN_HALL:
            scratch.has_hall |= 1 << unit.owner
        elif IS_MOBILE[unit.type]:
            scratch.has_army |= 1 << unit.owner


@compiled
def refresh_index(game: Record, scratch: Record) -> None:
    """Index the units again if any has been added or cleared away."""
    if scratch.next_id != game.next_id or scratch.unit_count != game.unit_count:
        index_units(game, scratch)


@compiled
def toggle(scratch: Record, slot: int, x: int, y: int) -> None:
    """Enter a unit in a cell, or take it out again."""
    scratch.columns[slot // GROUP, x + MAX_REACH] ^= 1 << slot % GROUP
    scratch.rows[slot // GROUP, y + MAX_REACH] ^= 1 << slot % GROUP


@compiled
def others_near(scratch: Record, group: int, slot: int, x: int, y: int, reach: int) -> int:
    """A group's set of slots, but for this one, within `reach` cells along both axes."""
    # The masks change no cell on the map. They spare Numba its checks for a negative index.
    x, y = x & (MAP_SIZE - 1), y & (MAP_SIZE - 1)
    columns = rows = 0
    for offset in range(MAX_REACH - reach, MAX_REACH + reach + 1):
        columns |= scratch.columns[group, x + offset]
        rows |= scratch.rows[group, y + offset]
    own = slot - group * GROUP
    return columns & rows & ~(1 << own if 0 <= own < GROUP else 0)


@compiled
def take_slot(group: int, slots: int) -> tuple[int, int]:
    """The first slot of a set that is not empty, and the rest of the set."""
    first: int = trailing_zeros(slots)  # type: ignore[call-arg]
    return group * GROUP + first, slots & (slots - 1)
