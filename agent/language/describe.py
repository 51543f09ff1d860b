"""The read-back: a plain line for each part of a plan."""

from agent.language.meaning import Clause, Condition, Meaning, Place, Verb, When, Who
from game_server.minirts.rules import UnitType

_PLURALS = {
    UnitType.SPEARMAN: "spearmen",
    UnitType.SWORDMAN: "swordmen",
    UnitType.CAVALRY: "cavalry",
}
_PLACES = {
    Place.CENTRE: "the centre",
    Place.HOME: "our base",
    Place.ENEMY_BASE: "the enemy base",
    Place.MINE: "the mine",
    Place.OTHER_MINE: "another mine",
}
_FIXED = {
    Verb.CHAT: "Nothing to do",
    Verb.CANCEL: "Cancel the last command",
    Verb.HAND_OVER: "Play on autopilot",
    Verb.UNKNOWN: "Not understood",
}
_TASKS = {
    Verb.DEFEND: "defend the base",
    Verb.RETREAT: "return to base",
    Verb.GROUP_UP: "group up",
    Verb.SPREAD_OUT: "spread out",
}


def describe(meaning: Meaning) -> list[str]:
    """Unnumbered lines. Any fields will do, as a network may read a text into odd ones."""
    return [_line(clause) for clause in meaning]


def _line(clause: Clause) -> str:
    if clause.verb in (Verb.CHAT, Verb.UNKNOWN):
        return _FIXED[clause.verb]
    words = (_start(clause.start), _request(clause), _end(clause.until))
    line = " ".join(filter(None, words))
    return line[0].upper() + line[1:]


def _request(clause: Clause) -> str:
    match clause.verb:
        case Verb.TRAIN | Verb.BUILD:
            return _making(clause)
        case Verb.TRAIN_OTHER:
            return f"keep training soldiers other than {plural(clause.what)}"
        case Verb.NO_MAKE:
            return "spend nothing" if clause.what is None else f"make no more {plural(clause.what)}"
        case Verb.NO_ATTACK if clause.who_type is None:
            return "do not attack"
        case Verb.NO_ATTACK:
            return f"do not attack with the {plural(clause.who_type)}"
        case Verb.AGAIN:
            return f"make {clause.count or 1} more of the same"
        case Verb.CANCEL | Verb.HAND_OVER:
            return _FIXED[clause.verb].lower()
    return _directing(clause)


def _making(clause: Clause) -> str:
    verb = "train" if clause.verb == Verb.TRAIN else "build"
    place = _location(clause)
    if not clause.count:
        return f"keep {verb}ing {plural(clause.what)}{place}"
    if clause.total:
        there = "there is" if clause.count == 1 else "there are"
        return f"{verb} {plural(clause.what)}{place} until {there} {clause.count}"
    return f"{verb} {counted(clause.count, clause.what)}{place}"


def _directing(clause: Clause) -> str:
    group = _group(clause)
    match clause.verb:
        case Verb.MOVE:
            nearby = clause.place in (Place.NOWHERE, Place.NEAR, Place.BETWEEN)
            return f"move {group}" + (_location(clause) if nearby else f" to {_area(clause)}")
        case Verb.MINE:
            other = clause.place == Place.OTHER_MINE
            return f"send {group} to {'another mine' if other else 'mine gold'}"
        case Verb.SCOUT:
            return f"scout{_location(clause)} with {group}"
        case Verb.ATTACK if clause.what is None:
            return f"attack with {group}"
        case Verb.ATTACK:
            hall = clause.what == UnitType.TOWN_HALL
            target = "the enemy base" if hall else f"enemy {plural(clause.what)}"
            return f"attack {target} with {group}"
        case Verb.STOP:
            return f"stop {group}"
    return f"have {group} {_TASKS[clause.verb]}"


def _group(clause: Clause) -> str:
    many = plural(clause.who_type)
    typed = clause.who_type is not None
    everyone = "one unit" if clause.verb == Verb.SCOUT else f"the {many}" if typed else "the army"
    name = {
        Who.ANY: everyone,
        Who.ALL: f"all {many}" if typed else "everyone",
        Who.COUNT: counted(clause.count, clause.who_type),
        Who.IDLE: "the idle peasants",
        Who.HALF: f"half of the {many}",
        Who.REST: f"the other {many}",
        Who.THEM: "those units",
        Who.NEW: f"the new {many if typed else 'units'}",
    }[clause.who]
    if clause.spared is None:
        return f"{name} except {clause.spared_count}" if clause.spared_count else name
    if clause.spared_count:
        return f"{name} except {counted(clause.spared_count, clause.spared)}"
    return f"{name} except the {plural(clause.spared)}"


def _location(clause: Clause) -> str:
    """With a space in front, unless it is empty."""
    match clause.place:
        case Place.NOWHERE:
            return ""
        case Place.NEAR:
            return f" near {_landmark(clause.anchor)}"
        case Place.BETWEEN:
            return f" between {_landmark(clause.anchor)} and {_landmark(clause.other_anchor)}"
    return f" {'in' if clause.place <= Place.CENTRE else 'near'} {_area(clause)}"


def _area(clause: Clause) -> str:
    return _PLACES.get(clause.place) or f"the {clause.place.name.lower().replace('_', '-')}"


def _landmark(anchor: UnitType | None) -> str:
    mobile = anchor is None or anchor < UnitType.GUARD_TOWER
    return f"the {plural(anchor) if mobile else singular(anchor)}"


def _start(start: Condition) -> str:
    match start.kind:
        case When.NOW:
            return ""
        case When.AFTER:
            return f"then, after {_seconds(start.amount)}," if start.amount else "then"
        case When.WITH:
            return "along with that,"
        case When.TIME:
            return f"after {_seconds(start.amount)},"
        case When.ATTACKED | When.SEEN:
            return f"if {_event(start)},"
    return f"when {_event(start)},"


def _end(until: Condition) -> str:
    if until.kind == When.TIME:
        return f"for {_seconds(until.amount)}"
    return f"until {_event(until)}" if until.kind > When.TIME else ""


def _event(condition: Condition) -> str:
    match condition.kind:
        case When.HAVE:
            return f"we have {counted(condition.amount, condition.what)}"
        case When.GOLD:
            return f"we have {condition.amount} gold"
        case When.ATTACKED:
            return "we are attacked"
    if condition.what == UnitType.TOWN_HALL:
        return "we see the enemy base"
    return "we see an enemy" + ("" if condition.what is None else f" {singular(condition.what)}")


def _seconds(amount: int) -> str:
    return f"{amount} second{'s' * (amount != 1)}"


def counted(count: int, unit_type: UnitType | None) -> str:
    return f"{count} {singular(unit_type) if count == 1 else plural(unit_type)}"


def singular(unit_type: UnitType | None) -> str:
    return "soldier" if unit_type is None else unit_type.name.lower().replace("_", " ")


def plural(unit_type: UnitType | None) -> str:
    return _PLURALS[unit_type] if unit_type in _PLURALS else f"{singular(unit_type)}s"
