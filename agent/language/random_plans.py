"""Whole plans, drawn at random from clauses and from the runs of clauses that people type."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, pairwise
from random import Random

from agent.language.meaning import (
    DIRECTING_VERBS,
    MAKING_VERBS,
    Clause,
    Condition,
    Meaning,
    Place,
    Verb,
    When,
    Who,
)
from agent.language.random_clauses import (
    COMPASS,
    EVERY_TYPE,
    GROUP_VERBS,
    MOBILE,
    Owned,
    can_end,
    random_action,
    random_clause,
    random_condition,
    random_count,
    random_seconds,
    random_type,
    spares,
    with_random_end,
    with_random_group,
)
from game_server.minirts.rules import COUNTER, MADE_BY, MAX_PARTS, SOLDIERS, UnitType

THEN = Condition(When.AFTER)
WITH = Condition(When.WITH)
MAX_LETTERS = 190
PLAN_SHARE = 0.5  # of commands: those with more than one plain clause
_AT_ONCE = (Verb.UNKNOWN, Verb.CANCEL, Verb.NO_ATTACK, Verb.NO_MAKE)
_ALONE = {Verb.CHAT: 3, Verb.UNKNOWN: 5, Verb.HAND_OVER: 1.5, Verb.CANCEL: 2.5}  # percent


def random_meaning(rng: Random, owned: Owned = EVERY_TYPE, plans: float = PLAN_SHARE) -> Meaning:
    """A command to train on, so never one that is held out."""
    while True:
        if rng.random() < plans:
            meaning = random_plan(rng, owned)
        elif rng.random() < sum(_ALONE.values()) / 100:
            meaning = (Clause(rng.choices(list(_ALONE), list(_ALONE.values()))[0]),)
        else:
            meaning = (random_clause(rng, owned),)
        if not is_held_out(meaning):
            return meaning


def is_held_out(meaning: Meaning) -> bool:
    """Combinations that no training sees, so that composition can be measured."""
    starts = {(clause.verb, clause.start.kind) for clause in meaning}
    turns = {(a.verb, b.verb) for a, b in pairwise(meaning) if b.start.kind == When.AFTER}
    return bool(
        starts & {(Verb.SCOUT, When.GOLD), (Verb.GROUP_UP, When.TIME)}
        or turns & {(Verb.RETREAT, Verb.BUILD), (Verb.BUILD, Verb.GROUP_UP)}
    )


def random_plan(rng: Random, owned: Owned = EVERY_TYPE, parts: int = 0) -> Meaning:
    """Several parts, or one with a start or an end. By default, of any length."""
    parts = parts or rng.choices(range(1, MAX_PARTS + 1), (3, 9, 5, 3, 2))[0]
    plan: Meaning = ()
    misfits = 0
    in_turn = rng.choice((0.2, 0.3, 0.85))  # some players say "then" before nearly every part
    while len(plan) < parts:
        first, *rest = rng.choices(list(_PIECES), list(_PIECES.values()))[0](rng, owned)
        first = _started(first, plan, parts == 1, in_turn, rng, owned)
        if first.start.kind:
            rest = [part if part.start.kind else replace(part, start=WITH) for part in rest]
        longer = (*plan, first, *rest)
        if len(longer) <= parts and is_coherent(longer) and _is_typable(longer, parts):
            plan = longer
        elif (misfits := misfits + 1) % 20 == 0:
            plan = ()
    return plan


def _is_typable(plan: Meaning, parts: int) -> bool:
    """Nothing follows a handing over, and the line has room for every detail."""
    if plan[-1].verb == Verb.HAND_OVER and len(plan) < parts:
        return False
    return len(plan) < 3 or sum(map(_letters, plan)) <= max(MAX_LETTERS, 34 * parts)


def _letters(clause: Clause) -> int:
    """About how many a terse player needs."""
    details = (clause.anchor, clause.other_anchor, clause.who_type, clause.spared)
    conditions = sum(bool(c.amount or c.kind > When.WITH) for c in (clause.start, clause.until))
    return 25 + 12 * sum(d is not None for d in details) + 10 * spares(clause) + 23 * conditions


def _started(
    clause: Clause, before: Meaning, alone: bool, in_turn: float, rng: Random, owned: Owned
) -> Clause:
    if clause.verb in _AT_ONCE or clause.start.kind:
        return clause
    if can_end(clause) and rng.random() < (0.4 if alone else 0.1):
        clause = with_random_end(clause, rng, owned)
        alone = False
    draw = rng.random()
    if alone or draw < 0.15:
        start = random_condition(rng, owned)
    elif before and (draw < 0.15 + 0.85 * in_turn or (before[-1].until.kind and draw < 0.8)):
        waits = rng.random() < 0.12 and not before[-1].until.kind
        start = Condition(When.AFTER, None, random_seconds(rng) if waits else 0)
    elif before and before[-1].start.kind and rng.random() < 0.55:
        start = WITH
    else:
        return clause
    return replace(clause, start=start)


def one_clause(rng: Random, owned: Owned) -> Meaning:
    return (random_clause(rng, owned),)


def make_and_use(rng: Random, owned: Owned) -> Meaning:
    """A counted batch sets out together; an open-ended stream, as each one comes."""
    what = rng.choice((*MOBILE, UnitType.PEASANT, None))
    count = rng.choice((0, 1, random_count(rng), random_count(rng)))
    verbs = [Verb.MOVE, Verb.MOVE, Verb.DEFEND, Verb.ATTACK, Verb.ATTACK]
    verbs += [Verb.MINE] * 5 * (what == UnitType.PEASANT) + [Verb.SCOUT] * 5 * (0 < count < 3)
    use = replace(random_action(rng, owned, rng.choice(verbs)), who=Who.THEM)
    waits = count > 0 or rng.random() < 0.15
    return Clause(Verb.TRAIN, what, count), replace(use, start=THEN) if waits else use


def unknown_and_use(rng: Random, owned: Owned) -> Meaning:
    """As in "make 3 tanks and send them north"."""
    use = random_action(rng, owned, rng.choice((Verb.MOVE, Verb.ATTACK, Verb.DEFEND)))
    return Clause(Verb.UNKNOWN), replace(use, who=Who.THEM, start=THEN)


def shopping_list(rng: Random, owned: Owned) -> Meaning:
    """Two or three things to make, at times as many of each."""
    verbs = rng.choices((Verb.TRAIN, Verb.BUILD), (2, 1), k=rng.choice((2, 2, 3)))
    first, *later = (random_clause(rng, owned, verb) for verb in verbs)
    if first.verb == later[0].verb == Verb.TRAIN and rng.random() < 0.3:
        later[0] = replace(later[0], count=first.count, total=first.total)
    elif first.verb == Verb.BUILD and first.place and not first.total and rng.random() < 0.3:
        later[0] = Clause(Verb.BUILD, first.what, 1, place=rng.choice(COMPASS))
    return first, *later


def build_and_train(rng: Random, owned: Owned) -> Meaning:
    """A factory and its soldiers, or a peasant and what it builds."""
    if rng.random() < 0.1:
        building = random_clause(rng, owned, Verb.BUILD)
        return Clause(Verb.TRAIN, UnitType.PEASANT, 1), replace(building, start=THEN)
    soldiers = replace(random_clause(rng, owned, Verb.TRAIN), what=(what := rng.choice(SOLDIERS)))
    factory = UnitType(MADE_BY[what])
    start = rng.choice((THEN, THEN, Condition(), Condition(When.HAVE, factory, 1)))
    return Clause(Verb.BUILD, factory, 1), replace(soldiers, start=start)


def make_until_enough(rng: Random, owned: Owned) -> Meaning:
    """As in "make spearmen, and attack when we have 5"."""
    what = rng.choice((*SOLDIERS, None))
    use = random_action(rng, owned, rng.choice((Verb.ATTACK,) * 5 + (Verb.MOVE,)))
    enough = Condition(When.HAVE, what, random_count(rng, 2))
    count = enough.amount * (rng.random() < 0.12)
    who = rng.choices((Who.ANY, Who.THEM, Who.ALL), (8, 2, 1))[0]
    use = replace(use, who=who, who_type=what if who == Who.ALL else None, start=enough)
    if rng.random() < 0.12:
        use = replace(random_clause(rng, owned), start=enough)
    return Clause(Verb.TRAIN, what, count), use


def one_task_after_another(rng: Random, owned: Owned) -> Meaning:
    first, second = rng.choices(GROUP_VERBS, (4, 4, 3, 3, 1, 2, 1), k=2)
    clause = random_clause(rng, owned, first)
    if can_end(clause) and rng.random() < 0.5:
        clause = with_random_end(clause, rng, owned)
    return _going_on(clause, [random_action(rng, owned, second)], rng)


def two_types(rng: Random, owned: Owned) -> Meaning:
    """Two types with one task or two; or one type, and everyone else."""
    verbs = rng.choices(GROUP_VERBS[:4], (4, 4, 2, 2), k=2)
    first, second = (random_action(rng, owned, verb) for verb in verbs)
    types = random_type(rng, owned), random_type(rng, owned)
    who = rng.choice((Who.ALL, Who.ALL, Who.COUNT))
    counts = [rng.randint(1, 5) * (who == Who.COUNT) for _ in types]
    if (draw := rng.random()) < 0.3:
        second = replace(second, who=Who.REST)
        if draw < 0.06:
            return Clause(Verb.MINE, who=Who.ALL, who_type=UnitType.PEASANT), second
    else:
        task = first if draw < 0.65 else second
        second = replace(task, who=who, who_type=types[1], count=counts[1])
    return replace(first, who=who, who_type=types[0], count=counts[0]), second


def _going_on(first: Clause, later: list[Clause], rng: Random) -> Meaning:
    """With nobody named at first, nobody is named later either."""
    who = Who.ANY if first.who == Who.ANY and not spares(first) else Who.THEM
    starts = (
        Condition(When.AFTER, None, random_seconds(rng) * (rng.random() < 0.1)) for _ in later
    )
    return first, *(replace(c, who=who, start=s) for c, s in zip(later, starts, strict=True))


def route(rng: Random, owned: Owned) -> Meaning:
    """Waypoints, which may end in a fight or a return."""
    verbs = [Verb.MOVE] * rng.choices((0, 1, 2, 3), (10, 8, 3, 1))[0]
    if not verbs or rng.random() < 0.35:
        ends = (Verb.RETREAT, Verb.ATTACK, Verb.DEFEND, Verb.SPREAD_OUT, Verb.GROUP_UP)
        verbs.append(rng.choices(ends, (8, 8, 1, 1, 1))[0])
    first = random_clause(rng, owned, rng.choices((Verb.MOVE, Verb.GROUP_UP), (9, 1))[0])
    return _going_on(first, [random_action(rng, owned, verb) for verb in verbs], rng)


def targets_in_turn(rng: Random, owned: Owned) -> Meaning:
    first, *later = (Clause(Verb.ATTACK, what) for what in rng.sample(EVERY_TYPE, 3))
    later = later[: rng.choice((1, 1, 1, 2))]
    last = rng.choice((UnitType.PEASANT, UnitType.TOWN_HALL, None, *[later[-1].what] * 3))
    later[-1] = Clause(Verb.RETREAT) if last is None else Clause(Verb.ATTACK, last)
    return _going_on(with_random_group(first, rng, owned), later, rng)


def scout_and_return(rng: Random, owned: Owned) -> Meaning:
    """At times by way of a second place."""
    scout = random_clause(rng, owned, Verb.SCOUT)
    back = Clause(Verb.RETREAT, who=Who.THEM, start=THEN)
    if rng.random() < 0.75:
        return scout, back
    first, second = rng.sample(COMPASS, 2)
    tour = replace(scout, place=first), replace(back, verb=Verb.SCOUT, place=second), back
    return tour[: rng.choice((2, 3))]


def go_and_fall_back(rng: Random, owned: Owned) -> Meaning:
    """As in "attack, and retreat if you see dragons"."""
    first = random_clause(rng, owned, rng.choice((Verb.ATTACK, Verb.MOVE, Verb.SCOUT)))
    start = random_condition(rng, owned, rng.choice((When.SEEN, When.TIME, When.ATTACKED)))
    unnamed = first.who == Who.ANY and first.verb != Verb.SCOUT and not spares(first)
    return first, Clause(Verb.RETREAT, who=Who.ANY if unnamed else Who.THEM, start=start)


def errand_and_work(rng: Random, owned: Owned) -> Meaning:
    """As in "scout with a peasant, then go back to mining"."""
    errand = random_action(rng, owned, rng.choice((Verb.SCOUT, Verb.MOVE, Verb.ATTACK)))
    errand = replace(errand, who=Who.COUNT, who_type=UnitType.PEASANT, count=rng.randint(1, 3))
    return errand, Clause(Verb.MINE, who=Who.THEM, start=THEN)


def watch_and_answer(rng: Random, owned: Owned) -> Meaning:
    """Attack what is seen, or train what beats it; at times with a scout to look for it."""
    seen = random_condition(rng, owned, When.SEEN)
    answer = Clause(Verb.ATTACK, seen.what)
    if seen.what in COUNTER and rng.random() < 0.5:
        answer = replace(random_clause(rng, owned, Verb.TRAIN), what=COUNTER[seen.what])
    elif rng.random() < 0.4:
        answer = with_random_group(answer, rng, owned)
    scouts = (random_clause(rng, owned, Verb.SCOUT),) * (rng.random() < 0.4)
    return *scouts, replace(answer, start=seen)


def one_site(rng: Random, owned: Owned) -> Meaning:
    """As in "go north and build a tower there" or "a stable, and a tower next to it"."""
    first = random_clause(rng, owned, rng.choice((Verb.MOVE, Verb.BUILD, Verb.BUILD)))
    builds = first.verb == Verb.MOVE or rng.random() < 0.5
    second = random_clause(rng, owned, Verb.BUILD if builds else Verb.MOVE)
    site = first
    if first.verb == Verb.BUILD and first.what != UnitType.TOWN_HALL and rng.random() < 0.6:
        site = Clause(Verb.BUILD, place=Place.NEAR, anchor=first.what)
    if site.place in (Place.NOWHERE, Place.ENEMY_BASE):
        return (first,)
    second = replace(second, place=site.place, anchor=site.anchor, other_anchor=site.other_anchor)
    return first, replace(second, start=rng.choice((THEN, Condition())))


def division(rng: Random, owned: Owned) -> Meaning:
    """Some units do one thing, and the rest or some more of them another."""
    who_type = rng.choice((None, UnitType.PEASANT, random_type(rng, owned)))
    verbs = [Verb.MOVE, Verb.MOVE, Verb.ATTACK, Verb.ATTACK, Verb.DEFEND, Verb.RETREAT]
    verbs += [Verb.MINE] * 5 * (who_type == UnitType.PEASANT)
    shares = rng.choices(
        (
            (Who.HALF, Who.REST),
            (Who.COUNT, Who.REST),
            (Who.COUNT,) * 2,
            (Who.COUNT,) * 2 + (Who.REST,),
        ),
        (4, 5, 2, 1),
    )[0]
    parts = []
    for who in shares:
        scouts = who == Who.COUNT and rng.random() < 0.15
        action = random_action(rng, owned, Verb.SCOUT if scouts else rng.choice(verbs))
        count = rng.choices((1, 2, 3, 4, 5), (4, 5, 3 * (not scouts), not scouts, not scouts))[0]
        parts.append(replace(action, who=who, who_type=who_type, count=count * (who == Who.COUNT)))
    return tuple(parts)


def two_mines(rng: Random, owned: Owned) -> Meaning:
    first = Clause(Verb.MINE, who=Who.HALF, who_type=UnitType.PEASANT)
    second = replace(first, who=Who.REST, place=Place.OTHER_MINE)
    if rng.random() < 0.4:
        first = replace(first, who=Who.COUNT, count=rng.randint(1, 5))
        if rng.random() < 0.5:
            second = replace(second, who=Who.COUNT, count=rng.randint(1, 5))
    return first, second


def _only(verb: Verb) -> Callable[[Random, Owned], Meaning]:
    return lambda rng, owned: (Clause(verb),)


_PIECES = {
    one_clause: 58,
    make_and_use: 8,
    unknown_and_use: 0.7,
    shopping_list: 6,
    build_and_train: 4,
    one_task_after_another: 3,
    two_types: 4,
    make_until_enough: 6,
    route: 7,
    targets_in_turn: 3,
    scout_and_return: 3,
    go_and_fall_back: 2,
    errand_and_work: 1,
    watch_and_answer: 3,
    one_site: 3,
    division: 7,
    two_mines: 1.5,
    _only(Verb.UNKNOWN): 5,
    _only(Verb.HAND_OVER): 1.5,
    _only(Verb.CANCEL): 2,
}


def is_coherent(plan: Meaning) -> bool:
    """The parts do not contradict each other, or ask two things of one unit at once."""
    timed = [clause.start.kind != When.NOW for clause in plan]
    for at, clause in enumerate(plan):
        if clause.verb in _AT_ONCE and timed[at]:
            return False
        if clause.start.kind == When.TIME and any(timed[:at]):
            return False  # its time could run from the command or from the part before
        if (clause.verb == Verb.CANCEL and at) or (clause.verb == Verb.AGAIN and len(plan) > 1):
            return False
    for first, second in pairwise(plan):
        if first.verb == second.verb == Verb.UNKNOWN:
            return False
        if second.start.kind == When.AFTER and (first.verb, first.what) == _WINNING:
            return False
        if first.verb == second.verb == Verb.MOVE and first.place == second.place:
            return False
    moments: list[int] = []  # parts with the same number start together
    for at, clause in enumerate(plan):
        moments.append(moments[-1] if clause.start == WITH else (at + 1) * timed[at])
    return all(
        _fit_together(plan[first], plan[second], moments[first] == moments[second])
        for first, second in combinations(range(len(plan)), 2)
    )


_WINNING = (Verb.ATTACK, UnitType.TOWN_HALL)


def _fit_together(first: Clause, second: Clause, at_once: bool) -> bool:
    verbs = {first.verb, second.verb}
    if verbs <= {*MAKING_VERBS, Verb.NO_MAKE}:
        if Verb.NO_MAKE in verbs or Verb.TRAIN_OTHER in verbs:
            named = None not in (first.what, second.what) and Verb.TRAIN_OTHER not in verbs
            return named and first.what != second.what
        if first.place and second.place and first.place != second.place:
            return (not first.total and not second.total) or first.what != second.what
        return not _made(first) & _made(second) or bool(first.count and not at_once)
    if Verb.NO_ATTACK in verbs:
        return not _claims(first) & _claims(second)
    if (first.verb, first.what, first.place) == (second.verb, second.what, second.place):
        return first.verb == Verb.UNKNOWN or not _claims(first) & _claims(second)
    if not at_once or second.who in (Who.REST, Who.THEM):
        return True
    few = (Who.COUNT, Who.HALF)
    if Verb.SCOUT in verbs or first.who in few or second.who == Who.COUNT:
        return True
    return not _claims(first) & _claims(second)


def _made(clause: Clause) -> set[UnitType]:
    return set(SOLDIERS) if clause.what is None else {clause.what}


def _claims(clause: Clause) -> set[UnitType]:
    if clause.verb not in (*DIRECTING_VERBS, Verb.NO_ATTACK):
        return set()
    if clause.who_type is not None:
        return {clause.who_type}
    if clause.verb == Verb.SCOUT:
        return {UnitType.PEASANT}
    everyone = clause.who in (Who.ALL, Who.NEW, Who.THEM)
    return set(MOBILE if everyone else SOLDIERS) - {clause.spared}
