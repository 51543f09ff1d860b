"""A bonus for each scored game that is won."""

import re
from decimal import Decimal
from typing import Annotated, Self

from babel import Locale
from babel.numbers import format_decimal
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from webapp.core.texts import ENGLISH, N_
from webapp.study.fields import Part


def _decimal_comma(given: object) -> object:
    return re.sub(r",(\d\d?)$", r".\1", given.strip()) if isinstance(given, str) else given


def _whole_cents(amount: float) -> float:
    if round(amount, 2) != amount:
        raise ValueError("should have at most two decimal places")
    return amount


def _currency(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}|[£$€¥₹]", text):
        raise ValueError("should be a sign such as £ or $, or a code such as CHF")
    return text.upper()


Amount = Annotated[
    float, Field(gt=0, le=100_000), BeforeValidator(_decimal_comma), AfterValidator(_whole_cents)
]


class Bonus(Part):
    """Practice games earn nothing, since they can be repeated at will."""

    per_win: Amount | None = None  # None is no bonus
    cap: Amount | None = None
    currency: Annotated[str, AfterValidator(_currency)] | None = None

    @property
    def promise(self) -> str:
        """For the consent text. `{amount}` stands for `per_win`."""
        if not self.cap:
            return N_(
                "**Your bonus.** If you finish, you get {amount} for each scored game that you win."
            )
        return N_(
            "**Your bonus.** If you finish, you get {amount} for each scored game that you win, "
            "up to {cap} in all."
        )

    def amount(self, wins: int) -> Decimal:
        total = Decimal(f"{self.per_win or 0:.2f}") * wins
        return min(total, Decimal(f"{self.cap:.2f}")) if self.cap else total

    def in_words(self, amount: float | Decimal, language: str = ENGLISH) -> str:
        sign, number = self.currency or "", format_decimal(amount, "0.00", language)
        sign_leads = Locale.parse(language).currency_formats["standard"].pattern.startswith("¤")
        return f"{sign}{number}" if sign_leads and not sign.isalpha() else f"{number} {sign}"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cap and not self.per_win:
            raise ValueError("per_win: a cap needs an amount for each win")
        if self.per_win and not self.currency:
            raise ValueError("currency: say which, since participants are shown the amount")
        if self.per_win and self.cap and self.cap < self.per_win:
            raise ValueError("cap: should be at least the amount for one win")
        return self
