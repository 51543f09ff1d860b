"""The kinds of question that a design can ask."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from webapp.core.texts import N_
from webapp.study.fields import Distinct, Folded, Line, Name, Part, Storable, check_distinct
from webapp.study.text import matching_option, read_number, same_answer

Kind = Literal["scale", "grid", "choice", "several", "slider", "number", "text"]

# The kinds that each field applies to. `low` and `high` are ignored where they do not apply.
FIELDS_OF_KINDS: dict[str, tuple[Kind, ...]] = {
    "options": ("choice", "several"),
    "points": ("scale", "grid"),
    "first": ("scale", "grid"),
    "labels": ("scale", "grid"),
    "items": ("grid",),
    "min": ("slider", "number"),
    "max": ("slider", "number"),
    "step": ("slider", "number"),
    "shuffle": ("grid", "choice", "several"),
    "expected": ("scale", "choice", "several", "slider", "number", "text"),
}
SLIDER_RANGE = (0.0, 100.0)


def _one_a_line(value: object) -> object:
    return "\n".join(map(str, value)) if isinstance(value, list) else value


Wording = Annotated[str, Field(min_length=1, max_length=500), Storable]
Expected = Annotated[
    str, Field(min_length=1, max_length=2000), Storable, BeforeValidator(_one_a_line)
]
Bound = Annotated[float, Field(ge=-1e9, le=1e9)]


class Item(Part):
    """A row of a grid."""

    id: Name
    text: Wording
    expected: Line | None = None


class Question(Part):
    id: Name
    text: Wording
    kind: Annotated[Kind, Folded] = "scale"
    options: Annotated[tuple[Line, ...], Distinct] = Field(default=(), max_length=20)
    points: int = Field(default=5, ge=2, le=11)
    first: int = Field(default=1, ge=-5, le=1)  # the lowest point's number
    low: Line = N_("Not at all")
    high: Line = N_("Very much")
    labels: tuple[Line, ...] = Field(default=(), max_length=11)  # for every point
    items: tuple[Item, ...] = Field(default=(), max_length=40)
    min: Bound | None = None
    max: Bound | None = None
    step: float = Field(default=1, ge=1e-6, le=1e9)
    required: bool = True
    prefer_not_to_say: bool = False
    shuffle: bool = False  # its options, or a grid's items
    expected: Expected | None = None  # outside a comprehension check, makes an attention check
    explanation: Annotated[str, Field(max_length=1000), Storable] = ""  # after a wrong answer

    @property
    def answers(self) -> tuple[str, ...]:
        """The answers on offer; none where one is typed."""
        if self.kind in ("scale", "grid"):
            return tuple(str(self.first + point) for point in range(self.points))
        return self.options

    @property
    def point_labels(self) -> dict[str, str]:
        """The points of a scale that have words."""
        if self.labels:
            return dict(zip(self.answers, self.labels, strict=True))
        return {self.answers[0]: self.low, self.answers[-1]: self.high}

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        if self.kind in ("scale", "grid"):
            return self.first, self.first + self.points - 1
        low, high = SLIDER_RANGE if self.kind == "slider" else (None, None)
        return low if self.min is None else self.min, high if self.max is None else self.max

    @property
    def rows(self) -> tuple["Question", ...]:
        """What is answered and stored: each item of a grid as a scale, or else the question."""
        if self.kind != "grid":
            return (self,)
        scale = {"kind": "scale", "items": (), "shuffle": False}
        return tuple(self.model_copy(update=scale | dict(item)) for item in self.items)

    def allows(self, number: Decimal) -> bool:
        """Steps count from the lower bound, as in a browser's number field."""
        low, high = (None if bound is None else Decimal(str(bound)) for bound in self.bounds)
        within = (low is None or number >= low) and (high is None or number <= high)
        return within and (number - (low or 0)) % Decimal(str(self.step)) == 0

    def is_right(self, given: str) -> bool:
        """For a question with an expected answer, and an answer as it is stored."""
        assert self.expected
        if self.kind == "several":
            return set(given.split("\n")) == set(self._expected_options())
        if self.answers:
            return given == matching_option(self.expected, self.answers)
        if self.kind == "text":
            return same_answer(given, self.expected)
        return read_number(given) == read_number(self.expected)

    def _expected_options(self) -> list[str | None]:
        assert self.expected
        named = self.expected.split("\n") if self.kind == "several" else [self.expected]
        return [matching_option(each, self.answers) for each in named]

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        for field, kinds in FIELDS_OF_KINDS.items():
            if self.kind not in kinds and getattr(self, field) != FIELD_DEFAULTS[field]:
                raise ValueError(f"{field}: only for the kind {' or '.join(kinds)}")
        if self.kind in ("choice", "several") and len(self.options) < 2:
            raise ValueError("options: a choice needs at least two options")
        if self.kind == "several" and any("\n" in option for option in self.options):
            raise ValueError("options: each must fit on one line")
        if self.kind == "grid" and not self.items:
            raise ValueError("items: a grid needs at least one item")
        if self.labels and len(self.labels) != self.points:
            raise ValueError(f"labels: there are {len(self.labels)} for {self.points} points")
        low, high = self.bounds
        if low is not None and high is not None:
            if low >= high:
                raise ValueError(f"max: should be above min, which is {low:g}")
            if self.kind == "slider" and not self.allows(Decimal(str(high))):
                raise ValueError(f"step: steps of {self.step:g} from {low:g} miss {high:g}")
        check_distinct((item.id for item in self.items), "items")
        for number, row in enumerate(self.rows, 1):
            row._check_expected(f"items.{number}.expected" if self.items else "expected")
        return self

    def _check_expected(self, field: str) -> None:
        if not self.expected or self.kind == "text":
            return
        if self.answers:
            if None in self._expected_options():
                raise ValueError(f"{field}: must be one of {', '.join(map(repr, self.answers))}")
        elif (number := read_number(self.expected)) is None or not self.allows(number):
            raise ValueError(f"{field}: must be a number that the question allows")


FIELD_DEFAULTS = {name: field.default for name, field in Question.model_fields.items()}
