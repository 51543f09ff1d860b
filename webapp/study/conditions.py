"""Conditions: groups of participants, each of which gets its own version of part of the design."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from game_server.minirts.players import parse_player
from webapp.storage.states import Pace
from webapp.study.fields import Folded, Line, Name, Names, Part
from webapp.study.markdown import Markdown


def _opponent(text: str) -> str:
    parse_player(text)
    return text


Opponent = Annotated[Line, Folded, AfterValidator(_opponent)]


class Treatment(Part):
    """The fields of a design that a condition can override. A new one needs only a line here."""

    instructions: Markdown = ""  # the page that follows consent
    executors: Names = Field(default=(), min_length=1, max_length=8)
    opponents: tuple[Opponent, ...] = Field(default=("medium:random",), min_length=1, max_length=40)
    pace: Annotated[Pace, Folded] = Pace.TYPING
    examples: tuple[Line, ...] = Field(default=(), max_length=30)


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
