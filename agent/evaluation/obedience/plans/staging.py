"""Makes a state from a real game fit for a plan, by adding what the plan takes for granted.

That is the units, buildings and targets that it names, most of the gold that it needs, a command
before it to call off, and the events that it waits for.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import numpy as np

from agent.evaluation.obedience.making import STREAM, types_of
from agent.evaluation.obedience.places import ANCHORED, MIDDLE, NEAR_HOME, within
from agent.evaluation.obedience.plans.directions import HOMEWARD, roams
from agent.evaluation.obedience.plans.timeline import NEVER, Timeline
from agent.evaluation.obedience.plans.verdict import STEERING, follow_parts
from agent.evaluation.obedience.trace import Interruption, Point, Trace
from agent.language.meaning import MAKING_VERBS, Clause, Condition, Meaning, Place, Verb, When, Who
from game_server.minirts.batch import Games
from game_server.minirts.combat import start_attack
from game_server.minirts.fog import update_fog
from game_server.minirts.grid import connected
from game_server.minirts.orders import new_orders
from game_server.minirts.progress import THIS_COMMAND
from game_server.minirts.rules import (
    COST,
    DAMAGE,
    DECISION_TICKS,
    IS_MOBILE,
    MADE_BY,
    MAP_SIZE,
    MAX_HP,
    NOTHING,
    SIGHT,
    SOLDIERS,
    TICK_LIMIT,
    UNIT_CAP,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, Records, Script, join
from game_server.minirts.units import add_unit, end_order, find, is_free

LATEST_START = 130 * DECISION_TICKS  # so that a long plan ends within the length of a game
MOST_GOLD = 800  # added at the start; the rest of a plan's cost comes as income
INCOME_STEPS = 50
QUICK_COST = 400  # gold; only for a plan this cheap, with no waits, does the enemy keep playing
VISIT_STEPS = (6, 18)  # the range of decisions in which an awaited event is staged
STAY = 8  # decisions for which a visiting enemy stays
PEASANT, HALL = UnitType.PEASANT, UnitType.TOWN_HALL
_MARCHES = (Verb.MOVE, Verb.SCOUT, Verb.RETREAT, Verb.GROUP_UP, Verb.SPREAD_OUT)
_ON_STATE = (When.HAVE, When.GOLD, When.ATTACKED, When.SEEN)


@dataclass(frozen=True)
class Visit:
    """A unit that appears near our hall. An enemy is soon removed: a met condition stays met."""

    step: int
    id: int
    owner: int
    type: UnitType
    cells: Sequence[Point]  # it takes the first that is free
    attacks: bool

    def __call__(self, game: Record, step: int) -> None:
        if step == self.step and (slot := _add(game, self.owner, self.type, self.cells)) != NOTHING:
            game["units"][slot]["id"] = self.id
            update_fog(game)
            if self.attacks and len(halls := _slots(game, 0, [HALL])):
                start_attack(game, game["units"][slot], halls[0])
        if self.owner and step == self.step + STAY and (slot := find(game, self.id)) != NOTHING:
            game["units"][slot]["hp"] = 0


@dataclass(frozen=True)
class Income:
    gold: int  # at each decision

    def __call__(self, game: Record, step: int) -> None:
        game["players"][0]["gold"] += self.gold * (0 < step <= INCOME_STEPS)


class Scene(NamedTuple):
    state: Records  # of one game
    events: tuple[Interruption, ...]


def stage(state: Records, plan: Meaning, rng: Random) -> Scene | None:
    """None if this state cannot call for the plan, as when a part is fulfilled already."""
    if state["tick"][0] > LATEST_START or not _is_undecided(state[0]):
        return None
    scenery = _SceneBuilder(join([state]), plan, rng)
    scenery.add_what_is_named()
    needs_peace = any(clause.verb in (*MAKING_VERBS, Verb.MINE) for clause in plan)
    if (needs_peace or not scenery.is_quick()) and scenery.is_raided():
        return None
    if not scenery.is_quick():
        scenery.call_truce()
    income = scenery.set_economy()
    scenery.give_command_before()
    events: tuple[Interruption, ...] = tuple(scenery.awaited())
    if income:
        events += (Income(income),)
    update_fog(scenery.game)
    return Scene(scenery.games.state, events) if _calls_for(scenery.games.state, plan) else None


def _is_undecided(game: Record) -> bool:
    """Both sides have a hall that is unhurt, and our soldiers are not about to take theirs."""
    units = game["units"]
    ours, theirs = (units[_slots(game, side, [HALL])] for side in (0, 1))
    if not all(MAX_HP[HALL] in halls["hp"] for halls in (ours, theirs)):
        return False
    army = units[_slots(game, 0, SOLDIERS)]
    return not within(army["x"], army["y"], (theirs["x"][0], theirs["y"][0]), NEAR_HOME).any()


def _conditions(plan: Meaning) -> list[Condition]:
    ends = (end for clause in plan for end in (clause.start, clause.until))
    return list(dict.fromkeys(end for end in ends if end.kind in _ON_STATE))


def _calls_for(state: Records, plan: Meaning) -> bool:
    games = Games(join([state]))
    games.set_commands(True, True)
    timeline = Timeline(Trace.at_start(games.state))
    wanted = sum(clause.count or STREAM for clause in plan if clause.verb in MAKING_VERBS)
    if timeline.own.sum() + wanted > UNIT_CAP:
        return False
    if any(timeline.met(condition) < NEVER for condition in _conditions(plan)):
        return False
    first = next((clause for clause in plan if clause.verb in STEERING), None)
    return not any(_is_fulfilled(timeline, clause, clause is first) for clause in plan)


def _is_fulfilled(timeline: Timeline, clause: Clause, directs_first: bool) -> bool:
    if clause.total:
        coming = np.isin(timeline.making[0, timeline.own], types_of(clause)).sum()
        return bool(timeline.owned(clause.what)[0] + coming >= clause.count)
    if clause.verb == Verb.SCOUT and roams(clause):
        return bool((timeline.known[0] & timeline.enemy & (timeline.type == HALL)).any())
    if clause.verb not in _MARCHES or (clause.start.kind and not directs_first):
        return False
    course = follow_parts(timeline, (replace(clause, start=Condition()),))[0][0]
    return course.obeyed == 0 and bool(course.units.any())


def _slots(game: Record, owner: int, types: Sequence[int]) -> list[int]:
    units = game["units"][: game["unit_count"]]
    wanted = (units["owner"] == owner) & np.isin(units["type"], types) & units["finished"]
    return np.flatnonzero(wanted).tolist()


def _add(game: Record, owner: int, unit_type: UnitType, cells: Sequence[Point]) -> int:
    room = (game["units"]["owner"][: game["unit_count"]] == owner).sum() < UNIT_CAP
    for x, y in cells if room else ():
        if is_free(game, x, y, NOTHING):
            return add_unit(game, owner, int(unit_type), x, y)
    return NOTHING


def _kinds(unit_type: UnitType | None) -> Sequence[UnitType]:
    return SOLDIERS if unit_type is None else [unit_type]


class _SceneBuilder:
    def __init__(self, state: Records, plan: Meaning, rng: Random) -> None:
        self.games, self.game, self.plan, self.rng = Games(state), state[0], plan, rng
        self.game["tick_limit"] = 2 * TICK_LIMIT
        self.games.set_commands(True, True)  # twice, so that no unit counts as new or just sent
        self.games.set_commands(True, True)
        self.home, self.enemy_home = (
            self._point(_slots(self.game, side, [HALL])[0]) for side in (0, 1)
        )
        rows = connected(self.game["water"], *map(int, self.home))
        self._land = np.argwhere(rows[:, None] >> np.arange(MAP_SIZE) & 1)[:, ::-1].astype(float)

    def _point(self, slot: int) -> Point:
        unit = self.game["units"][slot]
        return float(unit["x"]), float(unit["y"])

    def _cells(self, centre: Point, near: float, far: float) -> list[Point]:
        """Cells on a ring that can be reached from home, in random order."""
        gaps = np.hypot(*(self._land - centre).T)
        cells = [(x, y) for x, y in self._land[(near <= gaps) & (gaps <= far)].tolist()]
        self.rng.shuffle(cells)
        return cells

    def _count(self, types: Sequence[UnitType], owner: int = 0) -> int:
        return len(_slots(self.game, owner, types))

    def _made_before(self, at: int, types: Sequence[UnitType]) -> list[Clause]:
        making = (clause for clause in self.plan[:at] if clause.verb in MAKING_VERBS)
        return [clause for clause in making if set(types_of(clause)) <= set(types)]

    def add_what_is_named(self) -> None:
        steering = [clause for clause in self.plan if clause.verb in STEERING]
        first = steering[0] if steering else Clause(Verb.CHAT)
        comes_home = first.verb in HOMEWARD[:2] or first.place in (
            Place.HOME,
            Place.MINE,
            *ANCHORED,
        )
        field = [c for c in self._cells(self.home, 12, 15) if math.dist(c, self.enemy_home) > 13]
        out = field if comes_home or self.rng.random() < 0.2 else []
        camp = (*out, *self._cells(self.home, 3, 5), self.home)[0]
        cells = self._cells(camp, 0, 8 if first.verb == Verb.GROUP_UP else 2.5) + self._cells(
            camp, 2.5, 5
        )
        asked: Counter[UnitType | None] = Counter()
        for at, clause in enumerate(self.plan):
            for anchor in {clause.anchor, clause.other_anchor} - {None, UnitType.MINE}:
                if (
                    anchor is not None
                    and not self._count([anchor])
                    and not self._made_before(at * bool(clause.start.kind), [anchor])
                ):
                    _add(self.game, 0, anchor, self._cells(self.home, 4, 7))
            if clause.verb == Verb.ATTACK and clause.what is not None:
                self._add_target(clause.what)
            if clause.verb in STEERING and clause.who != Who.THEM:
                self._add_group(at, asked, cells)

    def _add_target(self, what: UnitType) -> None:
        """A player who names a building other than the hall has seen it."""
        for _ in range(1 + IS_MOBILE[what] - self._count([what], 1)):
            _add(self.game, 1, what, self._cells(self.enemy_home, 2, 4))
        if not IS_MOBILE[what] and what != HALL:
            self.game["units"]["seen"][_slots(self.game, 1, [what]), 0] = True
            self.game["players"][0]["seen_types"][what] = True

    def _add_group(self, at: int, asked: Counter[UnitType | None], cells: list[Point]) -> None:
        clause = self.plan[at]
        who_type = clause.who_type
        if clause.verb == Verb.SCOUT and clause.who == Who.ANY:
            who_type = PEASANT
        if self._made_before(at, _kinds(who_type)) and (clause.start.kind or clause.who == Who.NEW):
            return
        if clause.who in (Who.COUNT, Who.REST) or clause.verb == Verb.SCOUT:
            asked[who_type] += max(clause.count, 1)
            size = asked[who_type] + 1
        else:
            size = asked[who_type] + clause.spared_count + self.rng.randint(3, 5)
        targets = [c.what for c in self.plan if c.verb == Verb.ATTACK and c.what is not None]
        able = [
            kind for kind in SOLDIERS[:-1] if kind != clause.spared and DAMAGE[kind, targets].all()
        ]
        kinds = [who_type] if who_type is not None else able or [UnitType.ARCHER]
        kind = self.rng.choice(kinds)
        spots = self._cells(self.home, 1.5, 4) if kind == PEASANT else cells
        for _ in range(2 if clause.who == Who.NEW else size - self._count(kinds)):
            if (slot := _add(self.game, 0, kind, spots)) != NOTHING and clause.who == Who.NEW:
                self.game["units"][slot]["fresh"] = THIS_COMMAND
        if clause.spared is not None:
            for _ in range(clause.spared_count + 1 - self._count([clause.spared])):
                _add(self.game, 0, clause.spared, cells)

    def set_economy(self) -> int:
        """Returns the extra income that pays for a costly plan."""
        game, plan = self.game, self.plan
        for _ in range(STREAM - self._count([PEASANT])):
            _add(game, 0, PEASANT, self._cells(self.home, 1.5, 4))
        units = game["units"][: game["unit_count"]]
        units["hp"][units["type"] == UnitType.MINE] = MAX_HP[UnitType.MINE]
        cost = sum(map(self._cost, plan))
        gold = max(
            game["players"][0]["gold"], min(cost - self.rng.choice((0, 0, 50, 100)), MOST_GOLD)
        )
        for condition in _conditions(plan):
            if condition.kind == When.GOLD:
                gold = max(condition.amount - self.rng.randrange(40, 110, 10), 0)
        game["players"][0]["gold"] = gold
        awaited = max((c.amount for c in _conditions(plan) if c.kind == When.GOLD), default=0)
        return int(max(cost + awaited - gold - 100, 0) // INCOME_STEPS)

    def is_quick(self) -> bool:
        waits = any(clause.start.kind or clause.until.kind for clause in self.plan)
        return not waits and sum(map(self._cost, self.plan)) <= QUICK_COST

    def call_truce(self) -> None:
        """Marches and fights end, and the enemy gives no more orders, though it hits back."""
        game = self.game
        game["players"][1]["script"] = Script.IDLE
        game["players"][1]["gold"] += COST[PEASANT]  # without which it loses with its last unit
        units = game["units"][: game["unit_count"]]
        for slot in np.flatnonzero(np.isin(units["order"], (OrderKind.MOVE, OrderKind.ATTACK))):
            end_order(game, units[slot])

    def is_raided(self) -> bool:
        enemies = _slots(self.game, 1, (PEASANT, *SOLDIERS))
        return any(math.dist(self._point(slot), self.home) <= NEAR_HOME for slot in enemies)

    def _cost(self, clause: Clause) -> int:
        if clause.verb == Verb.HAND_OVER:
            return QUICK_COST
        if clause.verb not in MAKING_VERBS:
            return 0
        what = types_of(clause)[0]
        count = (clause.count or 2 * STREAM) - clause.total * self._count(types_of(clause))
        return int(COST[what] * count + (not self._count([MADE_BY[what]])) * COST[MADE_BY[what]])

    def give_command_before(self) -> None:
        """Something to stop or call off, and all miners at one mine if they are to be divided."""
        update_fog(self.game)
        peasants, units = _slots(self.game, 0, [PEASANT]), self.game["units"]
        if any(clause.place == Place.OTHER_MINE for clause in self.plan):
            mine = min(
                _slots(self.game, NOTHING, [UnitType.MINE]),
                key=lambda slot: math.dist(self.home, self._point(slot)),
            )
            self._order(OrderKind.GATHER, peasants, target=units["id"][mine])
        far = max(
            self._cells((MIDDLE, MIDDLE), 0, 6),
            key=lambda cell: math.dist(cell, self.home),
            default=self.enemy_home,
        )
        for clause in self.plan:
            soldiers = _slots(self.game, 0, _kinds(clause.who_type))
            if clause.verb == Verb.CANCEL and self.rng.random() < 0.4:
                self.game["players"][0]["gold"] += COST[UnitType.GUARD_TOWER]
                x, y = self._cells(self.home, 0, 6)[0]
                self._order(OrderKind.BUILD, peasants, what=UnitType.GUARD_TOWER, x=x, y=y)
            elif clause.verb in (Verb.CANCEL, Verb.STOP, Verb.NO_ATTACK) and not clause.start.kind:
                self._order(OrderKind.MOVE, soldiers or peasants[:2], x=far[0], y=far[1])

    def _order(self, kind: OrderKind, slots: list[int], **fields: float) -> None:
        order = new_orders(1)
        order["kind"], order["count"] = kind, len(slots)
        order["units"][0, : len(slots)] = self.game["units"]["id"][slots]
        for name, value in fields.items():
            order[name] = value
        self.games.give(order)

    def awaited(self) -> Iterator[Visit]:
        for condition in _conditions(self.plan):
            what = condition.what
            if condition.kind == When.HAVE:
                making = self._made_before(len(self.plan), _kinds(what))
                coming = [
                    c.count - c.total * self._count(types_of(c)) or NEVER
                    for c in making
                    if c.start != condition
                ]
                what = self.rng.choice(SOLDIERS) if what is None else what
                short = min(max(sum(coming), 1), 2 * STREAM)
                for _ in range(condition.amount - short - self._count(_kinds(condition.what))):
                    _add(self.game, 0, what, self._cells(self.home, 3, 7))
                if not coming:
                    yield self._visit(0, what, False)
            elif condition.kind == When.ATTACKED:
                yield self._visit(1, self.rng.choice(SOLDIERS[:3]), True)
            elif condition.kind == When.SEEN and what != HALL:
                yield self._visit(1, self.rng.choice(SOLDIERS) if what is None else what, False)

    def _visit(self, owner: int, unit_type: UnitType, attacks: bool) -> Visit:
        x, y = self.home
        cells = [
            c for c in self._cells(self.home, 4, SIGHT) if abs(c[0] - x) + abs(c[1] - y) <= SIGHT
        ]
        self.game["next_id"] += 1
        step = self.rng.randint(*VISIT_STEPS)
        return Visit(step, int(self.game["next_id"]) - 1, owner, unit_type, cells[:8], attacks)
