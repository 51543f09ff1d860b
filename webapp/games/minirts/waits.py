"""Why a command is not being carried out just now: what it asks for, set against the game's state.

Nothing here asks the executor, or looks at which part an order was given for. So two executors in
the same position get the same words, and one that simply disobeys gets none.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic_core import from_json

from agent.language.describe import counted, plural, singular
from agent.language.meaning import (
    DIRECTING_VERBS,
    MAKING_VERBS,
    Clause,
    Condition,
    Meaning,
    Verb,
    When,
    Who,
)
from game_server.live.protocols import Game
from game_server.minirts.observation import Side
from game_server.minirts.rules import (
    COST,
    DECISION_TICKS,
    MADE_BY,
    NOTHING,
    SOLDIERS,
    TICKS_PER_SECOND,
    TYPE_COUNT,
    UNIT_CAP,
    OrderKind,
    UnitType,
)
from webapp.core.texts import N_

STREAM = 3  # units of an open-ended part, after which the next part may start
HEAD_BYTES = 40  # of a frame's JSON, which hold its tick and gold

_PRICES = sorted(set(COST.tolist()))
_UNDER_WAY = {OrderKind.MOVE, OrderKind.ATTACK}
_OWN, _ENEMY = Side.OWN.value, Side.ENEMY.value
_MAKERS = {UnitType(made): UnitType(by) for made, by in enumerate(MADE_BY) if by != NOTHING}


class Wait(NamedTuple):
    brief: str  # names nothing that the command asked for
    detailed: str


class Waits:
    """Follows one game. Without `detailed` it gives away nothing of how a command was read."""

    def __init__(self, game: Game, detailed: bool) -> None:
        self._game, self._detailed = game, detailed
        self.follow(())

    def follow(self, plan: Meaning) -> None:
        self._plan = plan
        self._started_at: dict[int, int] = {}  # ticks, by part
        self._done_at: dict[int, int] = {}
        self._lines: list[str] = []
        self._moment: object = None
        self._gold = 0
        ends = (end for clause in plan for end in (clause.start, clause.until))
        self._sums = sorted([*_PRICES, *(end.amount for end in ends if end.kind == When.GOLD)])

    def explain(self, frame: bytes) -> list[str]:
        """Worked out again for each decision, for spending, and for gold reaching a price."""
        if not self._plan:
            return self._lines
        head = from_json(frame[:HEAD_BYTES], allow_partial=True)
        spent, self._gold = head["gold"] < self._gold, head["gold"]
        moment = (head["tick"] // DECISION_TICKS, bisect_right(self._sums, self._gold))
        if spent or moment != self._moment:
            waits = self._waits(_Position(self._game.observe()[0], frame))
            self._lines = list(dict.fromkeys(wait[self._detailed] for wait in waits))
            self._moment = moment
        return self._lines

    def _waits(self, now: "_Position") -> Iterator[Wait]:
        for part, clause in enumerate(self._plan):
            if clause.verb in (Verb.CHAT, Verb.UNKNOWN, Verb.HAND_OVER):
                continue
            if part not in self._started_at:
                if not self._starts(part, now):
                    yield from self._start_wait(part, now)
                    continue
                self._started_at[part] = now.tick
            since = now.began if clause.start.kind == When.NOW else self._started_at[part]
            ended = now.meets(clause.until, since)
            if clause.verb in MAKING_VERBS:
                wanted, done = now.take_share(clause)
                waits = now.making_waits(clause, wanted)
            else:
                done, waits = now.has_directed(clause), now.directing_waits(clause)
            if ended if clause.until.kind else done:
                self._done_at.setdefault(part, now.tick)
            if not ended:
                yield from waits

    def _starts(self, part: int, now: "_Position") -> bool:
        start = self._plan[part].start
        if start.kind == When.AFTER:
            done_at = self._done_at.get(part - 1)
            return done_at is not None and now.seconds_left(start, done_at) <= 0
        if start.kind == When.WITH:
            return part - 1 in self._started_at
        return start.kind == When.NOW or now.meets(start, now.began)

    def _start_wait(self, part: int, now: "_Position") -> Iterator[Wait]:
        start = self._plan[part].start
        if start.kind == When.AFTER and part - 1 in self._done_at:
            yield _countdown(now.seconds_left(start, self._done_at[part - 1]))
        elif start.kind == When.AFTER:
            # When a march or a fight is over is a matter of judgement, so nothing is said of it.
            if part - 1 in self._started_at and self._plan[part - 1].verb in MAKING_VERBS:
                yield _condition(N_("Part {n} waits for the part before it", n=part + 1))
        elif start.kind == When.TIME:
            yield _countdown(now.seconds_left(start, now.began))
        elif start.kind != When.WITH:
            yield _condition(_awaited(start))


class _Position:
    """The game at one moment, as the player knows it."""

    def __init__(self, seen: Any, frame: bytes) -> None:  # noqa: ANN401
        self._frame, self._events, progress = frame, seen["events"], seen["progress"]
        self.tick, self.began = int(seen["tick"]), int(self._events["began"])
        self._gold, self._last_made = int(seen["gold"]), int(seen["last_made"])
        self._orders: list[list[int]] = progress["orders"].tolist()  # by kind and type
        self._unclaimed: list[int] = progress["made"].tolist()  # by type, like the next two
        self._owned, self._coming = [0] * TYPE_COUNT, [0] * TYPE_COUNT
        self._doing: set[tuple[int, int]] = set()  # the types and orders of own units
        self._free: set[int] = set()  # own types of which one is making nothing
        self._enemies: set[int] = set()
        self._knows_mine = False
        units = seen["units"][: seen["unit_count"]]
        columns = [units[name].tolist() for name in ("side", "type", "order", "making")]
        for side, what, order, making in zip(*columns, strict=True):
            if side == _OWN:
                self._owned[what] += 1
                self._doing.add((what, order))
                if making == NOTHING:
                    self._free.add(what)
                else:
                    self._coming[making] += 1
            elif side == _ENEMY:
                self._enemies.add(what)
            else:
                self._knows_mine = True

    def seconds_left(self, condition: Condition, since: int) -> int:
        return condition.amount - int(self.tick - since) // TICKS_PER_SECOND

    def meets(self, condition: Condition, since: int) -> bool:
        events, what = self._events, condition.what
        match condition.kind:
            case When.TIME:
                return self.seconds_left(condition, since) <= 0
            case When.HAVE:
                most = events["most_soldiers"] if what is None else events["most"][what]
                return int(most) >= condition.amount
            case When.GOLD:
                return int(events["most_gold"]) >= condition.amount
            case When.SEEN:
                return bool(events["sighted"].any() if what is None else events["sighted"][what])
        return condition.kind == When.ATTACKED and bool(events["attacked"])

    def take_share(self, clause: Clause) -> tuple[bool, bool]:
        """Whether the part wants more, and whether it is done. Earlier parts count theirs first."""
        types = self._products(clause)
        count = clause.count or int(clause.verb == Verb.AGAIN)
        owned, coming = (sum(of[each] for each in types) for of in (self._owned, self._coming))
        made = 0
        for each in types:
            share = min(self._unclaimed[each], count - made if count else UNIT_CAP)
            self._unclaimed[each] -= share
            made += share
        if clause.total:
            return owned + coming < count, owned >= count
        if count:
            return made < count, made >= count and not coming
        return True, made - coming >= STREAM

    def making_waits(self, clause: Clause, wanted: bool) -> Iterator[Wait]:
        types = self._products(clause)
        makers = [_MAKERS[each] for each in types if self._owned[_MAKERS[each]]]
        if self._is_crowded(makers):
            crowded = N_("A building has no room for a new unit: move those round it away")
            yield Wait(crowded, crowded)
        if not wanted or not types:
            return
        possible = [each for each in types if _MAKERS[each] in self._free]
        if not makers:
            yield from self._maker_waits(types)
        elif sum(self._owned) + sum(self._coming) >= UNIT_CAP:
            full = N_("You have {n} units and buildings, which is the limit", n=UNIT_CAP)
            yield Wait(full, full)
        elif possible:
            yield from self._gold_waits(min(possible, key=COST.__getitem__))
        elif not any(self._coming[each] for each in types):
            maker = singular(makers[0])
            busy = N_("Waiting for a {maker} to be free", maker=maker)
            yield Wait(N_("Waiting for a building or peasant to be free"), busy)

    def has_directed(self, clause: Clause) -> bool:
        if clause.verb not in DIRECTING_VERBS or clause.verb in (Verb.MINE, Verb.STOP):
            return True
        sent = any(any(self._orders[kind]) for kind in _UNDER_WAY)
        return sent and not self._is_under_way()

    def directing_waits(self, clause: Clause) -> Iterator[Wait]:
        if clause.verb not in DIRECTING_VERBS or clause.who in (Who.THEM, Who.NEW):
            return
        named = UnitType.PEASANT if clause.verb == Verb.MINE else clause.who_type
        if named is not None and not self._owned[named]:
            yield _lacking(named)
        elif clause.who == Who.IDLE and not any(map(any, self._orders)) and not self._has_idle():
            yield Wait(N_("You have no such units"), N_("No peasant is idle"))
        elif clause.verb == Verb.MINE and not self._knows_mine:
            no_mine = N_("No gold mine is known: scout for one")
            yield Wait(no_mine, no_mine)
        elif clause.verb in (Verb.ATTACK, Verb.DEFEND) and named is None and clause.who != Who.ALL:
            unarmed = not any(self._owned[each] for each in SOLDIERS)
            if unarmed and not self._is_under_way():
                yield _lacking(None)
        found = self._enemies if clause.what is None else clause.what in self._enemies
        if clause.verb == Verb.ATTACK and not found:
            unseen = N_("No such enemy has been found yet")
            yield Wait(unseen, unseen)

    def _has_idle(self) -> bool:
        return (UnitType.PEASANT, OrderKind.IDLE) in self._doing

    def _is_under_way(self) -> bool:
        return any(order in _UNDER_WAY for _, order in self._doing)

    def _is_crowded(self, makers: list[UnitType]) -> bool:
        """Only the frame tells, and parsing it costs more than all the rest."""
        if not makers or b'"progress":1.0' not in self._frame:
            return False
        return any(
            (unit["owner"], unit["order"], unit["progress"]) == (0, "train", 1)
            and UnitType[unit["type"].upper()] in makers
            for unit in from_json(self._frame)["units"]
        )

    def _products(self, clause: Clause) -> list[UnitType]:
        if clause.verb == Verb.AGAIN:
            return [] if self._last_made == NOTHING else [UnitType(self._last_made)]
        if clause.verb == Verb.TRAIN_OTHER or clause.what is None:
            return [each for each in SOLDIERS if each != clause.what]
        return [] if clause.what == UnitType.MINE else [clause.what]

    def _maker_waits(self, types: list[UnitType]) -> Iterator[Wait]:
        makers = [_MAKERS[each] for each in types]
        maker = next((each for each in makers if self._coming[each]), makers[0])
        if maker == UnitType.PEASANT:
            yield _lacking(maker)
        elif self._coming[maker]:
            unbuilt = N_("Waiting for the {maker} to be built", maker=singular(maker))
            yield Wait(N_("Waiting for a building to be finished"), unbuilt)
        else:
            brief = N_("You have no building that trains this")
            needs = N_(
                "Training {units} needs a {maker}", units=plural(types[0]), maker=singular(maker)
            )
            yield Wait(brief, needs if len(types) == 1 else brief)
            yield from self._gold_waits(maker)

    def _gold_waits(self, what: UnitType) -> Iterator[Wait]:
        if self._gold >= COST[what]:
            return
        price = N_("Waiting for gold: one {unit} costs {n}", unit=singular(what), n=COST[what])
        yield Wait(N_("Waiting for gold"), price)
        if (UnitType.PEASANT, OrderKind.GATHER) not in self._doing:
            idle = N_("No peasant is mining")
            yield Wait(idle, idle)


def _lacking(what: UnitType | None) -> Wait:
    return Wait(N_("You have no such units"), N_("You have no {units}", units=plural(what)))


def _condition(detailed: str) -> Wait:
    return Wait(N_("Waiting for a condition in your command"), detailed)


def _countdown(seconds: int) -> Wait:
    return _condition(N_("Waiting {n} s more", n=seconds))


def _awaited(start: Condition) -> str:
    match start.kind:
        case When.HAVE:
            return N_("Waiting until you have {units}", units=counted(start.amount, start.what))
        case When.GOLD:
            return N_("Waiting until you have {n} gold", n=start.amount)
        case When.ATTACKED:
            return N_("Waiting until you are attacked")
    if start.what is None:
        return N_("Waiting until an enemy is seen")
    return N_("Waiting until an enemy {unit} is seen", unit=singular(start.what))
