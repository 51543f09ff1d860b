"""Which rules of wording/plans.toml word two neighbouring parts in one construction."""

from collections.abc import Iterator
from dataclasses import replace

from agent.language.meaning import Clause, Place, Verb, When, Who
from agent.language.random_clauses import COMPASS, spares
from game_server.minirts.rules import UnitType

_MAKING = (Verb.TRAIN, Verb.BUILD)
_NO_TASK = (Verb.UNKNOWN, Verb.CANCEL, Verb.NO_ATTACK, Verb.NO_MAKE, Verb.HAND_OVER)


def pair_tables(first: Clause, second: Clause) -> Iterator[tuple[str, float]]:
    """Rules of the table `pair`, each with its weight."""
    if spares(first) or spares(second):
        return
    if first.verb == Verb.TRAIN and second.who == Who.THEM:
        yield from _made_for(first, second)
    if first.verb == Verb.STOP and second.start.kind == When.AFTER and second.start.amount:
        yield "hold_for", 3
    if second.start.kind == When.AFTER and not second.start.amount:
        yield from _in_turn(first, second)
    elif second.start.kind == When.WITH or first.start.kind == second.start.kind == When.NOW:
        yield from _together(first, second)


def _made_for(first: Clause, second: Clause) -> Iterator[tuple[str, float]]:
    usual = When.AFTER if first.count else When.NOW
    if second.start.kind != usual or second.start.amount or first.total:
        return
    if second.verb in (Verb.SCOUT, Verb.MINE, Verb.DEFEND):
        yield "made_for", 2
    if (first.what, first.count, second.verb) == (UnitType.PEASANT, 1, Verb.SCOUT):
        yield "made_scout", 2
    if not first.count and second.verb in (Verb.MOVE, Verb.ATTACK):
        yield "stream", 1


def _in_turn(first: Clause, second: Clause) -> Iterator[tuple[str, float]]:
    going_on = second.who == Who.THEM or first.who == second.who == Who.ANY
    if going_on and first.verb == Verb.MOVE:
        if first.place in (*COMPASS, Place.CENTRE) and second.verb in (Verb.ATTACK, Verb.MOVE):
            yield "via", 1.5
        if second.verb == Verb.RETREAT:
            yield "there_and_back", 1
    aimed = None not in (first.what, second.what)
    if going_on and aimed and first.verb == second.verb == Verb.ATTACK:
        yield "targets", 1
    if first.verb in _NO_TASK or first.start.kind:
        return
    yield "in_order", 0.4
    if first.verb in _MAKING and not first.total:
        yield "after_making", 0.3
        if second.verb in _MAKING and not second.total:
            yield "things_in_order", 0.6
    if second.who not in (Who.THEM, Who.REST) and second.verb != Verb.HAND_OVER:
        yield "reversed", 0.6
    if first == Clause(Verb.TRAIN, UnitType.PEASANT, 1) and second.verb == Verb.BUILD:
        yield "made_builder", 2


def _together(first: Clause, second: Clause) -> Iterator[tuple[str, float]]:
    verbs = first.verb, second.verb
    if (first.who, second.who) == (Who.HALF, Who.REST) and first.who_type == second.who_type:
        if verbs == (Verb.MINE, Verb.MINE):
            if (first.place, second.place) == (Place.NOWHERE, Place.OTHER_MINE):
                yield "two_mines", 4
        else:
            yield "split", 1.2
            if verbs == (Verb.MOVE, Verb.MOVE):
                yield "split_places", 1.2
            elif first.what is second.what is None and not first.place and not second.place:
                yield "split_jobs", 1.2
    plain_count = all(c.verb in _MAKING and c.count and not c.total for c in (first, second))
    if plain_count and not first.place:
        yield "side_by_side", 0.4
    if verbs == (Verb.NO_MAKE, Verb.NO_MAKE) and None not in (first.what, second.what):
        yield "neither", 3
    elif first.verb in _MAKING and second.verb == Verb.NO_MAKE and second.what is not None:
        yield "make_not", 2
    elif first.verb == Verb.NO_MAKE and first.what is not None and second.verb in _MAKING:
        yield "make_instead", 2
    elif verbs == (Verb.TRAIN, Verb.TRAIN) and None not in (first.what, second.what):
        if first.count == second.count and not first.total and not second.total:
            yield "each" if first.count else "mix", 2
    elif verbs == (Verb.BUILD, Verb.BUILD) and first.what == second.what:
        if first.place and second.place and not first.total and not second.total:
            yield "two_sites", 4
    elif first.verb not in _NO_TASK and second.verb not in _NO_TASK and second.who != Who.THEM:
        yield "meanwhile", 0.35
        if _differ_only_in_type(first, second):
            yield "both_types", 5


def _differ_only_in_type(first: Clause, second: Clause) -> bool:
    if None in (first.who_type, second.who_type) or first.who_type == second.who_type:
        return False
    return first == replace(second, who_type=first.who_type, count=first.count, start=first.start)
