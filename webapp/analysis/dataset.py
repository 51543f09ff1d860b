"""What a cohort did, as arrays with a row for each participant, and the slices that tests need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from webapp.analysis.results import Observations
from webapp.analysis.tally import Tally
from webapp.study.analysis_plan import Conditions, Outcome, outcomes
from webapp.study.design import Design


@dataclass(frozen=True)
class Dataset:
    design: Design
    conditions: list[str | None]  # each participant's
    orders: list[list[str]]  # the executors that each met
    # By measure, [participant, the design's executor]. A scale that is asked once has one column.
    tallies: dict[str, Tally]

    @cached_property
    def members(self) -> dict[str | None, list[int]]:
        """Each condition's rows. A pilot who took an earlier design may be in none."""
        return {
            name: [
                row
                for row in self._met(group.executors)
                if name is None or self.conditions[row] == name
            ]
            for name, group in self.design.groups.items()
        }

    @property
    def analysed(self) -> int:
        """How many have some outcome for every executor that they were to meet."""
        met = np.array([[name in order for name in self.design.executors] for order in self.orders])
        counted = np.zeros(len(self.orders), dtype=bool)
        for outcome in outcomes(self.design).values() if self.orders else ():
            has = self.tallies[outcome.key].counts > 0
            counted |= (has | ~met if outcome.by_executor else has).all(axis=1)
        return int(counted.sum())

    def executors_of(self, condition: str | None) -> tuple[str, ...]:
        own = self.design.under(condition).executors
        return tuple(name for name in self.design.executors if name in own)

    def tally(
        self, outcome: Outcome, condition: str | None, executors: tuple[str, ...] = ()
    ) -> Tally:
        """Of the members who have the outcome for each executor: by default, all of their own."""
        named = executors or self.executors_of(condition)
        columns = self._columns(named) if outcome.by_executor else [0]
        return self.tallies[outcome.key].part(self.members[condition], columns).complete()

    def observations(self, executors: tuple[str, ...], conditions: Conditions) -> Observations:
        """Of everyone who met just these executors. `conditions` are those that have them."""
        rows, columns = self._met(executors), self._columns(executors)
        met = [[executors.index(name) for name in self.orders[row]] for row in rows]
        measured = outcomes(self.design)

        def part(key: str) -> Tally:
            return self.tallies[key].part(rows, columns)

        return Observations(
            executors=executors,
            orders=np.array(met, dtype=np.intp).reshape(len(rows), len(executors)),
            ranks=part("rank") if "rank" in measured else None,
            wins=part("win_rate"),
            typed_votes=part("typed_vote_share"),
            picked_votes=part("picked_vote_share"),
            ratings=part("rating") if "rating" in measured else None,
            autopilot=part("autopilot_share"),
            practice_autopilot=part("practice_autopilot_share"),
            hand_overs=part("hand_over_share"),
            scales={
                scale: part(scale.key)
                for scale in (measured[each.id] for each in self.design.scales)
                if scale.by_executor and set(scale.conditions) & set(conditions)
            },
            conditions=conditions,
        )

    def _met(self, executors: tuple[str, ...]) -> list[int]:
        wanted = set(executors)
        return [row for row, order in enumerate(self.orders) if set(order) == wanted]

    def _columns(self, executors: tuple[str, ...]) -> list[int]:
        return [self.design.executors.index(name) for name in executors]
