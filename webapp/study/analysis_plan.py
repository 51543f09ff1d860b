"""The analysis that a design commits to: its outcomes, and the tests that are planned on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from webapp.study.fields import Name, Names, Part
from webapp.study.scales import Scale

if TYPE_CHECKING:
    from webapp.study.design import Design

Conditions = tuple[str | None, ...]  # a study without conditions has the one group None

# Why a design lacks each of the outcomes that come from play.
_MISSING = {
    "rank": "there is no ranking. Choose another outcome",
    "win_rate": "a win rate needs 1 or more scored games",
    "vote_share": "",
    "rating": "there is no rating. Choose another outcome",
}


class Contrast(Part):
    """The first of a pair minus the second. A single name restricts the contrast to it."""

    outcome: Name | None = None  # None is the primary outcome
    executors: Names = Field(default=(), max_length=2)
    conditions: Names = Field(default=(), max_length=2)
    margin: float | None = Field(default=None, gt=0, allow_inf_nan=False)  # tests equivalence

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.executors) < 2 and len(self.conditions) < 2:
            raise ValueError("executors: name two executors, two conditions, or two of each")
        return self


@dataclass(frozen=True)
class Outcome:
    key: str  # in the report's tables, where a scale is scale:ID
    title: str
    span: float  # from the lowest possible value to the highest
    conditions: Conditions  # those in which it is measured
    share: bool = False  # shown as a percentage
    by_executor: bool = True  # false for a scale that is asked once


@dataclass(frozen=True)
class Hypothesis:
    """One test. An interaction asks whether the executors' differences vary by condition."""

    outcome: Outcome
    kind: Literal["executors", "conditions", "interaction"]
    executors: tuple[str, ...]  # none: the mean over all that a participant has
    conditions: Conditions  # pooled in a test of executors, and otherwise compared
    margin: float | None = None
    overall: bool = False  # asks whether any differ, in place of a contrast

    @property
    def is_difference(self) -> bool:
        """Whether it is about one signed difference. An overall test of executors uses ranks."""
        if self.kind == "executors":
            return not self.overall
        return len(self.conditions) == 2 and len(self.executors) <= 2

    def repeats(self, other: Self) -> bool:
        """Whether the two would give the same p, whichever way round they name things."""
        return self._identity == other._identity

    @property
    def _identity(self) -> tuple[object, ...]:
        names = (frozenset(self.executors), frozenset(self.conditions))
        return (self.outcome, self.kind, *names, self.margin, self.is_difference)


def outcomes(design: "Design") -> dict[str, Outcome]:
    """Everything that the design measures, by the name that a plan calls it."""
    scales = {scale.id: _scale_outcome(design, scale) for scale in design.scales}
    return _play_outcomes(design) | scales


def executor_sets(design: "Design") -> dict[tuple[str, ...], Conditions]:
    """The conditions that share each set of executors. Ranks compare only within such a set."""
    sets: dict[tuple[str, ...], Conditions] = {}
    for condition, group in design.groups.items():
        executors = tuple(name for name in design.executors if name in group.executors)
        sets[executors] = (*sets.get(executors, ()), condition)
    return sets


def overall_tests(design: "Design", outcome: Outcome) -> Iterator[Hypothesis]:
    """Of executors, of conditions and of their interaction, as far as the design allows each."""
    crossed = [
        (executors, measured)
        for executors, conditions in executor_sets(design).items()
        if (measured := tuple(each for each in conditions if each in outcome.conditions))
        and outcome.by_executor
        and len(executors) > 1
    ]
    for executors, conditions in crossed:
        yield Hypothesis(outcome, "executors", executors, conditions, overall=True)
    if len(outcome.conditions) > 1 and outcome.key != "rank":  # everyone's mean rank is the same
        yield Hypothesis(outcome, "conditions", (), outcome.conditions, overall=True)
    for executors, conditions in crossed:
        if len(conditions) > 1:
            yield Hypothesis(outcome, "interaction", executors, conditions, overall=True)


def planned_tests(design: "Design") -> tuple[Hypothesis, ...]:
    """The contrasts. If none is about the primary outcome, its overall tests come before them."""
    measured = outcomes(design)
    primary = measured[design.primary_outcome]
    contrasts = [
        _hypothesis(design, contrast, measured[contrast.outcome or design.primary_outcome])
        for contrast in design.contrasts
    ]
    covered = any(contrast.outcome == primary for contrast in contrasts)
    return (*(() if covered else overall_tests(design, primary)), *contrasts)


