"""Every outcome as a total and a count, for each participant and column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def rounded(values: Floats) -> Floats:
    """Rounding error must not break ties, as 2/3 - 1/3 against 1 - 2/3 would."""
    return np.round(values, 9)


@dataclass(frozen=True)
class Tally:
    """Wins over games, say. Both arrays are [participant, column]; a count of 0 is no data."""

    totals: Floats
    counts: Floats

    @classmethod
    def of(cls, values: Floats) -> Self:
        """One observation a cell, with NaN for none."""
        return cls(np.nan_to_num(values), (~np.isnan(values)).astype(float))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.totals + other.totals, self.counts + other.counts)

    def means(self) -> Floats:
        """Each participant's own mean, with NaN for no data."""
        means = np.full(self.totals.shape, np.nan)
        np.divide(self.totals, self.counts, out=means, where=self.counts > 0)
        return means

    @property
    def is_complete(self) -> NDArray[np.bool_]:
        """Which participants have data in every column."""
        return np.asarray((self.counts > 0).all(axis=1))

    def complete(self) -> "Tally":
        """Without the participants who lack data in some column."""
        return Tally(self.totals[self.is_complete], self.counts[self.is_complete])

    def part(self, rows: Sequence[int], columns: Sequence[int]) -> "Tally":
        cells = np.ix_(np.array(rows, dtype=np.intp), np.array(columns, dtype=np.intp))
        return Tally(self.totals[cells], self.counts[cells])

    def rearranged(self, columns: NDArray[np.intp]) -> "Tally":
        """Cell [p, c] of the result is this tally's [p, columns[p, c]]."""
        return Tally(
            np.take_along_axis(self.totals, columns, axis=1),
            np.take_along_axis(self.counts, columns, axis=1),
        )
