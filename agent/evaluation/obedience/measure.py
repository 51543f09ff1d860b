"""An executor's obedience, family by family."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agent.evaluation.obedience.families import ASK_NOTHING
from agent.evaluation.obedience.trace import Trace
from agent.evaluation.obedience.trials import Family, Trial, play
from agent.evaluation.protocol import wilson
from agent.language.meaning import Verb
from agent.policy.batches import batched, game_ids
from agent.policy.executor import NeuralExecutor
from agent.policy.parts import by_name
from game_server.live.protocols import Executor
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import OrderKind
from game_server.minirts.state import Records

TRIALS_AT_ONCE = 250


@dataclass(frozen=True)
class Failure:
    text: str
    phase: str
    fault: str


@dataclass(frozen=True)
class Obedience:
    trials: int
    passed: int
    rate: float
    ci95: tuple[float, float]
    swapped_rate: float | None  # with another family's text in the command's place
    do_nothing_rate: float  # of an executor that gives no order
    rejected: int  # further trials, which the scripted executor failed
    declined: int
    declined_rate: float
    phases: dict[str, int]  # trials
    failures: list[Failure]


class DoNothing:
    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        return new_orders(len(observations))


def traces(executor: Executor, trials: Sequence[Trial]) -> Iterator[Trace]:
    for first in range(0, len(trials), TRIALS_AT_ONCE):
        yield from _play_batch(executor, trials[first:][:TRIALS_AT_ONCE])


def _play_batch(executor: Executor, trials: Sequence[Trial]) -> list[Trace]:
    """To an executor that keeps state, each trial is a game of its own."""
    player, ids = batched(executor), game_ids(len(trials))

    def decide(seen: Records, rows: list[int]) -> Records:
        return player.decide_in([ids[r] for r in rows], seen, [trials[r].text for r in rows])

    played = play(trials, decide)
    for game in ids:
        player.end(game, None)
    return played


def _passes(executor: Executor, trials: Sequence[Trial]) -> int:
    return list(map(Trial.fault, trials, traces(executor, trials))).count(None)


def _read_as_unknown(executor: Executor, trial: Trial) -> bool:
    """Whether a network reads more parts as unknown or as small talk than are truly unknown."""
    if not isinstance(executor, NeuralExecutor):
        return False
    verbs = by_name(executor.reader.embed([trial.text]).numpy(force=True))["verb"]
    unknown = sum(clause.verb == Verb.UNKNOWN for clause in trial.meaning)
    return bool(verbs[..., [Verb.UNKNOWN, Verb.CHAT]].sum() > unknown)


def measure(executor: Executor, family: Family, control: bool = True) -> Obedience:
    """A command is declined if it is read as unknown, or fails with no order but to mine."""
    trials, failures, declined = family.trials, [], 0
    for trial, trace in zip(trials, traces(executor, trials), strict=True):
        if fault := trial.fault(trace):
            failures.append(Failure(trial.text, trial.phase, fault))
        passive = all(order.kind == OrderKind.GATHER for order in trace.orders)
        if trial.family not in ASK_NOTHING:
            declined += bool(fault and passive) or _read_as_unknown(executor, trial)
    swapped = [trial._replace(text=trial.control) for trial in trials]
    return _summary(
        Counter(trial.phase for trial in trials),
        failures,
        _passes(executor, swapped) if control else None,
        _passes(DoNothing(), trials),
        len(family.rejected),
        declined,
    )


def pooled(results: Iterable[Obedience]) -> Obedience:
    results = list(results)
    swapped = [round(r.swapped_rate * r.trials) for r in results if r.swapped_rate is not None]
    return _summary(
        sum((Counter(result.phases) for result in results), Counter()),
        [failure for result in results for failure in result.failures],
        sum(swapped) if swapped else None,
        sum(round(result.do_nothing_rate * result.trials) for result in results),
        sum(result.rejected for result in results),
        sum(result.declined for result in results),
    )


def _summary(
    phases: Counter[str],
    failures: list[Failure],
    swapped: int | None,
    by_doing_nothing: int,
    rejected: int,
    declined: int,
) -> Obedience:
    trials = phases.total()
    passed = trials - len(failures)
    return Obedience(
        trials,
        passed,
        passed / trials,
        wilson(passed, trials),
        None if swapped is None else swapped / trials,
        by_doing_nothing / trials,
        rejected,
        declined,
        declined / trials,
        dict(phases),
        failures,
    )
