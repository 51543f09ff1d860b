"""What a researcher decides about a study. The dashboard's form and the TOML file both make one."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from game_server.minirts.players import parse_player
from webapp.core.refusal import Refusal
from webapp.games.registry import DEFAULT_GAME, GAME_SPECS, game_spec
from webapp.games.spec import GameSpec
from webapp.storage.models import Study
from webapp.storage.states import Pace
from webapp.study import defaults
from webapp.study.text import matching_option

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
SCALE = ("1", "2", "3", "4", "5")


def _fold(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _name(text: str) -> str:
    if not NAME.fullmatch(text):
        raise ValueError(f"{text[:60]!r} must be 1 to 40 letters, digits, hyphens or underscores")
    return text


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("a NUL character cannot be stored")
    return text.replace("\r\n", "\n")


def _game(name: str) -> str:
    if name not in GAME_SPECS:
        raise ValueError(f"should be {' or '.join(map(repr, GAME_SPECS))}")
    return name


def _opponent(text: str) -> str:
    parse_player(text)
    return text


def _distinct(values: Iterable[str]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{value!r} appears more than once")


def _is_path(entry: object) -> bool:
    return isinstance(entry, str) and entry.strip().lower().endswith(".safetensors")


def checkpoints_by_name(files: Iterable[tuple[str, object]]) -> dict[str, object]:
    """Two files under one name would leave only the later, and the study would compare less."""
    named: dict[str, object] = {}
    for written, path in files:
        name = written.strip().lower()
        if named.setdefault(name, path) != path:
            raise Refusal(
                f"checkpoints: {named[name]} and {path} would both be called {name!r}. "
                "Give each a name of its own, as NAME = PATH"
            )
    return named


Folded = BeforeValidator(_fold)
Storable = AfterValidator(_storable)
Name = Annotated[str, Folded, AfterValidator(_name)]
Line = Annotated[str, Field(min_length=1, max_length=200), Storable]
Opponent = Annotated[Line, Folded, AfterValidator(_opponent)]
Code = Annotated[str, Field(max_length=60), Storable]


class _Part(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        validate_default=True,
    )


class Question(_Part):
    id: Name
    text: Annotated[str, Field(min_length=1, max_length=500), Storable]
    kind: Annotated[Literal["scale", "choice", "text"], Folded] = "scale"
    options: tuple[Line, ...] = Field(default=(), max_length=20)
    low: Line = "Not at all"
    high: Line = "Very much"
    required: bool = True
    expected: Line | None = None  # makes it an attention check

    @property
    def answers(self) -> tuple[str, ...]:
        """The answers on offer; none for free text."""
        return SCALE if self.kind == "scale" else self.options

    @model_validator(mode="after")
    def _check_answers(self) -> Self:
        if self.kind == "choice" and len(self.options) < 2:
            raise ValueError("a choice needs at least two options")
        if self.kind != "choice" and self.options:
            raise ValueError("only a choice has options")
        _distinct(self.options)
        if self.expected and self.answers and not matching_option(self.expected, self.answers):
            raise ValueError(f"expected must be one of {', '.join(self.answers)}")
        return self


class Exclusions(_Part):
    """Applied when a participant finishes."""

    failed_check: bool = True
    min_commands: int = Field(default=0, ge=0, le=10_000)
    max_absent_minutes: int | None = Field(default=None, ge=1, le=10_000)


class CompletionCodes(_Part):
    completed: Code = ""
    no_consent: Code = ""
    failed_check: Code = ""


class Design(_Part):
    """An empty default here stands for the game's own: see `defaults.for_game`."""

    title: Line
    world: Annotated[str, Folded, AfterValidator(_game)] = DEFAULT_GAME.name
    consent: Annotated[str, Field(min_length=1, max_length=20_000), Storable] = ""
    executors: tuple[Name, ...] = Field(default=(), min_length=2, max_length=8)
    checkpoints: dict[Name, Annotated[str, Field(max_length=1000), Storable]] = {}
    opponents: tuple[Opponent, ...] = Field(default=("medium:random",), min_length=1, max_length=40)
    tutorial: bool = True
    practice_games: int = Field(default=1, ge=1, le=5)
    scored_games: int = Field(default=2, ge=0, le=10)
    demonstration_games: int = Field(default=0, ge=0, le=10)
    pace: Annotated[Pace, Folded] = Pace.TYPING
    seed: int = Field(default=1, ge=0, lt=2**31)
    examples: tuple[Line, ...] = Field(default=(), max_length=30)
    target_size: int = Field(default=32, ge=1, le=100_000)
    close_at_target: bool = True
    primary_outcome: Annotated[Literal["rank", "win_rate", "vote_share", "rating"], Folded] = "rank"
    recruitment: Annotated[Literal["open", "invitation", "prolific"], Folded] = "open"
    exclusions: Exclusions = Exclusions()
    completion_codes: CompletionCodes = CompletionCodes()
    questions: tuple[Question, ...] = Field(default=(), max_length=40)

    @property
    def game(self) -> GameSpec:
        return game_spec(self.world)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, fields: Any) -> Any:  # noqa: ANN401
        """A game has its own defaults, and an executor given as a path is named after its file."""
        spec = GAME_SPECS.get(str(_fold(fields.get("world"))), DEFAULT_GAME)
        fields = defaults.for_game(spec) | fields
        entries, named = fields.get("executors"), fields.get("checkpoints", {})
        if not isinstance(entries, list) or not isinstance(named, dict):
            return fields
        paths = [entry.strip() for entry in entries if _is_path(entry)]
        files = [*named.items(), *((PurePath(path).stem, path) for path in paths)]
        return fields | {
            "executors": [PurePath(e.strip()).stem if _is_path(e) else e for e in entries],
            "checkpoints": checkpoints_by_name(files),
        }

    @field_validator("executors")
    @classmethod
    def _check_executors(cls, executors: tuple[str, ...]) -> tuple[str, ...]:
        _distinct(executors)
        return executors

    @field_validator("questions")
    @classmethod
    def _check_questions(cls, questions: tuple[Question, ...]) -> tuple[Question, ...]:
        _distinct(question.id for question in questions)
        return questions

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        for name in self.checkpoints.keys() - set(self.executors):
            raise ValueError(f"checkpoints: {name!r} is not among the executors")
        if self.tutorial and not self.game.tutorial:
            raise ValueError(f"tutorial: {self.game.title} does not have this stage")
        if self.demonstration_games and not self.game.has_demonstrations:
            raise ValueError(f"demonstration_games: {self.game.title} does not have this stage")
        if self.primary_outcome == "win_rate" and not self.scored_games:
            raise ValueError("primary_outcome: a win rate needs 1 or more scored games")
        if self.recruitment == "prolific" and not self.completion_codes.completed:
            raise ValueError("completion_codes.completed: Prolific needs a completion code")
        return self


