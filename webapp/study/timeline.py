"""A design as a list of steps."""

from collections.abc import Collection, Iterator

from webapp.storage.states import GameKind
from webapp.study.design import Design
from webapp.study.schedule import Slot, rounds, slots
from webapp.study.steps.base import Moment, Step
from webapp.study.steps.registry import STEP_KINDS


def steps_of(design: Design, offered: Collection[Slot] = ()) -> list[Step]:
    """For a design under one condition. `offered` adds the practice that someone has asked for."""
    steps: list[Step] = []
    for moment in _moments(design, offered):
        here = [step for kind in STEP_KINDS.values() for step in kind.at(design, moment)]
        steps += sorted(here, key=lambda step: step.priority)
    return steps


def expected_minutes(design: Design) -> float:
    """In the condition that takes longest."""
    return max(sum(step.minutes for step in steps_of(group)) for group in design.groups.values())


def _moments(design: Design, offered: Collection[Slot]) -> Iterator[Moment]:
    yield Moment("before_play")
    for stage in design.stages:
        if stage == "ranking":
            yield from (Moment("ranking"), Moment("after_ranking"))
        elif stage in design.executor_stages:
            yield from _with_executors(design, GameKind(stage), offered)
        else:
            yield from (Moment("game", slot) for slot in slots(design, GameKind(stage)))
    yield Moment("end")


def _with_executors(design: Design, kind: GameKind, offered: Collection[Slot]) -> Iterator[Moment]:
    planned = rounds(design, kind)
    for position in range(1, len(design.executors) + 1):
        played = [slot.round or 0 for slot in offered if slot[:2] == (kind, position)]
        for number in range(1, max([planned, *played]) + 1):
            slot = Slot(kind, position, number)
            yield from (Moment("game", slot), Moment("after_game", slot))
        # Tied to the last planned game, so that more practice does not bring these steps back.
        yield Moment("after_executor", Slot(kind, position, planned))
