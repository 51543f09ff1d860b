"""What an analysis finds. Plain records, so that pages can show them without loading SciPy."""

from dataclasses import dataclass
from enum import StrEnum, auto

from webapp.storage.states import GameKind, ParticipantKind
from webapp.study.analysis_plan import Conditions, Hypothesis, Outcome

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


class Method(StrEnum):
    PAIRED_T = auto()
    WELCH_T = auto()
    SIGN = auto()
    FISHER = auto()
    FRIEDMAN = auto()
    WELCH_ANOVA = auto()
    PILLAI = auto()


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
    """About everyone who met one set of executors.

    Measures are by executor, in the order of `executors`, except `by_position`. What the design
    does not ask for, such as a ranking, is None or left out.
    """

    executors: tuple[str, ...]
    conditions: Conditions  # pooled here
    outcomes: tuple[Measure, ...]  # rank, win_rate, vote_share, rating
    scales: tuple[Measure, ...]
    rank_shares: tuple[Measure, ...]  # one for each rank
    strengths: Measure | Withheld | None
    votes_by_source: tuple[Measure, ...]
    autopilot: Measure  # in scored games
    practice_autopilot: Measure
    hand_overs: Measure  # in words, as a share of commands
    by_position: tuple[Measure, ...]  # mean rank, share ranked first, win rate
    first_met: FirstMet | Withheld | None

    @property
    def measures(self) -> tuple[Measure, ...]:
        strengths = [self.strengths] if isinstance(self.strengths, Measure) else []
        return (
            *self.outcomes,
            *self.scales,
            *self.rank_shares,
            *strengths,
            *self.votes_by_source,
            self.autopilot,
            self.practice_autopilot,
            self.hand_overs,
            *self.by_position,
        )

    @property
    def figures(self) -> list[str]:
        of_ranks = ("rank_shares", "position")
        return [name for name in FIGURES if self.rank_shares or name not in of_ranks]

    def outcome(self, key: str) -> Measure:
        return next(measure for measure in self.outcomes if measure.key == key)

    def participants(self, key: str) -> int:
        """Behind an outcome, or 0 if the design lacks it."""
        return sum(measure.participants for measure in self.outcomes if measure.key == key)


@dataclass(frozen=True)
class Finding:
    participants: int
    method: Method
    p: float
    statistic: float | None = None  # t, F or chi-square; an exact test has none
    degrees: tuple[float, ...] = ()
    effect: float | None = None  # standardised; see plan_wording.effect_name
    difference: float | None = None  # in the outcome's units
    interval: tuple[float, float] | None = None  # 95%, or 90% for equivalence
    p_method: PValueMethod | None = None  # of Friedman's test


@dataclass(frozen=True)
class Tested:
    hypothesis: Hypothesis
    found: Finding | Withheld
    holm_p: float | None = None  # over the planned tests

    @property
    def holds(self) -> bool:
        return self.holm_p is not None and self.holm_p < ALPHA


@dataclass(frozen=True)
class GroupMeans:
    outcome: Outcome
    condition: str | None
    by_executor: dict[str, Estimate]  # empty for a scale that is asked once
    overall: Estimate | None  # of each participant's mean over their executors; None for ranks

    @property
    def estimates(self) -> list[Estimate]:
        return [*self.by_executor.values(), *filter(None, [self.overall])]

    @property
    def participants(self) -> int:
        return self.estimates[0].participants


@dataclass(frozen=True)
class OddsRatio:
    factor: str  # "executor" or "condition"
    level: str
    reference: str
    value: float
    interval: tuple[float, float]
    p: float


@dataclass(frozen=True)
class WinModel:
    participants: int
    games: int
    ratios: tuple[OddsRatio, ...]


@dataclass(frozen=True)
class Alpha:
    value: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Reliability:
    scale: str
    executor: str | None  # None for a scale that is asked once
    items: int
    participants: int
    alpha: Alpha | Withheld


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
    analysed: int  # who count in at least one outcome
    ungrouped: int  # who took an earlier design, and are in none of its present conditions


@dataclass(frozen=True)
class Analysis:
    """Everything about one kind of participant, from one snapshot."""

    kind: ParticipantKind
    counted: frozenset[str]  # participants' ids
    counts: Counts
    planned: tuple[Tested, ...]
    # All that follows is exploratory.
    sets: tuple[Results, ...]  # one, unless conditions differ in their executors
    group_means: tuple[GroupMeans, ...]
    between_groups: tuple[Tested, ...]
    win_models: dict[Conditions, WinModel | Withheld]  # for each set that has anything to compare
    reliabilities: tuple[Reliability, ...]
