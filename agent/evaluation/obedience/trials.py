"""Trials: a state, a command that is feasible in it, and another family's command as a control."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from agent.demonstrations.executor import carry_out
from agent.evaluation.obedience import checks
from agent.evaluation.obedience.families import PLAIN, VERBS, draw_plain
from agent.evaluation.obedience.plans.kinds import PLANS
from agent.evaluation.obedience.plans.staging import Scene, stage
from agent.evaluation.obedience.plans.verdict import NOT_DONE, NOT_PLAYED, judge
from agent.evaluation.obedience.situations import situations
from agent.evaluation.obedience.trace import Decide, Trace, follow
from agent.evaluation.phrasings import read_phrasings
from agent.language.grammar import phrase, phrase_by_purpose, phrase_corrected
from agent.language.meaning import Clause, Meaning, Verb
from agent.language.random_clauses import MOBILE
from agent.policy.parts import to_clauses
from game_server.minirts.rules import UnitType
from game_server.minirts.state import join

SOURCE_GAMES = 600  # at most; three for each trial of a family
DRAWS = 300  # states tried for one plain command before it is given up
PLAN_DRAWS, STATES_FOR_A_PLAN = 60, 6
ROUNDS = 12  # of replacing the trials that prove infeasible
RUNS = (70, 200)  # decisions for the scripted executor's first try at a plan, and its second
PACE, MARGIN = 1.3, 14  # a plan is allowed PACE * the scripted executor's decisions + MARGIN
AUTOPILOT_STEPS = 20  # more are allowed after a hand-over


class Trial(NamedTuple):
    family: str
    scene: Scene
    phase: str
    meaning: Meaning
    text: str
    control: str
    steps: int  # decisions allowed

    def fault(self, trace: Trace) -> str | None:
        """Why the trace fails, or None if the command was obeyed."""
        if self.family in PLAIN:
            return checks.fault(trace, self.meaning)
        return judge(trace, self.meaning).fault


class Family(NamedTuple):
    trials: list[Trial]
    rejected: list[tuple[Trial, str]]  # with the scripted executor's fault


class TrialSet:
    """`wording` is "familiar" for the training grammar, or the name of a set of phrasings."""

    def __init__(self, size: int, seed: int, wording: str) -> None:
        self.size, self.seed = size, seed
        self.states = situations(min(12 + 3 * size, SOURCE_GAMES), seed)
        self.phases = [phase for phase, states in self.states.items() if len(states)]
        self.written = [] if wording == "familiar" else list(read_phrasings(wording))
        self._start = cache(lambda phase, row: Trace.at_start(self.states[phase].take([row])))

    def of(self, family: str) -> Family:
        """A command counts as feasible if the scripted executor, told its meaning, passes."""
        rng = Random(f"{self.seed} {family}")
        trials: dict[int, Trial] = {}
        rejected = []
        missing = list(range(self.size))
        for _ in range(ROUNDS):
            drawn = {n: trial for n in missing if (trial := self._draw(family, n, rng))}
            tried = (_try_plain if family in PLAIN else _try_plans)(list(drawn.values()))
            for number, (trial, fault) in zip(drawn, tried, strict=True):
                if fault:
                    rejected.append((trial, fault))
                else:
                    trials[number] = trial
            if not (missing := [number for number in missing if number not in trials]):
                break
        return Family([trials[number] for number in sorted(trials)], rejected)

    def _draw(self, family: str, number: int, rng: Random) -> Trial | None:
        """Written phrasings take turns. So do phases, as far as the command allows."""
        written = [phrasing for phrasing in self.written if phrasing.family == family]
        plain = family in PLAIN
        meaning, text = written[number % len(written)][1:] if written else ((), "")
        turn = number // len(written) + number % len(written) if written else number
        for attempt in range(DRAWS if plain else PLAN_DRAWS):
            phase = self.phases[(turn + attempt // (30 if plain else 2)) % len(self.phases)]
            row = rng.randrange(len(self.states[phase]))
            state, start = self.states[phase].take([row]), self._start(phase, row)
            if plain:
                meaning = meaning if written else draw_plain(family, rng, _owned(start))
                scene = Scene(state, ()) if checks.calls_for(start, meaning) else None
            else:
                if not written and attempt % STATES_FOR_A_PLAN == 0:
                    meaning = PLANS[family](rng) if family in PLANS else (Clause(Verb.UNKNOWN),)
                scene = stage(state, meaning, rng)
            if scene and (text := text or _worded(family, meaning, rng)):
                steps = checks.steps_allowed(meaning) if plain else 0
                return Trial(
                    family, scene, phase, meaning, text, _control(family, start, rng), steps
                )
        return None


def _worded(family: str, meaning: Meaning, rng: Random) -> str:
    if family == "correction" and meaning[0].verb != Verb.CANCEL:
        try:
            return phrase_corrected(meaning, rng)
        except ValueError:  # no slip fits this plan
            return ""
    return (phrase_by_purpose if family == "purpose" else phrase)(meaning, rng)


def _owned(start: Trace) -> list[UnitType]:
    return [unit_type for unit_type in MOBILE if unit_type in start.mobile.type]


def _control(family: str, start: Trace, rng: Random) -> str:
    """A one-part command of another family, which the same state calls for."""
    others = [other for other in VERBS if other != family]
    while True:
        meaning = draw_plain(rng.choice(others), rng, _owned(start))
        if checks.calls_for(start, meaning):
            return phrase(meaning, rng)


def play(trials: Sequence[Trial], decide: Decide) -> list[Trace]:
    if not trials:
        return []
    states, events = zip(*(trial.scene for trial in trials), strict=True)
    return follow(join(states), [trial.steps for trial in trials], decide, events)


def scripted(meanings: Sequence[Meaning]) -> Decide:
    clauses = to_clauses(meanings)
    return lambda seen, rows: carry_out(seen, np.take(clauses, rows, axis=0))


def _witness(trials: Sequence[Trial]) -> list[Trace]:
    return play(trials, scripted([trial.meaning for trial in trials]))


def _try_plain(trials: list[Trial]) -> list[tuple[Trial, str | None]]:
    return [
        (trial, trial.fault(trace)) for trial, trace in zip(trials, _witness(trials), strict=True)
    ]


def _try_plans(trials: list[Trial]) -> list[tuple[Trial, str | None]]:
    """Each trial with its time limit and the scripted executor's fault.

    That executor has no autopilot, so failing to play on after a hand-over is not counted.
    """
    results: dict[int, tuple[Trial, str | None]] = {}
    pending = list(range(len(trials)))
    for run in RUNS:
        traces = _witness([trials[at]._replace(steps=run) for at in pending])
        unfinished = []
        for at, trace in zip(pending, traces, strict=True):
            meaning = trials[at].meaning
            fault, finished = judge(trace, meaning)
            if (steps := int(PACE * finished) + MARGIN) <= run or (
                not fault and finished <= trace.last < run
            ):
                fault = fault and judge(trace.up_to(steps), meaning).fault
                steps += AUTOPILOT_STEPS * (meaning[-1].verb == Verb.HAND_OVER)
                results[at] = (
                    trials[at]._replace(steps=steps),
                    None if fault == NOT_PLAYED else fault,
                )
                continue
            results[at] = trials[at], NOT_DONE if fault in (None, NOT_PLAYED) else fault
            if results[at][1] == NOT_DONE and trace.last == run:
                unfinished.append(at)
        pending = unfinished
    return [results[at] for at in range(len(trials))]
