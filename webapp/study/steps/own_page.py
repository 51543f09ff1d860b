"""What instructions, questionnaires and comprehension checks share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from flask import url_for
from werkzeug.datastructures import MultiDict

from webapp.storage.models import Answer
from webapp.study import markdown
from webapp.study.answering import (
    DECLINED,
    Block,
    lay_out,
    number_rule,
    plain_number,
    with_label,
)
from webapp.study.counterbalancing import label_at
from webapp.study.design import Design
from webapp.study.page_design import PageDesign
from webapp.study.record import Record
from webapp.study.steps.base import Moment, Step
from webapp.study.steps.visited import VisitedStep
from webapp.web.language import _, translated

WORDS_PER_MINUTE = 200
ANSWER_MINUTES = 0.25


@dataclass(frozen=True)
class OwnPage(VisitedStep):
    """One of the design's pages, at one moment."""

    designed: PageDesign
    index: int  # among the design's pages

    kind: ClassVar[str]  # in the design
    usual_title: ClassVar[str]

    @classmethod
    def at(cls, design: Design, moment: Moment) -> Iterable[Step]:
        for index, page in enumerate(design.pages if moment.slot else design.all_pages):
            stage = page.stage or design.executor_stages[-1]
            in_stage = moment.slot is None or stage in (moment.slot.kind, "both")
            if (page.kind, page.when) == (cls.kind, moment.name) and in_stage:
                yield cls(design, moment, page, index)

    @property
    def page_id(self) -> str:
        return self.designed.id

    @property
    def priority(self) -> int:
        return self.index

    @property
    def label(self) -> str | None:
        """Of the executor that it is about."""
        slot = self.moment.slot
        return translated(label_at(slot.position)) if slot and slot.position else None

    @property
    def title(self) -> str:
        return with_label(self.designed.title or _(self.usual_title), self.label)

    @property
    def minutes(self) -> float:
        reading = len(self.designed.text.split()) / WORDS_PER_MINUTE
        return reading + ANSWER_MINUTES * len(self.designed.rows)

    def blocks(self, record: Record) -> list[Block]:
        return lay_out(self.designed, f"{record.participant.id} {self.page_id}", self.label)

    def context(self, record: Record) -> dict[str, Any]:
        def picture_url(name: str) -> str:
            return url_for(".picture", slug=record.study.slug, name=name)

        return {
            "page_id": self.page_id,
            "heading": self.title,
            "about": self.label,
            "text": markdown.render(with_label(self.designed.text, self.label), picture_url),
            "blocks": self.blocks(record),
            "declined": DECLINED,
            "plain_number": plain_number,
            "number_rule": number_rule,
        }

    def read(self, record: Record, form: MultiDict[str, str]) -> list[Answer]:
        answers = []
        for asked in (row for block in self.blocks(record) for row in block.rows):
            value = asked.read(form.getlist(asked.field))
            answers.append(
                Answer(
                    question=asked.row.id,
                    value=value or "",
                    declined=value is None,
                    wording=asked.wording,
                    choices=asked.choices,
                )
            )
        return answers
