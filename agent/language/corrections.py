"""Words a clause as a slip and its correction: "make archers, no, spearmen"."""

from dataclasses import replace

from agent.language.meaning import MAX_COUNT, Clause, Verb, Who
from agent.language.random_clauses import COMPASS, GROUP_VERBS, MOBILE, spares
from agent.language.slots import clause_slots
from agent.language.templates import Draw, Slots, wording
from game_server.minirts.rules import BUILDINGS

SLIP_MARK = "#slip"
_MAKING = (Verb.TRAIN, Verb.BUILD)


def corrected(clause: Clause, before: Clause | None, slots: Slots, draw: Draw) -> str | None:
    """Marked text, or None where no slip fits the clause."""
    rule = "whole"
    if clause.total or spares(clause) or clause.who in (Who.THEM, Who.REST):
        return None
    if clause.verb in _MAKING and clause.count and draw() < 0.4:
        slip = replace(clause, count=(clause.count + int(draw() * 3)) % MAX_COUNT + 1)
        rule = "count"
    elif clause.verb in _MAKING and clause.what is not None:
        types = MOBILE if clause.verb == Verb.TRAIN else BUILDINGS
        slip, rule = replace(clause, what=types[int(draw() * len(types))]), "thing"
    elif clause.verb == Verb.MOVE:
        place = COMPASS[int(draw() * len(COMPASS))]
        slip, rule = replace(clause, place=place, anchor=None, other_anchor=None), "place"
    elif clause.verb == Verb.ATTACK and clause.what is not None:
        slip, rule = replace(clause, what=MOBILE[int(draw() * len(MOBILE))]), "target"
    elif clause.verb in GROUP_VERBS:
        slip = replace(clause, verb=(Verb.ATTACK, Verb.DEFEND, Verb.RETREAT)[int(draw() * 3)])
    else:
        return None
    if slip == clause:
        return None
    clauses = slots, clause_slots(slip, before, draw)
    return f"{SLIP_MARK} {wording().expand('correction', rule, draw, clauses)}"