def parse_design(fields: Mapping[str, object]) -> Design:
    """Refuses with the first wrong field, counting list items from 1: `questions.2.kind: ...`."""
    try:
        return Design.model_validate(dict(fields))
    except ValidationError as error:
        # A misspelt key is the cause of the missing one, so it is reported first.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        field = ".".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ").replace(" after validation", "")
        cause = re.sub(r"^(Tuple|String|Value|Input) should", "should", cause)
        cause = cause.replace("a valid tuple", "a list in square brackets")
        cause = cause.replace("a valid string", "text in quotes")
        cause = re.sub("a valid integer.*", "a whole number", cause)
        cause = cause.replace("should have at least 1 character", "cannot be empty")
        if fault["type"] == "extra_forbidden":
            cause = "there is no such field here"
        raise Refusal(f"{field}: {cause}" if field else cause) from error


def anchored(design: Design, folder: PurePath) -> Design:
    """With relative checkpoint paths started from `folder`. Left so, they start from --data."""
    files = {name: str(folder / path) for name, path in design.checkpoints.items()}
    return design.model_copy(update={"checkpoints": files})


def stamp(study: Study) -> str:
    """Changes with the saved design, so that a page can say which one it showed."""
    return hashlib.sha256(json.dumps(study.design, sort_keys=True).encode()).hexdigest()[:16]


def design_of(study: Study) -> Design:
    return Design.model_validate(study.design)
