"""Conditions: groups of participants, each of which gets its own version of part of the design."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    PlainValidator,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from game_server.minirts.players import parse_player
from webapp.storage.states import GameKind, Pace
from webapp.study.fields import Folded, Line, Name, Names, Part
from webapp.study.markdown import Markdown


def _opponent(text: str) -> str:
    parse_player(text)
    return text


Opponent = Annotated[Line, Folded, AfterValidator(_opponent)]


def _autopilot(given: object) -> str | float:
    """A share may be written as 0.25 or as 25%."""
    text = str(given).strip().lower()
    if text in ("allowed", "off"):
        return text
    with suppress(ValueError):
        number = text.removesuffix("%").replace(",", ".")
        if 0 < (share := float(number) / (100 if text.endswith("%") else 1)) < 1:
            return share
    raise ValueError("should be 'allowed', 'off', or a share of the game such as 0.25 or '25%'")


class Treatment(Part):
    """The fields of a design that a condition can override. A new one needs only a line here."""

    instructions: Markdown = ""  # the page that follows consent
    executors: Names = Field(default=(), min_length=1, max_length=8)
    opponents: tuple[Opponent, ...] = Field(default=("medium:random",), min_length=1, max_length=40)
    pace: Annotated[Pace, Folded] = Pace.TYPING
    examples: tuple[Line, ...] = Field(default=(), max_length=30)
    autopilot: Annotated[str | float, PlainValidator(_autopilot)] = "off"  # in scored games
    read_back: bool = False

    def autopilot_limit(self, kind: GameKind) -> float | None:
        """The share of a game's time that may be on autopilot, or None for any."""
        if kind != GameKind.SCORED or self.autopilot == "allowed":
            return None
        return 0.0 if self.autopilot == "off" else float(self.autopilot)


class Condition(Treatment):
    """Read `overrides` or `Design.under`: a field that was not given holds no meaningful value."""

    model_config = ConfigDict(validate_default=False)

    id: Name

    @property
    def overrides(self) -> dict[str, Any]:
        given = self.model_fields_set
        return {name: getattr(self, name) for name in Treatment.model_fields if name in given}

    @model_validator(mode="before")
    @classmethod
    def _drop_none(cls, fields: Any) -> Any:  # noqa: ANN401
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}

    @model_serializer(mode="wrap")
    def _only_overrides(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = dump(self)
        return {name: fields[name] for name in ("id", *self.overrides) if name in fields}
