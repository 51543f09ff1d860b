"""What an analysis finds. Plain records, so that pages can show them without loading SciPy."""

from dataclasses import dataclass
from enum import StrEnum, auto

from webapp.storage.states import GameKind, ParticipantKind

CONFIDENCE = 0.95
ALPHA = 0.05
RESAMPLES = 2000
PERMUTATIONS = 19_999
MIN_PARTICIPANTS = 5  # with fewer, no interval or test is given

FIGURES = {
    "rank_shares": "The share of participants who gave each executor each rank",
    "win_rates": "Each executor's win rate in scored games",
    "vote_shares": "The share of votes that say a command was followed",
    "position": "Mean rank by when the executor was met",
}
FIGURE_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}


class IntervalMethod(StrEnum):
    BOOTSTRAP = auto()
    EXACT = auto()  # Clopper and Pearson's
    JACKKNIFE = auto()


class PValueMethod(StrEnum):
    EXACT = auto()
    PERMUTATION = auto()  # a seeded sample of PERMUTATIONS
    ASYMPTOTIC = auto()


@dataclass(frozen=True)
class Estimate:
    value: float | None  # None: no data
    interval: tuple[float, float] | None  # None: too few participants, or all alike
    method: IntervalMethod | None  # of the interval
    participants: int
    observations: int


@dataclass(frozen=True)
class Pair:
    """A Wilcoxon signed-rank test of two columns, on each participant's own means."""

    first: str
    second: str
    difference: float  # first minus second
    statistic: float | None  # None, like the fields below, when the two tie for everyone
    p: float | None
    method: PValueMethod | None
    holm_p: float | None


@dataclass(frozen=True)
class Comparison:
    """Friedman's test, on the participants with data in every column. Of two, a sign test."""

    participants: int
    chi_square: float
    degrees: int
    p: float
    method: PValueMethod
    kendalls_w: float
    pairs: tuple[Pair, ...]


@dataclass(frozen=True)
class Withheld:
    """Why a number that would mislead is not given."""

    reason: str


def too_few(participants: int) -> Withheld:
    if participants == 0:
        return Withheld("No participant has complete data yet.")
    counted = "1 participant has" if participants == 1 else f"{participants} participants have"
    return Withheld(f"Only {counted} complete data; at least {MIN_PARTICIPANTS} are needed.")


@dataclass(frozen=True)
class Measure:
    """One outcome, estimated for each executor or each position."""

    key: str
    title: str
    share: bool  # shown as a percentage
    estimates: tuple[Estimate, ...]
    comparison: Comparison | Withheld | None = None  # None: never tested

    @property
    def participants(self) -> int:
        """The most behind any one estimate."""
        return max(estimate.participants for estimate in self.estimates)


@dataclass(frozen=True)
class FirstMet:
    """An exact binomial test of how often the executor met first is ranked first."""

    ranked_first: int
    participants: int
    chance: float
    p: float


@dataclass(frozen=True)
class Results:
    """Measures are by executor, in the order of `executors`, except `by_position`."""

    executors: tuple[str, ...]
    participants: int  # who count in at least one outcome
    outcomes: tuple[Measure, ...]  # rank, win_rate, vote_share, rating
    rank_shares: tuple[Measure, ...]  # one for each rank
    strengths: Measure | Withheld
    votes_by_source: tuple[Measure, ...]
    autopilot: Measure  # in scored games
    practice_autopilot: Measure
    by_position: tuple[Measure, ...]
    first_met: FirstMet | Withheld

    @property
    def measures(self) -> tuple[Measure, ...]:
        strengths = [self.strengths] if isinstance(self.strengths, Measure) else []
        return (
            *self.outcomes,
            *self.rank_shares,
            *strengths,
            *self.votes_by_source,
            self.autopilot,
            self.practice_autopilot,
            *self.by_position,
        )

    def outcome(self, key: str) -> Measure:
        return next(measure for measure in self.outcomes if measure.key == key)


@dataclass(frozen=True)
class Counts:
    """Who and what lies behind the results. Games are those of participants who count."""

    consented: int
    excluded: int
    finished: int  # among those who count
    scored_endings: dict[str, int]  # by `Reason`, and "interrupted"
    voted_in: tuple[GameKind, ...]  # the kinds of game that have votes
    rated_in: tuple[GameKind, ...]
    speeds: tuple[float, ...]  # every --speed that a game ran at


@dataclass(frozen=True)
class Analysis:
    """Everything about one kind of participant, from one snapshot."""

    kind: ParticipantKind
    counted: frozenset[str]  # participants' ids
    counts: Counts
    results: Results
