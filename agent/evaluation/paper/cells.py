"""Each number of the paper's tables and figures. One is measured once, and kept in a file."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from scipy.stats import ttest_1samp

from agent.commanders.registry import commander_named
from agent.evaluation.obedience.trials import TrialSet
from agent.evaluation.paper.agreement import agreement
from agent.evaluation.protocol import build_success, play, wilson, win_rate
from agent.policy.registry import LoadedExecutor
from game_server.minirts.rules import RULES_VERSION, UnitType


class Cell(NamedTuple):
    """A share, with its 95% interval."""

    value: float
    low: float
    high: float


class Cells:
    """A file is named by every input of its number, so a folder can serve several runs."""

    def __init__(
        self,
        executors: Mapping[str, LoadedExecutor],
        games: int,
        seed: int,
        folder: Path,
        report: Callable[[str], None],
    ) -> None:
        self.executors, self.games, self.seed = executors, games, seed
        self._folder, self._report = folder, report

    def wins(self, executor: str, commander: str, chance: float = 1.0) -> Cell:
        if not chance:
            return self.wins(executor, "na")

        def measure() -> Cell:
            speaker = commander_named(commander, self.seed, chance)
            result = win_rate(play(self.executors[executor], speaker, self.games, self.seed))
            return Cell(result.win_rate, *result.ci95)

        return self._kept(f"{commander}-{chance:g}", [executor], measure)

    def builds(self, executor: str, soldier: UnitType) -> Cell:
        def measure() -> Cell:
            share = build_success(self.executors[executor], soldier, self.games, self.seed)
            return Cell(share, *wilson(round(share * self.games), self.games))

        return self._kept(f"build-{soldier.name.lower()}", [executor], measure)

    def drift(self, family: str) -> Cell:
        """RED's agreement with the demonstrations less BC's, with a paired t interval."""

        def measure() -> Cell:
            pair = [self.executors["red"], self.executors["bc"]]
            red, bc = agreement(pair, self._trials.of(family).trials)
            mean = float((red - bc).mean())
            if (red - bc == mean).all():
                return Cell(mean, mean, mean)
            return Cell(mean, *map(float, ttest_1samp(red - bc, 0).confidence_interval()))

        return self._kept(f"drift-{family}", ["red", "bc"], measure)

    @cached_property
    def _trials(self) -> TrialSet:
        return TrialSet(max(self.games // 6, 4), self.seed, "familiar")

    def _kept(self, what: str, executors: list[str], measure: Callable[[], Cell]) -> Cell:
        hashes = (self.executors[name].sha256[:12] for name in executors)
        parts = (what, *executors, *hashes, self.games, self.seed, RULES_VERSION)
        path = self._folder / f"{'_'.join(map(str, parts))}.json"
        if not path.exists():
            cell = measure()
            self._report(f"{what} {' '.join(executors)}: {cell.value:.1%}")
            self._folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            partial.write_text(json.dumps(cell), encoding="utf-8")
            partial.replace(path)
        return Cell(*json.loads(path.read_bytes()))
