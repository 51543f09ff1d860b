"""What every kind of step says about itself."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from werkzeug.datastructures import MultiDict

from webapp.study.design import Design
from webapp.study.html_form import Form
from webapp.study.page_design import When
from webapp.study.record import Record
from webapp.study.schedule import Slot


class Moment(NamedTuple):
    """A point in a study at which steps can stand."""

    name: When | Literal["game", "ranking"]
    slot: Slot | None = None  # the game to be played, or the one just played


@dataclass(frozen=True)
class Page:
    """No executor's name is ever given to a template."""

    template: str
    context: dict[str, Any]


@dataclass(frozen=True)
class Step(ABC):
    """One step of a study. It holds nothing of a participant: their `Record` does."""

    design: Design
    moment: Moment

    name: ClassVar[str]  # in the database, the exports and `data-step`; up to 24 characters
    whereabouts: ClassVar[str]  # completes "Left ..." in the report and the codebook
    actions: ClassVar[tuple[str, ...]] = ()  # how its forms' addresses end; a bot sends the first

    @classmethod
    @abstractmethod
    def at(cls, design: Design, moment: Moment) -> Iterable["Step"]:
        """The steps of this kind that a design has at a moment."""

    @property
    def priority(self) -> int:
        """Of the steps at one moment, the lowest comes first."""
        return 0

    @property
    @abstractmethod
    def title(self) -> str:
        """Beside the progress bar."""

    @property
    @abstractmethod
    def minutes(self) -> float:
        """A planning figure, not a measurement."""

    @abstractmethod
    def is_done(self, record: Record) -> bool: ...

    def prepare(self, record: Record) -> None:
        """Runs at each request for as long as the step is due."""
        return

    @abstractmethod
    def page(self, record: Record) -> Page: ...

    def save(self, record: Record, action: str, form: MultiDict[str, str]) -> None:
        """Store one of its forms, or else store nothing and raise a Refusal."""
        raise NotImplementedError

    @classmethod
    def bot_answers(cls, form: Form, lot: random.Random) -> dict[str, list[str]]:
        """A bot knows only what a browser would."""
        return form.filled(lot)
