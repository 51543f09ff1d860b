"""Questions as one participant is asked them, and checking what they send."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from webapp.core.refusal import Refusal
from webapp.study.page_design import PageDesign
from webapp.study.questions import FIELD_DEFAULTS, Question
from webapp.study.text import checked_text, matching_option, read_number
from webapp.web.language import _

T = TypeVar("T")

MAX_ANSWER = 2000
DECLINED = "(prefer not to say)"  # as a form sends it


@dataclass(frozen=True)
class Asked:
    """One thing to answer: a question, or a row of a grid."""

    row: Question  # with its options in the order shown
    number: int  # of its question on the page
    wording: str

    @property
    def field(self) -> str:
        return f"answer.{self.row.id}"

    @property
    def choices(self) -> str:
        """What was on offer, as it is stored."""
        row = self.row
        if row.kind == "scale":
            return "\n".join(f"{point}: {label}" for point, label in row.point_labels.items())
        if row.kind == "slider":
            ends = zip(row.bounds, (row.low, row.high), strict=True)
            return "\n".join(f"{plain_number(end)}: {label}" for end, label in ends)
        return "\n".join(row.options)

    def read(self, sent: Sequence[str]) -> str | None:
        """The answer as it is stored: empty if skipped, and None for "prefer not to say"."""
        row = self.row
        if row.prefer_not_to_say and DECLINED in sent:
            return None
        for text in sent:
            checked_text(
                text, _("Your answer to question {number}", number=self.number), MAX_ANSWER
            )
        given = [text for text in sent if text.strip()]
        if not given:
            if row.required:
                if self.wording == row.text:
                    raise Refusal(_("Please answer question {number}.", number=self.number))
                raise Refusal(
                    _("Please answer every row of question {number}.", number=self.number)
                )
            return ""
        if row.kind == "text":
            return given[0]
        if row.kind in ("slider", "number"):
            return self._read_number(given[0])
        # A browser sends an option's line breaks as CRLF, however the design has them.
        chosen = {matching_option(text, row.answers) for text in given}
        if None in chosen or (len(chosen) > 1 and row.kind != "several"):
            raise Refusal(
                _("Please choose one of the answers to question {number}.", number=self.number)
            )
        return "\n".join(sorted(option for option in chosen if option))

    def _read_number(self, text: str) -> str:
        number, row = read_number(text), self.row
        if number is None or not row.allows(number):
            raise Refusal(
                _(
                    "The answer to question {number} must be {rule}.",
                    number=self.number,
                    rule=number_rule(row),
                )
            )
        return plain_number(number)


@dataclass(frozen=True)
class Block:
    """A question as it stands on the page. Only a grid has several rows."""

    question: Question
    rows: list[Asked]


def lay_out(page: PageDesign, seed: str, label: str | None) -> list[Block]:
    """The same seed always gives the same order. `label` replaces `{executor}`."""
    lot = random.Random(seed)

    def ordered(things: Sequence[T], shuffle: bool) -> tuple[T, ...]:
        return tuple(lot.sample(things, len(things)) if shuffle else things)

    blocks = []
    for number, designed in enumerate(ordered(page.questions, page.shuffle), 1):
        items = [i.model_copy(update={"text": with_label(i.text, label)}) for i in designed.items]
        shown = {
            "text": with_label(designed.text, label),
            "options": ordered(designed.options, designed.shuffle),
            "items": ordered(items, designed.shuffle),
            "low": _(designed.low) if designed.low == FIELD_DEFAULTS["low"] else designed.low,
            "high": _(designed.high) if designed.high == FIELD_DEFAULTS["high"] else designed.high,
        }
        question = designed.model_copy(update=shown)
        stem = f"{question.text} / " if items else ""
        blocks.append(Block(question, [Asked(r, number, stem + r.text) for r in question.rows]))
    return blocks


def with_label(text: str, label: str | None) -> str:
    return text.replace("{executor}", label) if label else text


def plain_number(number: float | Decimal | None) -> str:
    """With no exponent and no trailing zeros."""
    return "" if number is None else f"{Decimal(str(number)).normalize():f}"


def number_rule(question: Question) -> str:
    """Such as "a whole number from 18 to 99"."""
    low, high = map(plain_number, question.bounds)
    whole = question.step == 1 and "." not in low
    rule = [_("a whole number") if whole else _("a number")]
    if low and high:
        rule.append(_("from {low} to {high}", low=low, high=high))
    elif low or high:
        rule.append(_("from {low} up", low=low) if low else _("up to {high}", high=high))
    steps = [] if whole else [_("in steps of {step}", step=plain_number(question.step))]
    return ", ".join([" ".join(rule), *steps])
