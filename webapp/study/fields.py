"""The kinds of value that the parts of a design are made of."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")


def fold(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def check_distinct(values: Iterable[str], field: str = "") -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{field and field + ': '}{value!r} appears more than once")


def _distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    check_distinct(values)
    return values


def _keyword(value: object) -> object:
    return re.sub(r"[ -]", "_", value.strip().lower()) if isinstance(value, str) else value


def _name(text: str) -> str:
    if not NAME.fullmatch(text):
        raise ValueError(f"{text[:60]!r} must be 1 to 40 letters, digits, hyphens or underscores")
    return text


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("a NUL character cannot be stored")
    return text.replace("\r\n", "\n")


Folded = BeforeValidator(fold)
Keyword = BeforeValidator(_keyword)  # "After game" is after_game
Storable = AfterValidator(_storable)
Distinct = AfterValidator(_distinct)
Name = Annotated[str, Folded, AfterValidator(_name)]
Names = Annotated[tuple[Name, ...], Distinct]
Line = Annotated[str, Field(min_length=1, max_length=200), Storable]
Code = Annotated[str, Field(max_length=60), Storable]


class Part(BaseModel):
    """A check of a whole part starts its message with the field at fault, as in `options: ...`."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        validate_default=True,
    )
