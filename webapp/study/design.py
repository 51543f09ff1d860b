"""What a researcher decides about a study. The dashboard's form and the TOML file both make one."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from webapp.core.refusal import Refusal
from webapp.core.texts import ENGLISH, fill, wording_of
from webapp.games.registry import DEFAULT_GAME, GAME_SPECS, game_spec
from webapp.games.spec import GameSpec
from webapp.storage.models import Study
from webapp.study import defaults
from webapp.study.analysis_plan import Contrast, check_plan
from webapp.study.conditions import Condition, Treatment
from webapp.study.fields import Code, Folded, Line, Name, Part, Storable, check_distinct, fold
from webapp.study.page_design import FIRST_PAGE, LAST_PAGE, PageDesign
from webapp.study.questions import Question
from webapp.study.recruiters.bonus import Bonus
from webapp.study.recruiters.recruiter import (
    Recruiter,
    RecruiterDetails,
    Way,
    check_recruiter,
    recruiter_for,
)
from webapp.study.rewording import Language, Rewording, by_english_text, language_code
from webapp.study.scales import Scale
from webapp.study.stages import Stages
from webapp.study.waiting import Waiting


def _game(name: str) -> str:
    if name not in GAME_SPECS:
        raise ValueError(f"should be {' or '.join(map(repr, GAME_SPECS))}")
    return name


def _is_path(entry: object) -> bool:
    return isinstance(entry, str) and entry.strip().lower().endswith((".safetensors", ".toml"))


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


class Exclusions(Part):
    """Applied when a participant finishes."""

    failed_check: bool = True
    failed_comprehension: bool = True
    min_commands: int = Field(default=0, ge=0, le=10_000)
    max_absent_minutes: int | None = Field(default=None, ge=1, le=10_000)


class CompletionCodes(Part):
    completed: Code = ""
    no_consent: Code = ""
    failed_check: Code = ""


class Design(Treatment, Stages, Waiting):
    """An empty default here stands for the game's own: see `defaults.for_game`."""

    title: Line
    world: Annotated[str, Folded, AfterValidator(_game)] = DEFAULT_GAME.name
    consent: Annotated[str, Field(min_length=1, max_length=20_000), Storable] = ""
    checkpoints: dict[Name, Annotated[str, Field(max_length=1000), Storable]] = Field(default={})
    seed: int = Field(default=1, ge=0, lt=2**31)
    target_size: int = Field(default=32, ge=1, le=100_000)
    close_at_target: bool = True
    primary_outcome: Name = "rank"  # see analysis_plan.outcomes
    contrasts: tuple[Contrast, ...] = Field(default=(), max_length=12)
    recruitment: Annotated[Way, Folded] = "open"
    recruiter: RecruiterDetails = RecruiterDetails()
    bonus: Bonus = Bonus()
    exclusions: Exclusions = Exclusions()
    completion_codes: CompletionCodes = CompletionCodes()
    questions: tuple[Question, ...] = Field(default=(), max_length=40)
    pages: tuple[PageDesign, ...] = Field(default=(), max_length=40)
    scales: tuple[Scale, ...] = Field(default=(), max_length=40)
    conditions: tuple[Condition, ...] = Field(default=(), max_length=12)
    language: Language = ENGLISH
    texts: tuple[Rewording, ...] = Field(default=(), max_length=1000)

    @property
    def game(self) -> GameSpec:
        return game_spec(self.world)

    @property
    def needs_recruiter_id(self) -> bool:
        return self.recruitment not in ("open", "invitation")

    @property
    def recruited_by(self) -> Recruiter:
        return recruiter_for(self.recruitment, self.recruiter)

    @property
    def all_pages(self) -> list[PageDesign]:
        """`pages`, between those that `instructions` and `questions` make."""
        first = PageDesign.model_construct(id=FIRST_PAGE, text=self.instructions)
        last = PageDesign.model_construct(
            id=LAST_PAGE, kind="questionnaire", when="end", questions=self.questions
        )
        return [page for page in (first, *self.pages, last) if page.text or page.questions]

    @property
    def all_items(self) -> dict[str, Question]:
        """Everything that is answered, by id. A grid counts as its items."""
        return {row.id: row for page in self.all_pages for row in page.rows}

    @property
    def attention_checks(self) -> dict[str, Question]:
        asked = (row for page in self.all_pages if page.kind != "check" for row in page.rows)
        return {row.id: row for row in asked if row.expected}

    @property
    def groups(self) -> dict[str | None, Self]:
        """The design as each condition gets it. A study without any has the one group None."""
        return {each.id: self.under(each.id) for each in self.conditions} or {None: self}

    def say(self, text: str, /, **values: object) -> str:
        """A fixed text as this study's participants read it, whoever is asking."""
        wording = wording_of(self.model_dump(include={"language", "texts"}))
        return fill(wording.get(text, text), values)

    def failed_checks(self, answers: Iterable[tuple[str, str]]) -> int:
        """How many attention checks are failed by these answers, each with its question's id."""
        checks = self.attention_checks
        return sum(not checks[name].is_right(given) for name, given in answers if name in checks)

    def under(self, condition: str | None) -> Self:
        """The design as the participants in a condition get it."""
        chosen = next((each for each in self.conditions if each.id == condition), None)
        if chosen is None:
            return self
        pages = tuple(page for page in self.pages if chosen.id in (page.only_in or [chosen.id]))
        return self.model_copy(update=chosen.overrides | {"pages": pages, "conditions": (chosen,)})

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, fields: Any) -> Any:  # noqa: ANN401
        """A game has its own defaults, and an executor given as a path is named after its file."""
        spec = GAME_SPECS.get(str(fold(fields.get("world"))), DEFAULT_GAME)
        usual = defaults.for_game(spec)
        with suppress(ValueError):  # which the field's own check reports
            language = language_code(str(fields.get("language", ENGLISH)))
            usual |= defaults.translate(usual, spec, language)
        fields = usual | fields
        entries, named = fields.get("executors"), fields.get("checkpoints", {})
        if not isinstance(entries, list) or not isinstance(named, dict):
            return fields
        paths = [entry.strip() for entry in entries if _is_path(entry)]
        files = [*named.items(), *((PurePath(path).stem, path) for path in paths)]
        return fields | {
            "executors": [PurePath(e.strip()).stem if _is_path(e) else e for e in entries],
            "checkpoints": checkpoints_by_name(files),
        }

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if len(self.executors) < 2:
            raise ValueError("executors: should have at least 2 items, not 1")
        for name in self.checkpoints.keys() - set(self.executors):
            raise ValueError(f"checkpoints: {name!r} is not among the executors")
        if self.tutorial and not self.game.tutorial:
            raise ValueError(f"tutorial: {self.game.title} does not have this stage")
        if self.demonstration_games and not self.game.has_demonstrations:
            raise ValueError(f"demonstration_games: {self.game.title} does not have this stage")
        check_recruiter(self.recruitment, self.recruiter, self.completion_codes.completed)
        if self.bonus.per_win and not self.scored_games:
            raise ValueError("bonus.per_win: a bonus needs 1 or more scored games")
        self._check_treatment("")
        return self

    def _check_treatment(self, where: str) -> None:
        """Runs on the design, and again on it under each condition, whose path is `where`."""
        if self.ranking and len(self.executors) < 2:
            raise ValueError(f"{where}executors: a ranking needs two or more. Leave it out")

    @model_validator(mode="after")
    def _check_conditions(self) -> Self:
        check_distinct((condition.id for condition in self.conditions), "conditions")
        for number, condition in enumerate(self.conditions, 1):
            group, where = self.under(condition.id), f"conditions.{number}."
            for name in set(group.executors) - set(self.executors):
                raise ValueError(f"{where}executors: {name!r} is not among the study's executors")
            group._check_treatment(where)
        met = {name for group in self.groups.values() for name in group.executors}
        for name in set(self.executors) - met:
            raise ValueError(f"executors: no condition has {name!r}")
        return self

    @model_validator(mode="after")
    def _check_pages(self) -> Self:
        check_distinct((page.id for page in self.pages), "pages")
        ids = [row.id for question in self.questions for row in question.rows]
        check_distinct(ids, "questions")
        for number, page in enumerate(self.pages, 1):
            where = f"pages.{number}."
            ids += [row.id for row in page.rows]
            check_distinct(ids, f"{where}questions")
            if page.id in (FIRST_PAGE, LAST_PAGE):
                raise ValueError(f"{where}id: {page.id!r} is kept for the study's own page")
            for name in set(page.only_in) - set(self.groups):
                raise ValueError(f"{where}only_in: there is no condition {name!r}")
            if page.stage not in (None, "both", *self.stages):
                raise ValueError(f"{where}stage: the study has no {page.stage} games")
            if page.when == "after_ranking" and not self.ranking:
                raise ValueError(f"{where}when: the study has no ranking")
        return self

    @model_validator(mode="after")
    def _check_scales(self) -> Self:
        check_distinct((scale.id for scale in self.scales), "scales")
        occasions = {
            row.id: (page.when, page.stage) if page.repeats else None
            for page in (self.all_pages if self.scales else ())
            for row in page.rows
        }
        for number, scale in enumerate(self.scales, 1):
            where = f"scales.{number}.items"
            scale.check_items(self.all_items, where)
            if len({occasions[item] for item in scale.items}) > 1:
                raise ValueError(f"{where}: they must all be asked once, or after the same games")
        return self

    @model_validator(mode="after")
    def _check_plan(self) -> Self:
        check_plan(self)
        return self


def parse_design(fields: Mapping[str, object]) -> Design:
    """Refuses with the first wrong field, counting list items from 1: `questions.2.kind: ...`."""
    try:
        design = Design.model_validate(dict(fields))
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
        if field and fault["type"] == "value_error" and re.match(r"[a-z_][\w.]*: ", cause):
            raise Refusal(f"{field}.{cause}") from error
        raise Refusal(f"{field}: {cause}" if field else cause) from error
    texts = by_english_text(design.texts, design.language, set(defaults.usual_texts(design.game)))
    return design.model_copy(update={"texts": texts})


def anchored(design: Design, folder: PurePath) -> Design:
    """With relative checkpoint paths started from `folder`. Left so, they start from --data."""
    files = {name: str(folder / path) for name, path in design.checkpoints.items()}
    return design.model_copy(update={"checkpoints": files})


def stamp(study: Study) -> str:
    """Changes with the saved design, so that a page can say which one it showed."""
    return hashlib.sha256(json.dumps(study.design, sort_keys=True).encode()).hexdigest()[:16]


def design_of(study: Study) -> Design:
    return Design.model_validate(study.design)
