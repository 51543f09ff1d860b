"""Chooses the tables of wording/ that word one part of a plan, given the parts before it."""

from agent.language.meaning import Clause, Condition, Meaning, Place, Verb, When, Who
from agent.language.random_clauses import GROUP_VERBS, spares
from agent.language.templates import Draw
from game_server.minirts.rules import BUILDINGS, COUNTER, UnitType

_TYPES = {kind: "soldier" if kind is None else kind.name.lower() for kind in (None, *UnitType)}
_VERBS = {verb: verb.name.lower() for verb in Verb}
_PLACES = {place: place.name.lower() for place in Place}


def clause_slots(clause: Clause, before: Clause | None, draw: Draw) -> dict[str, str]:
    verb = _verb_table(clause)
    slots = {
        "clause": _clause_table(clause, verb),
        "verb": verb,
        "who": _who_table(clause, before, draw),
        "who_type": _TYPES[clause.who_type],
        "what": _TYPES[clause.what],
        "count": f"count_{clause.count}",
        "place": _place_table(clause),
    }
    if clause.anchor is not None:
        ends = (clause.anchor, clause.other_anchor)
        first, second = ends[::-1] if ends[1] is not None and draw() > 0.5 else ends
        slots |= {"anchor": _TYPES[first], "other_anchor": _TYPES[second]}
    if before is not None:
        slots["clause"] = _table_after(before, clause, slots["clause"])
        if (pointing := _pointing_table(before, clause)) and draw() > 0.3:
            slots["place"] = pointing
        if clause.who == Who.ANY and same_units(before, clause) and draw() > 0.8:
            slots |= {"clause": "them_said", "who": "them"}
    if spares(clause):
        slots |= _sparing_slots(clause, slots, draw)
    return slots


def has_purpose(clause: Clause) -> bool:
    """Whether a purpose such as "air defence" can stand for the type."""
    answers = clause.what == UnitType.PEASANT or clause.what in COUNTER.values()
    return clause.verb == Verb.TRAIN and answers and not clause.count


def _pointing_table(before: Clause, clause: Clause) -> str | None:
    """For "there" and "next to it"."""
    if clause.place == Place.NEAR and before.verb == Verb.BUILD and clause.anchor == before.what:
        return "near_it"
    site = clause.place, clause.anchor, clause.other_anchor
    if clause.place and site == (before.place, before.anchor, before.other_anchor):
        return "there" if clause.verb in (Verb.MOVE, Verb.BUILD) else None
    return None


def same_units(before: Clause, clause: Clause) -> bool:
    """The clause gives the units of the one before their next task."""
    if clause.who == Who.THEM:
        return True
    unnamed = before.who == clause.who == Who.ANY and not spares(before) and not spares(clause)
    return unnamed and before.verb in GROUP_VERBS and clause.verb in GROUP_VERBS


def _implies_them(before: Clause, clause: Clause) -> bool:
    """With nobody named, the clause would be about the units of the one before."""
    if clause.verb == Verb.MINE:
        errand = before.verb in (*GROUP_VERBS, Verb.SCOUT) and before.who_type == UnitType.PEASANT
        return errand and clause.start.kind == When.AFTER
    if clause.verb not in GROUP_VERBS:
        return before.verb == clause.verb == Verb.SCOUT and clause.start.kind == When.AFTER
    if before.verb == Verb.TRAIN:
        batch = before.count > 0 and not before.total and before.what != UnitType.PEASANT
        return batch and clause.start.kind == When.AFTER
    if before.verb == Verb.SCOUT:
        return clause.verb in (Verb.MOVE, Verb.RETREAT, Verb.STOP)
    return before.verb in GROUP_VERBS and (before.who != Who.ANY or spares(before))


def _table_after(before: Clause, clause: Clause, table: str) -> str:
    if clause.who == Who.THEM:
        return "them_implied" if _implies_them(before, clause) else "them_said"
    return "named" if table == "unnamed" and _implies_them(before, clause) else table


def _sparing_slots(clause: Clause, slots: dict[str, str], draw: Draw) -> dict[str, str]:
    """Those left out are named within the group's name, or in a phrase of their own."""
    kind = "number" if clause.spared is None else "some" if clause.spared_count else "type"
    sparing = {
        "spared": f"spared_{kind}",
        "spared_type": _TYPES[clause.spared],
        "spared_count": f"count_{clause.spared_count}",
    }
    if draw() > (0.6 if clause.who == Who.ALL else 0.3):
        return sparing | {"clause": "sparing", "whole": slots["clause"]}
    who = "all_of_type_but" if clause.who_type is not None else f"{slots['who']}_but"
    return sparing | {"clause": "named", "who": who}


