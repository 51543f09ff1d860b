"""A study as a TOML file."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from webapp.core.refusal import Refusal
from webapp.study.design import Design, anchored, parse_design
from webapp.study.fields import Part

MAX_BYTES = 200_000
MAX_KEY_DOTS = 10

# TOML's four kinds of string, and its comments. An unclosed one matches too, so time is linear.
_TEXT = re.compile(
    r'"""(?:[^"\\]|\\.?|"(?!""))*+"{0,5}'
    r"|'''(?:[^']|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]|\\.?)*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)


def read_design(content: bytes, folder: Path) -> tuple[str | None, Design]:
    """The file's slug, if it has one, and its design. Relative paths start from `folder`."""
    if len(content) > MAX_BYTES:
        raise Refusal(f"a study file may hold at most {MAX_BYTES:,} bytes")
    try:
        text = content.decode("utf-8-sig")
        _refuse_deep_keys(text)
        fields = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise Refusal("the file is not UTF-8; save it again with that encoding") from error
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"the file is not valid TOML: {error}{_advice(str(error), text)}") from error
    except (RecursionError, ValueError) as error:
        raise Refusal("the file holds a value that is too long or too deeply nested") from error
    slug = str(fields["slug"]) if "slug" in fields else None
    try:
        design = parse_design({name: value for name, value in fields.items() if name != "slug"})
        _refuse_respelt_numbers(text, fields, design.model_dump(mode="json") | {"slug": slug})
    except Refusal as refusal:
        line = _line_of(text, fields, str(refusal).partition(": ")[0].split("."))
        raise Refusal(f"line {line}: {refusal}" if line else str(refusal)) from refusal
    return slug, anchored(design, folder)


def write_design(slug: str, design: Design) -> str:
    fields = design.model_dump(mode="json", exclude_none=True)
    fields["consent"] = tomlkit.string(f"{design.consent}\n", multiline=True)
    fields["examples"] = tomlkit.item(list(design.examples)).multiline(True)
    fields["questions"] = [_brief(question) for question in design.questions]
    fields["pages"] = [_brief(page) for page in design.pages]
    return tomlkit.dumps({"slug": slug, "title": design.title} | fields)


def _brief(part: Part) -> dict[str, Any]:
    """Without the many fields that are for other kinds of page or question."""
    return part.model_dump(mode="json", exclude_defaults=True)


def _line_of(text: str, fields: dict[str, Any], path: list[str]) -> int | None:
    """Where a field is set or, if it is missing, where the table that lacks it begins.

    The parser keeps no positions, so this finds the shortest start of the file that has the field.
    """
    if not (depth := _depth_reached(fields, path)):
        return None
    lines = text.split("\n")
    bare = _TEXT.sub(lambda found: "[" + "\n" * found[0].count("\n") + "]", text).split("\n")
    opened = accumulate(sum(map(line.count, "[{")) - sum(map(line.count, "]}")) for line in bare)
    ends = [0, *(number for number, unclosed in enumerate(opened, 1) if not unclosed)]

    def reached(end: int) -> int:
        return _depth_reached(tomllib.loads("\n".join([*lines[:end], ""])), path)

    return ends[bisect_left(ends, depth, key=reached) - 1] + 1


def _depth_reached(value: object, path: list[str]) -> int:
    """How many steps of a path such as `pages.2.when` exist. Lists count from 1."""
    for depth, step in enumerate(path):
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(value, 1)}
        if not isinstance(value, dict) or step not in value:
            return depth
        value = value[step]
    return len(path)


def _advice(error: str, text: str) -> str:
    if "\xa0" in _TEXT.sub("", text):
        return "; retype the no-break spaces, which come with text copied from a web page"
    if text.lstrip().startswith("```"):
        return "; delete the lines with ```, which come with text copied from a chat or a README"
    if re.search("\r(?!\n)", text):
        return "; save it with Windows or Unix line endings"
    if re.search("hex value|Unescaped", error):
        return "; write a path in single quotes"
    if re.search("Invalid value|Expected newline|Unclosed array", error):
        return '; text and codes go in straight quotes, as in "007"'
    return ""


def _refuse_deep_keys(text: str) -> None:
    """The parser's memory grows with the square of the parts in a key such as `a.b.c`."""
    bare = _TEXT.sub(lambda found: "\n" * found[0].count("\n"), text)
    for number, line in enumerate(bare.split("\n"), 1):
        if any(key.count(".") > MAX_KEY_DOTS for key in re.split("[=,]", line)):
            raise Refusal(f"line {number}: a key is too deeply nested, or text lacks its quotes")


def _refuse_respelt_numbers(text: str, fields: dict[str, Any], stored: dict[str, Any]) -> None:
    """A bare 12345 may stand for text. 12E345, 1.10 and 0x1F would turn into other text."""
    if not any(_numbers_as_text(fields, stored)):
        return
    try:
        written = tomlkit.parse(text)  # slower than tomllib, but it keeps each value's spelling
    except TOMLKitError as error:
        raise Refusal(f"the file is not valid TOML: {error}") from error
    for field, number, kept in _numbers_as_text(written, stored):
        if (spelling := number.as_string()) != kept:
            raise Refusal(f'{field}: {spelling} reads as a number; put it in quotes: "{spelling}"')


def _numbers_as_text(
    value: object, stored: object, field: str = ""
) -> Iterator[tuple[str, Any, str]]:
    """Each bare number that the design holds as text: its field, the number and that text."""
    if isinstance(value, dict) and isinstance(stored, dict):
        for name, inner in value.items():
            yield from _numbers_as_text(inner, stored.get(name), f"{field}.{name}".lstrip("."))
    elif isinstance(value, list) and isinstance(stored, list):
        for place, (inner, kept) in enumerate(zip(value, stored, strict=False), 1):
            yield from _numbers_as_text(inner, kept, f"{field}.{place}")
    elif isinstance(value, int | float) and not isinstance(value, bool) and isinstance(stored, str):
        yield field, value, stored
