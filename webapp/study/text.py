"""Text that people type into forms: its limits, and when two answers are the same."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from webapp.core.refusal import Refusal
from webapp.web.language import _

# What keyboards put in place of straight quotes and a hyphen.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u2032\u00b4`", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
)


def checked_text(text: str, name: str, limit: int) -> str:
    """Returns the text unchanged. A browser's `maxlength` counts a line break as one character."""
    if "\0" in text:
        raise Refusal(_("{what} contains a NUL character, which cannot be stored.", what=name))
    if len(text.replace("\r\n", "\n")) > limit:
        raise Refusal(
            _("{what} is longer than {limit} characters.", what=name, limit=format(limit, ","))
        )
    return text


def same_answer(one: str, other: str) -> bool:
    """But for letter case, spacing, the style of quotes and dashes, and marks around it."""
    return _folded(one) == _folded(other)


def matching_option(text: str, options: Sequence[str]) -> str | None:
    """The option that the text is, or else the only one that it is the same answer as."""
    if text in options:
        return text
    alike = [option for option in options if same_answer(text, option)]
    return alike[0] if len(alike) == 1 else None


def read_number(text: str) -> Decimal | None:
    """As a browser's number field sends it, whatever the participant's decimal mark."""
    plain = unicodedata.normalize("NFKC", text.translate(_PLAIN)).strip()
    if not re.fullmatch(r"[+-]?([0-9]{1,12}(\.[0-9]{0,9})?|\.[0-9]{1,9})", plain):
        return None
    return Decimal(plain) + 0  # the sum makes -0 into 0


def _folded(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text.translate(_PLAIN)).casefold()
    visible = "".join(char for char in plain if unicodedata.category(char) != "Cf")
    spaced = " ".join(visible.split())
    return spaced.lstrip("'\" ").rstrip("'\" .,;!?\u3002") or spaced