def _clause_table(clause: Clause, verb: str) -> str:
    match clause.verb:
        case Verb.TRAIN | Verb.BUILD if clause.total:
            return f"{verb}_total"
        case Verb.TRAIN:
            return {0: "train_many", 1: "train_one"}.get(clause.count, "train_count")
        case Verb.BUILD if clause.count == 1:
            return "expand" if clause.what == UnitType.TOWN_HALL else "build_one"
        case Verb.BUILD:
            return {2: "build_two", 3: "build_three"}.get(clause.count, "build_count")
        case Verb.MINE if clause.who == Who.IDLE:
            return "idle_hands"
        case Verb.ATTACK if clause.who == Who.ALL and clause.what is clause.who_type is None:
            return "all_out"
        case Verb.NO_MAKE if clause.what is None:
            return "no_spending"
        case Verb.NO_ATTACK if clause.who_type is not None:
            return "hold_back"
        case Verb.AGAIN if clause.count:
            return "again_count"
        case Verb.CHAT | Verb.TRAIN_OTHER | Verb.NO_ATTACK | Verb.NO_MAKE | Verb.AGAIN:
            return verb
        case Verb.CANCEL | Verb.HAND_OVER | Verb.UNKNOWN:
            return verb
    # "Mine" and "stop mining" speak to all the peasants without naming them.
    to_miners = clause.who == Who.ALL and verb in ("gather", "gather_other", "stop_mining")
    return "unnamed" if clause.who == Who.ANY or (to_miners and not spares(clause)) else "named"


def _verb_table(clause: Clause) -> str:
    match clause.verb:
        case Verb.MINE:
            return "gather_other" if clause.place == Place.OTHER_MINE else "gather"
        case Verb.STOP if clause.who_type == UnitType.PEASANT:
            return "stop_mining"
        case Verb.SCOUT if clause.place != Place.NOWHERE:
            return "scout_place"
        case Verb.ATTACK if clause.what is not None:
            return "attack_base" if clause.what == UnitType.TOWN_HALL else "attack_type"
    return _VERBS[clause.verb]


def _who_table(clause: Clause, before: Clause | None, draw: Draw) -> str:
    typed = clause.who_type is not None
    match clause.who:
        case Who.ANY:
            return "someone" if clause.verb == Verb.SCOUT else "army"
        case Who.IDLE:
            return "idle"
        case Who.ALL if clause.verb == Verb.MINE:
            return "all_miners"
        case Who.ALL:
            return "all_of_type" if typed else "everyone"
        case Who.HALF:
            return "half_of_type" if typed else "half"
        case Who.NEW:
            return "new_of_type" if typed else "new"
        case Who.THEM:
            lone = before is not None and (before.count or before.verb == Verb.SCOUT) == 1
            return "it" if lone else "them"
        case Who.REST:
            return _rest_table(clause, before, draw)
    # A bare number counts the kind of unit that was last counted.
    if before is None:
        bare_share = 0.15 * (not typed or clause.verb == Verb.MINE)
    else:
        bare_share = 0.5 * (before.who == Who.COUNT and before.who_type == clause.who_type)
    if clause.verb != Verb.SCOUT and clause.place != Place.MINE and draw() > 1 - bare_share:
        return "number_only"
    if clause.verb == Verb.SCOUT:
        return "one_scout" if clause.count == 1 else "two_scouts" if typed else "any_scouts"
    return "one_of_type" if clause.count == 1 else "some_of_type"


def _rest_table(clause: Clause, before: Clause | None, draw: Draw) -> str:
    if before is not None and draw() > 0.25:
        if before.who == Who.HALF and before.who_type == clause.who_type:
            return "other_half"
        if before.who_type == clause.who_type or before.who == Who.ALL:
            return "rest"
    return "everyone_else" if clause.who_type is None else "rest_of_type"


def _place_table(clause: Clause) -> str:
    if clause.place != Place.MINE:
        return _PLACES[clause.place]
    # "Go to the mine" asks for mining whenever it could be meant for peasants.
    soldiers_only = clause.who_type != UnitType.PEASANT and (
        clause.who_type is not None or clause.who == Who.COUNT
    )
    return "mine" if soldiers_only else "beside_mine"


def condition_slots(condition: Condition, counted: bool = False) -> dict[str, str]:
    """With `counted`, a bare number would be taken for the type that the condition names."""
    what, amount = condition.what, condition.amount
    match condition.kind:
        case When.TIME | When.AFTER:
            return {"condition": "time", "amount": f"seconds_{amount}"}
        case When.GOLD:
            return {"condition": "gold", "amount": f"gold_{amount}"}
        case When.HAVE if amount == 1:
            table = "have_building" if what in BUILDINGS else "have_one"
        case When.HAVE:
            table = "have_so_many" if counted else "have"
        case When.SEEN:
            table = {None: "seen_any", UnitType.TOWN_HALL: "seen_base"}.get(what, "seen")
        case _:
            table = "attacked"
    return {"condition": table, "what": _TYPES[what], "count": f"count_{amount}"}


def counted_type(plan: Meaning, at: int) -> UnitType | None:
    """What "when we have 5" counts in part `at`: its own units, or those last asked for."""
    if plan[at].who_type is not None and plan[at].verb != Verb.MINE:
        return plan[at].who_type
    return next((part.what for part in reversed(plan[:at]) if part.verb == Verb.TRAIN), None)
