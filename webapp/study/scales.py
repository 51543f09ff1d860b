"""Named scales: which questions make one, and the rules that score it."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from webapp.study.fields import Folded, Name, Names, Part
from webapp.study.questions import Question


class Scale(Part):
    id: Name
    items: Names = Field(min_length=1, max_length=100)  # ids of questions or of a grid's items
    reversed: Names = Field(default=(), max_length=100)
    score: Annotated[Literal["mean", "sum", "percent"], Folded] = "mean"
    min_answered: int | None = Field(default=None, ge=1)  # None needs every item

    def keyed(
        self, answers: Mapping[str, float], questions: Mapping[str, Question]
    ) -> tuple[float | None, ...]:
        """Each item's value, with reversed items turned round. None was not answered."""
        low, high = self._range(questions)
        return tuple(
            low + high - answers[item]
            if item in self.reversed and item in answers
            else answers.get(item)
            for item in self.items
        )

    def score_of(
        self, keyed: Sequence[float | None], questions: Mapping[str, Question]
    ) -> float | None:
        """A missing item counts as the mean of the others."""
        given = [value for value in keyed if value is not None]
        if len(given) < (self.min_answered or len(self.items)):
            return None
        low, high = self._range(questions)
        mean = fmean(given)
        scores = {
            "mean": mean,
            "sum": mean * len(self.items),
            "percent": 100 * (mean - low) / (high - low),
        }
        return round(scores[self.score], 10)

    def check_items(self, questions: Mapping[str, Question], field: str) -> None:
        for item in self.items:
            if item not in questions:
                raise ValueError(f"{field}: no question or item of a grid has the id {item!r}")
            if None in questions[item].bounds:
                raise ValueError(f"{field}: {item!r} is not a scale, slider or bounded number")
            if questions[item].bounds != questions[self.items[0]].bounds:
                raise ValueError(f"{field}: {item!r} and {self.items[0]!r} differ in their range")

    def _range(self, questions: Mapping[str, Question]) -> tuple[float, float]:
        low, high = questions[self.items[0]].bounds
        assert low is not None
        assert high is not None
        return low, high

    @model_validator(mode="after")
    def _check(self) -> Self:
        for item in self.reversed:
            if item not in self.items:
                raise ValueError(f"reversed: {item!r} is not among the scale's items")
        if (self.min_answered or 0) > len(self.items):
            raise ValueError(f"min_answered: the scale has only {len(self.items)} items")
        return self
