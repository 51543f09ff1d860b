"""Learning what instructions mean from whether the expressions proposed for them work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.stats import binom

from agent.cerlla.composition import Skills
from agent.cerlla.examples import Example, Examples
from agent.cerlla.expressions import Expression, length, parse
from agent.cerlla.proposers import CANDIDATES, Proposer
from game_server.babyai.rooms import MAX_STEPS, Flags, Rooms, deal, play, succeeded
from game_server.babyai.tasks import Task

PARSER_STEPS = 600_000
PASSES = 30
ROLLOUTS = 100
ALLOWED_FAILURES = 8  # so 92% is needed
STAGES = (3, 6, 12, 25, 50, ROLLOUTS)  # roll-outs after which a candidate may be dropped
# More failures than this would be a 1 in 100 chance for a candidate that just passes.
HOPELESS = {done: binom.isf(0.01, done, ALLOWED_FAILURES / ROLLOUTS) for done in STAGES}
QUIET_PASSES = 3  # over all the tasks with nothing accepted, after which learning ends


@dataclass
class TaskSearch:
    """One task's best expression so far. Every candidate, on every visit, plays the same rooms."""

    wanted: Flags
    rooms: Rooms
    best: Expression | None = None
    failures: int = ALLOWED_FAILURES
    tried: set[Expression] = field(default_factory=set)

    @classmethod
    def dealt(cls, wanted: Flags, rng: np.random.Generator) -> "TaskSearch":
        return cls(wanted, deal(rng, np.tile(wanted, (ROLLOUTS, 1))))

    def try_out(self, skills: Skills, candidate: Expression, stages: Sequence[int] = STAGES) -> int:
        """Roll a candidate out, and keep it if it is the best. Returns the steps played."""
        self.tried.add(candidate)
        # Length only breaks an exact tie.
        wins_a_tie = self.best is None or length(candidate) < length(self.best)
        affordable = self.failures if wins_a_tie else self.failures - 1
        if affordable < 0:
            return 0
        policy, failures, steps = skills.policy([candidate] * ROLLOUTS), 0, 0
        for start, done in zip((0, *stages), stages, strict=False):
            ended = play(self.rooms[start:done], policy)
            steps += int(ended["steps"].sum())
            failures += int((~succeeded(ended, np.tile(self.wanted, (len(ended), 1)))).sum())
            if failures > min(affordable, HOPELESS[done]):
                return steps
        self.best, self.failures = candidate, failures
        return steps


class ParserLearner:
    """The proposer sees only instructions. A task's meaning only deals rooms and rewards."""

    def __init__(
        self, skills: Skills, proposer: Proposer, tasks: Sequence[Task], seed: int
    ) -> None:
        self.examples, self.env_steps, self.visited = Examples(), 0, 0
        self._skills, self._proposer = skills, proposer
        self._rng = np.random.default_rng([seed, 1])
        self._searches = [
            (task.instruction, TaskSearch.dealt(task.wanted, self._rng)) for task in tasks
        ]

    def visits(self, env_steps: int, passes: int) -> Iterator[None]:
        """Visit the tasks in shuffled passes, yielding after each, and never exceed `env_steps`."""
        quiet = 0
        for _ in range(passes):
            before = self.examples
            for number in self._rng.permutation(len(self._searches)):
                instruction, search = self._searches[number]
                if not self._visit(instruction, search, env_steps):
                    return
                self.visited += 1
                yield
            quiet = quiet + 1 if self.examples is before else 0
            if quiet == QUIET_PASSES:
                return

    def _visit(self, instruction: str, search: TaskSearch, env_steps: int) -> bool:
        """Returns False once the steps have run out."""
        for text in self._proposer.propose(instruction, self.examples)[:CANDIDATES]:
            candidate = parse(text)
            if candidate is None or candidate in search.tried:
                continue
            if self.env_steps + ROLLOUTS * MAX_STEPS > env_steps:
                return False
            self.env_steps += search.try_out(self._skills, candidate)
            if search.best == candidate:
                self.examples = Examples(
                    Example(words, each.best)
                    for words, each in self._searches
                    if each.best is not None
                )
        return True
