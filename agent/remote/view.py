"""What the player can see of a game, in words."""

from collections import Counter

from game_server.minirts.frames import TYPE_NAMES
from game_server.minirts.observation import Side
from game_server.minirts.rules import IS_MOBILE, NOTHING, OrderKind
from game_server.minirts.state import Record, Records

TICKS_PER_SECOND = 50
_DOING = {
    OrderKind.IDLE: "idle",
    OrderKind.GATHER: "mining",
    OrderKind.ATTACK: "attacking",
    OrderKind.MOVE: "moving",
    OrderKind.BUILD: "building",
    OrderKind.TRAIN: "training",
}
_WOUNDED = 128  # of 255


def in_words(seen: Record) -> str:
    units = seen["units"][: seen["unit_count"]]
    own, enemies, mines = (units[units["side"] == side] for side in Side)
    minutes, seconds = divmod(int(seen["tick"]) // TICKS_PER_SECOND, 60)
    types_seen = [_name(type_) for type_, flag in enumerate(seen["seen_types"]) if flag]
    lines = {
        "Time": f"{minutes}:{seconds:02}",
        "Gold": str(seen["gold"]),
        "Our buildings": _listed(own[~IS_MOBILE[own["type"]]]),
        "Our units": _listed(own[IS_MOBILE[own["type"]]]),
        "Enemies known": _listed(enemies),
        "Enemy types seen so far": ", ".join(types_seen) or "none",
        "Gold mines known": _listed(mines),
    }
    return "\n".join(f"{label}: {text}" for label, text in lines.items())


def _listed(units: Records) -> str:
    groups = Counter((_name(unit["type"]), _state(unit)) for unit in units)
    return "; ".join(f"{n} x {name} ({state})" for (name, state), n in groups.items()) or "none"


def _state(unit: Record) -> str:
    facts = [_region(int(unit["x"]), int(unit["y"]))]
    if unit["side"] == Side.OWN:
        making = "" if unit["making"] == NOTHING else f" {_name(unit['making'])}"
        facts.append(_DOING[OrderKind(unit["order"])] + making)
    if unit["hp"] < _WOUNDED:
        facts.append("under half full" if unit["side"] == Side.MINE else "badly hurt")
    return ", ".join(facts)


def _region(x: int, y: int) -> str:
    """The ninths of the map, as the game's log names them."""
    row, column = ("north-", "", "south-")[y // 11], ("west", "", "east")[x // 11]
    return (row + column).rstrip("-") or "centre"


def _name(unit_type: int) -> str:
    return TYPE_NAMES[unit_type].replace("_", " ")