def check_plan(design: "Design") -> None:
    """Raises ValueError with the field at fault, for a plan that the study could not answer."""
    for number, scale in enumerate(design.scales, 1):
        if scale.id in _MISSING:
            raise ValueError(f"scales.{number}.id: {scale.id!r} is kept for a built-in outcome")
    primary = _named_outcome(design, design.primary_outcome, "primary_outcome")
    if not any(overall_tests(design, primary)):
        raise ValueError(
            f"primary_outcome: {design.primary_outcome!r} is not asked about two executors or in "
            "two conditions, so there is nothing to compare"
        )
    earlier: list[Hypothesis] = []
    for number, contrast in enumerate(design.contrasts, 1):
        where = f"contrasts.{number}."
        name = contrast.outcome or design.primary_outcome
        outcome = _named_outcome(design, name, f"{where}outcome")
        _check_contrast(design, contrast, outcome, where)
        hypothesis = _hypothesis(design, contrast, outcome)
        if any(map(hypothesis.repeats, earlier)):
            raise ValueError(f"{where}outcome: an earlier contrast is the same test")
        earlier.append(hypothesis)


def _play_outcomes(design: "Design") -> dict[str, Outcome]:
    groups = design.groups
    everyone, most = tuple(groups), max(len(group.executors) for group in groups.values())
    offered = (
        (design.ranking, Outcome("rank", "Mean rank", most - 1, everyone)),
        (design.scored_games, Outcome("win_rate", "Win rate", 1, everyone, share=True)),
        (True, Outcome("vote_share", "Voted followed", 1, everyone, share=True)),
        (design.rating, Outcome("rating", "Mean rating", 4, everyone)),
    )
    return {outcome.key: outcome for present, outcome in offered if present}


def _scale_outcome(design: "Design", scale: Scale) -> Outcome:
    items = set(scale.items)
    asking = [(page, [row for row in page.rows if row.id in items]) for page in design.all_pages]
    asking = [(page, rows) for page, rows in asking if rows]
    groups: Conditions = tuple(each.id for each in design.conditions) or (None,)
    conditions = tuple(
        condition
        for condition in groups
        if sum(len(rows) for page, rows in asking if condition in (page.only_in or [condition]))
        >= (scale.min_answered or len(items))
    )
    page, (item, *_) = asking[0]
    low, high = item.bounds
    assert low is not None
    assert high is not None
    span = {"mean": high - low, "sum": (high - low) * len(items), "percent": 100}[scale.score]
    title = f"Scale {scale.id}"
    return Outcome(f"scale:{scale.id}", title, span, conditions, by_executor=page.repeats)


def _named_outcome(design: "Design", name: str, field: str) -> Outcome:
    for scale in design.scales:
        if scale.id == name:
            return _scale_outcome(design, scale)
    if outcome := _play_outcomes(design).get(name):
        return outcome
    if name in _MISSING:
        raise ValueError(f"{field}: {_MISSING[name]}")
    if name in design.all_items:
        raise ValueError(f"{field}: {name!r} is a question. Make a scale of it, and name that")
    raise ValueError(f"{field}: should be {' or '.join(map(repr, outcomes(design)))}")


def _hypothesis(design: "Design", contrast: Contrast, outcome: Outcome) -> Hypothesis:
    executors, margin = contrast.executors, contrast.margin
    if len(contrast.conditions) == 2:
        if len(executors) == 2:
            return Hypothesis(outcome, "interaction", executors, contrast.conditions, margin)
        return Hypothesis(outcome, "conditions", executors, contrast.conditions, margin)
    with_both = tuple(
        name for name in outcome.conditions if set(executors) <= set(design.under(name).executors)
    )
    return Hypothesis(outcome, "executors", executors, contrast.conditions or with_both, margin)


def _check_contrast(design: "Design", contrast: Contrast, outcome: Outcome, where: str) -> None:
    for name in contrast.executors:
        if name not in design.executors:
            raise ValueError(f"{where}executors: {name!r} is not among the study's executors")
    if contrast.executors and not outcome.by_executor:
        raise ValueError(f"{where}executors: the scale is asked once, not after each executor")
    for condition in contrast.conditions:
        if condition not in design.groups:
            raise ValueError(f"{where}conditions: there is no condition {condition!r}")
        if condition not in outcome.conditions:
            raise ValueError(f"{where}conditions: the scale is not asked in {condition!r}")
        for name in set(contrast.executors) - set(design.under(condition).executors):
            raise ValueError(f"{where}executors: condition {condition!r} does not have {name!r}")
    conditions = _hypothesis(design, contrast, outcome).conditions
    if not conditions:
        raise ValueError(f"{where}executors: nobody has both. Compare their conditions instead")
    if outcome.key == "rank":
        if not contrast.executors:
            raise ValueError(f"{where}executors: name the executor whose rank is compared")
        if len({frozenset(design.under(name).executors) for name in conditions}) > 1:
            raise ValueError(
                f"{where}conditions: ranks among different executors cannot be compared or "
                "pooled. Name conditions that have the same executors"
            )
    if contrast.margin and contrast.margin >= outcome.span:
        advice = ". Write 10 percentage points as 0.1" * outcome.share
        raise ValueError(
            f"{where}margin: should be below {outcome.span:g}, the outcome's whole range{advice}"
        )
