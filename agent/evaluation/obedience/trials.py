"""Trials: a state, a command that is feasible in it, and another family's command as a control."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from agent.demonstrations.executor import carry_out
from agent.evaluation.obedience.checks import calls_for, fault, steps_allowed
from agent.evaluation.obedience.families import CHAT, FAMILIES, draw_meaning
from agent.evaluation.obedience.situations import situations
from agent.evaluation.obedience.trace import Trace, follow
from agent.evaluation.phrasings import read_phrasings
from agent.language.grammar import phrase
from agent.language.meaning import Meaning
from agent.language.random_clauses import MOBILE
from agent.policy.parts import to_clauses
from game_server.minirts.rules import UnitType
from game_server.minirts.state import Records, join

SOURCE_GAMES = 600  # at most; three for each trial of a family
DRAWS = 300  # states tried for one command before it is given up
ROUNDS = 12  # of replacing the trials that prove infeasible


class Trial(NamedTuple):
    state: Records  # of one game
    phase: str
    meaning: Meaning
    text: str
    control: str


class TrialSet:
    """`wording` is "familiar" for the training grammar, or the name of a set of phrasings."""

    def __init__(self, size: int, seed: int, wording: str) -> None:
        self.size, self.seed = size, seed
        self.states = situations(min(12 + 3 * size, SOURCE_GAMES), seed)
        self.phases = [phase for phase, states in self.states.items() if len(states)]
        self.written = [] if wording == "familiar" else list(read_phrasings(wording))
        self._start = cache(lambda phase, row: Trace.of([self.states[phase][row]]))

    def of(self, family: str) -> list[Trial]:
        """A command counts as feasible if the scripted executor, told its meaning, passes."""
        rng = Random(f"{self.seed} {family}")
        trials: dict[int, Trial] = {}
        for _ in range(ROUNDS):
            missing = (number for number in range(self.size) if number not in trials)
            drawn = {n: trial for n in missing if (trial := self._draw(family, n, rng))}
            if not drawn:
                break
            traces = witness(list(drawn.values()))
            for (number, trial), trace in zip(drawn.items(), traces, strict=True):
                if not fault(trace, trial.meaning):
                    trials[number] = trial
        return [trials[number] for number in sorted(trials)]

    def _draw(self, family: str, number: int, rng: Random) -> Trial | None:
        """Written phrasings take turns. So do phases, as far as the command allows."""
        written = [phrasing for phrasing in self.written if phrasing.family == family]
        for attempt in range(DRAWS):
            phase = self.phases[(number + attempt // 30) % len(self.phases)]
            row = rng.randrange(len(self.states[phase]))
            start = self._start(phase, row)
            if written:
                _, meaning, text = written[number % len(written)]
            else:
                meaning, text = draw_meaning(family, rng, _owned(start)), ""
            if calls_for(start, meaning):
                state, control = self.states[phase].take([row]), _control(family, start, rng)
                return Trial(state, phase, meaning, text or phrase(meaning, rng), control)
        return None


def _owned(start: Trace) -> list[UnitType]:
    return [unit_type for unit_type in MOBILE if unit_type in start.mobile.type]


def _control(family: str, start: Trace, rng: Random) -> str:
    """A one-part command of another family, which the same state calls for."""
    others = [other for other in FAMILIES if other not in (family, "two_part", CHAT)]
    while not calls_for(start, meaning := draw_meaning(rng.choice(others), rng, _owned(start))):
        pass
    return phrase(meaning, rng)


def witness(trials: Sequence[Trial]) -> list[Trace]:
    clauses = to_clauses([trial.meaning for trial in trials])
    return follow(
        join([trial.state for trial in trials]),
        [steps_allowed(trial.meaning) for trial in trials],
        lambda seen, rows: carry_out(seen, np.take(clauses, rows, axis=0)),
    )
