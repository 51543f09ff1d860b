"""The fixed texts that participants see, and their translations.

A text is written in English, with `{name}` where a value goes. It holds no HTML, since a researcher
may replace it: `**words**` are bold, and `[words]({name})` is a link.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from babel.messages.pofile import read_po

ENGLISH = "en"
CATALOGUES = Path(__file__).parent.parent / "translations"
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


def N_(text: str, /, **values: object) -> str:
    """Marks a text for the catalogues, and gives it in English. Whatever shows it translates it."""
    return fill(text, values) if values else text


def fill(text: str, values: Mapping[str, object]) -> str:
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


@cache
def languages() -> tuple[str, ...]:
    return (ENGLISH, *sorted(path.stem for path in CATALOGUES.glob("*.po")))


def catalogue(language: str) -> Mapping[str, str]:
    """Each text's translation. The file is read as it is, so nothing has to be compiled."""
    return _read(language) if language in languages()[1:] else {}


@cache
def _read(language: str) -> dict[str, str]:
    with (CATALOGUES / f"{language}.po").open("rb") as file:
        messages = [each for each in read_po(file) if each.id and each.string and not each.fuzzy]
    return {str(each.id): str(each.string) for each in messages}


def known_texts() -> list[str]:
    """In English. A test keeps every catalogue complete."""
    return list(dict.fromkeys(text for language in languages() for text in catalogue(language)))


def wording_of(design: Mapping[str, Any]) -> dict[str, str]:
    """English text to its replacement: the study's own wording, or else the translation."""
    own = {each["original"]: each["instead"] for each in design.get("texts", ())}
    return {**catalogue(design.get("language", ENGLISH)), **own}


def translate_filled(english: str, wording: Mapping[str, str]) -> str:
    """Translate a text whose values are already in it, such as one from the database.

    static/js/texts.js does the same for what comes over the socket.
    """
    if english in wording:
        return wording[english]
    with_values = (text for text in wording if "{" in text)
    for text in sorted(with_values, key=lambda text: -len(PLACEHOLDER.sub("", text))):
        pieces = PLACEHOLDER.split(text)
        if found := re.fullmatch("(.+?)".join(map(re.escape, pieces[::2])), english):
            values = (wording.get(value, value) for value in found.groups())
            return fill(wording[text], dict(zip(pieces[1::2], values, strict=True)))
    return english
