"""A study's language, and its own words for fixed texts."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Annotated, Self

from babel import Locale
from pydantic import AfterValidator, Field, model_validator

from webapp.core.refusal import Refusal
from webapp.core.texts import PLACEHOLDER, catalogue, known_texts, languages
from webapp.study.fields import Part, Storable
from webapp.study.text import matching_option


def language_names() -> dict[str, str]:
    """In English, by code."""
    return {code: Locale.parse(code).english_name or code for code in languages()}


def language_code(given: str) -> str:
    """A language may be given by its code, with a region or none, or by its name."""
    given = given.strip()
    for code, name in language_names().items():
        names = (code.lower(), name.lower(), (Locale.parse(code).display_name or "").lower())
        if given.lower().replace("-", "_") in names or given.lower()[:3] in (
            f"{code}-",
            f"{code}_",
        ):
            return code
    offered = (f"{code!r} ({name})" for code, name in language_names().items())
    raise ValueError(f"should be {' or '.join(offered)}")


Language = Annotated[str, AfterValidator(language_code)]


class Rewording(Part):
    original: Annotated[str, Field(min_length=1, max_length=1000), Storable]
    instead: Annotated[str, Field(min_length=1, max_length=2000), Storable]

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        offered = PLACEHOLDER.findall(self.original)
        for name in PLACEHOLDER.findall(self.instead):
            if name not in offered:
                raise ValueError(f"instead: the original has no {{{name}}} to fill in")
        return self


def by_english_text(
    texts: Iterable[Rewording], language: str, own_fields: Collection[str]
) -> tuple[Rewording, ...]:
    """An original may be copied from a page in the study's language, and is stored in English.

    A stored design is not checked again, so that it still opens once a release has changed a text.
    """
    if not (texts := tuple(texts)):
        return ()
    english = {said: text for text, said in catalogue(language).items()}
    english |= {text: text for text in known_texts()}
    found: dict[str, Rewording] = {}
    for number, each in enumerate(texts, 1):
        where = f"texts.{number}.original"
        if not (match := matching_option(each.original, list(english))):
            nearest = get_close_matches(each.original, english, n=1, cutoff=0.4)
            advice = f". The nearest is: {nearest[0]}" if nearest else ""
            raise Refusal(f"{where}: participants see no such text{advice}")
        if (original := english[match]) in own_fields:
            raise Refusal(f"{where}: change this in the consent text or the exit questions")
        if original in found:
            raise Refusal(f"{where}: this text is already reworded")
        found[original] = each.model_copy(update={"original": original})
    return tuple(found.values())
