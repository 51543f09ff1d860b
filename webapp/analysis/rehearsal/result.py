"""What a rehearsal found, and which of that a researcher should be warned of."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from webapp.analysis.rehearsal.plan import Lineup, Plan
from webapp.analysis.wording import listed
from webapp.study.design import Design

NOVICE, EXPERT, AUTOPILOT = "novice", "expert", "na"  # as `grounded compare --commander` has them
COMMANDERS = (NOVICE, EXPERT)
DRIVERS = (*COMMANDERS, AUTOPILOT)

SAME_ORDERS = 0.95
EXTREME = 0.1  # a win rate this near 0 or 1 leaves no room for a difference
AUTOPILOT_LEAD = 0.1


class Wins(BaseModel):
    won: int
    games: int
    interval: tuple[float, float]  # Wilson's, at 95%

    @property
    def rate(self) -> float:
        return self.won / self.games


class Likeness(BaseModel):
    executors: tuple[str, str]
    same_orders: dict[str, float | None]  # by commander. None if neither gave an order


class Figures(BaseModel):
    lineup: Lineup
    wins: dict[str, dict[str, Wins]]  # by driver, then by executor
    pairs: list[Likeness]

    def warnings(self, design: Design) -> Iterator[str]:
        yield from self._alike()
        yield from self._extremes()
        groups = [design.under(condition) for condition in self.lineup.conditions]
        yield from self._autopilot_leads(any(group.autopilot != "off" for group in groups))

    def _alike(self) -> Iterator[str]:
        shares = {
            " and ".join(pair.executors): min(measured)
            for pair in self.pairs
            if (measured := [share for share in pair.same_orders.values() if share is not None])
        }
        if alike := [pair for pair, share in shares.items() if share >= SAME_ORDERS]:
            yield (
                f"Practically the same: {'; '.join(alike)}. Under commands, at least "
                f"{SAME_ORDERS:.0%} of their orders match, so people can hardly tell them apart."
            )

    def _extremes(self) -> Iterator[str]:
        for commander in COMMANDERS:
            rates = [wins.rate for wins in self.wins[commander].values()]
            if max(rates) <= EXTREME:
                yield (
                    f"Wins are near 0% under the {commander}, so they cannot separate the "
                    "executors for such players. Consider an easier opponent."
                )
            elif min(rates) >= 1 - EXTREME:
                yield (
                    f"Wins are near 100% under the {commander}, so they cannot separate the "
                    "executors for such players. Consider a harder opponent."
                )

    def _autopilot_leads(self, allowed: bool) -> Iterator[str]:
        so = (
            "The design allows autopilot, so a win may only show who pressed it."
            if allowed
            else "Keep autopilot off in scored games."
        )
        for commander in COMMANDERS:
            better_alone = [
                name
                for name, alone in self.wins[AUTOPILOT].items()
                if (alone.won - self.wins[commander][name].won) / alone.games >= AUTOPILOT_LEAD
            ]
            if better_alone:
                yield (
                    f"Autopilot beats the {commander} by {100 * AUTOPILOT_LEAD:.0f} points or more "
                    f"with {listed(better_alone)}. {so}"
                )


class Rehearsal(BaseModel):
    plan: Plan
    games: int  # asked for, for each executor and driver
    finished_at: datetime
    figures: list[Figures]

    def warnings(self, design: Design) -> list[str]:
        return [
            f"In {listed([str(each) for each in figures.lineup.conditions])}: {warning}"
            if len(self.figures) > 1
            else warning
            for figures in self.figures
            for warning in figures.warnings(design)
        ]

    def win_range(self, condition: str | None, executor: str) -> tuple[float, float] | None:
        """Its win rate under the novice and under the expert, or None if it was left out."""
        for figures in self.figures:
            if condition in figures.lineup.conditions and executor in figures.lineup.executors:
                return figures.wins[NOVICE][executor].rate, figures.wins[EXPERT][executor].rate
        return None
