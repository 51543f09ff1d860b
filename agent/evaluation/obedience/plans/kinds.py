"""The families of plans. Each is drawn from the plans that training draws, by what they contain."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from random import Random

from agent.language.meaning import Clause, Condition, Meaning, Place, Verb, When, Who
from agent.language.random_clauses import EVERY_TYPE, random_clause
from agent.language.random_plans import is_coherent, is_held_out, random_plan
from game_server.minirts.rules import COUNTER, DAMAGE, MAX_PARTS, UnitType

UNKNOWN = "unknown"  # asks for nothing that can be done, so it is pooled apart
LENGTH_WEIGHTS = (3, 5, 3, 1.5, 1)  # of plans of one to five parts
DRAWS_OF_A_LENGTH = 25
SMALL_COUNT = 6  # the one-part families count up to this

_SPECIAL = (Verb.UNKNOWN, Verb.HAND_OVER, Verb.CANCEL)
_AFTER = Condition(When.AFTER)
Test = Callable[[Meaning], bool]
Draw = Callable[[Random], Meaning]


def _can_be_met(plan: Meaning) -> bool:
    """False where a part waits for the game to be won, or for a sight that nobody goes to see."""
    for first, second in pairwise(plan):
        endless = first.verb == Verb.ATTACK and first.what is None and not first.until.kind
        if endless and second.start.kind == When.AFTER:
            return False
    base_seen = Condition(When.SEEN, UnitType.TOWN_HALL)
    for at, clause in enumerate(plan):
        setting_out = plan[: at + (clause.until == base_seen)]
        seeks = any(c.verb in (Verb.ATTACK, Verb.SCOUT) and not c.place for c in setting_out)
        if base_seen in (clause.start, clause.until) and not seeks:
            return False
        if clause.verb == Verb.AGAIN or (clause.until.kind and clause.until == clause.start):
            return False
    return True


def _can_hurt(plan: Meaning) -> bool:
    who_type = None
    for clause in plan:
        if clause.who != Who.THEM:
            who_type = clause.what if clause.verb == Verb.TRAIN else clause.who_type
        aimed = clause.verb == Verb.ATTACK and clause.what is not None
        if aimed and who_type is not None and not DAMAGE[who_type, clause.what]:
            return False
    return True


def _is_fair(plan: Meaning, special: Verb | None = None, held_out: bool = False) -> bool:
    verbs = {clause.verb for clause in plan}.intersection(_SPECIAL)
    wanted = verbs == {special} - {None} and is_held_out(plan) == held_out
    return wanted and _can_be_met(plan) and _can_hurt(plan)


def _having(test: Test, special: Verb | None = None, held_out: bool = False) -> Draw:
    """Draws plans that pass `test`. The length comes first, since long plans pass more often."""

    def draw(rng: Random) -> Meaning:
        while True:
            parts = rng.choices(range(1, MAX_PARTS + 1), LENGTH_WEIGHTS)[0]
            for _ in range(max(DRAWS_OF_A_LENGTH // parts, 1)):
                bare = parts == 1 and rng.random() < 0.7
                plan = (random_clause(rng, EVERY_TYPE),) if bare else random_plan(rng, parts=parts)
                if test(plan) and _is_fair(plan, special, held_out):
                    return plan

    return draw


def _with_a_part(test: Callable[[Clause], bool]) -> Draw:
    return _having(lambda plan: any(map(test, plan)))


def _with_a_turn(first: tuple[Verb, ...], second: tuple[Verb, ...]) -> Draw:
    return _having(
        lambda plan: any(
            a.verb in first
            and b.verb in second
            and b.start.kind == When.AFTER
            and b.who in (Who.ANY, Who.THEM)
            for a, b in pairwise(plan)
        )
    )


def _joined(start: Condition, last: tuple[Clause, ...] = (), least: int = 2) -> Draw:
    """Unrelated clauses, as many plans of each length as of any other."""

    def draw(rng: Random) -> Meaning:
        parts = rng.randint(least, MAX_PARTS - 2 * len(last))
        while True:
            first, *later = (*(random_clause(rng, EVERY_TYPE) for _ in range(parts)), *last)
            plan = (first, *(replace(clause, start=start) for clause in later))
            if is_coherent(plan) and _is_fair(plan, last[0].verb if last else None):
                return plan

    return draw


def _uses_what_it_makes(plan: Meaning) -> bool:
    them = any(a.verb == Verb.TRAIN and b.who == Who.THEM for a, b in pairwise(plan))
    return them or any(clause.who == Who.NEW for clause in plan)


def _is_share(clause: Clause) -> bool:
    return clause.who in (Who.HALF, Who.REST) and clause.who_type != UnitType.PEASANT


def _is_exception(clause: Clause) -> bool:
    holds_back = clause.verb == Verb.NO_ATTACK and clause.who_type is not None
    return holds_back or clause.spared is not None or clause.spared_count > 0


def _divides_peasants(clause: Clause) -> bool:
    rest = clause.who == Who.REST and clause.who_type == UnitType.PEASANT
    return rest or clause.place == Place.OTHER_MINE


def _hand_over(rng: Random) -> Meaning:
    alone = (Clause(Verb.HAND_OVER),)
    return alone if rng.random() < 0.6 else _joined(_AFTER, alone, least=1)(rng)


def _correction(rng: Random) -> Meaning:
    """A cancellation, or any short plan, which is then worded with a slip that it corrects."""
    if (draw := rng.random()) < 0.35:
        return (Clause(Verb.CANCEL),)
    if draw < 0.6:
        return _having(lambda plan: len(plan) <= 3, Verb.CANCEL)(rng)
    return _having(
        lambda plan: len(plan) <= 2 and plan[0].verb in (Verb.TRAIN, Verb.BUILD, Verb.MOVE)
    )(rng)


def _has_a_purpose(clause: Clause) -> bool:
    serves = clause.what in (UnitType.PEASANT, *COUNTER.values())
    return clause.verb == Verb.TRAIN and serves and not clause.count


def _has_a_known_start(plan: Meaning) -> bool:
    return any(
        clause.verb != Verb.UNKNOWN
        and not clause.start.kind
        and clause.who not in (Who.THEM, Who.REST)
        for clause in plan
    )


PLANS: dict[str, Draw] = {
    "sequence": _joined(_AFTER),
    "list": _joined(Condition()),
    "count": _with_a_part(lambda c: c.count > SMALL_COUNT and not c.total),
    "total": _with_a_part(lambda c: c.total),
    "share": _with_a_part(_is_share),
    "exception": _with_a_part(_is_exception),
    "them": _having(_uses_what_it_makes),
    "route": _with_a_turn((Verb.MOVE, Verb.SCOUT), (Verb.MOVE, Verb.RETREAT, Verb.ATTACK)),
    "targets": _with_a_turn((Verb.ATTACK,), (Verb.ATTACK,)),
    "division": _with_a_part(_divides_peasants),
    "relative": _with_a_part(lambda c: c.place in (Place.NEAR, Place.BETWEEN)),
    "formation": _with_a_part(lambda c: c.verb in (Verb.GROUP_UP, Verb.SPREAD_OUT)),
    "start": _with_a_part(lambda c: c.start.kind > When.WITH or c.start.amount > 0),
    "end": _with_a_part(lambda c: c.until.kind != When.NOW),
    "hand_over": _hand_over,
    "correction": _correction,
    "purpose": _with_a_part(_has_a_purpose),
    "partly_unknown": _having(_has_a_known_start, Verb.UNKNOWN),
    "held_out": _having(lambda plan: True, held_out=True),
    "mixed": _having(lambda plan: len(plan) > 2),
}
