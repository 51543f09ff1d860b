"""A researcher's own wordings: a CSV file that pairs each with a plain command."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agent.language.grammar import MAX_CHARACTERS
from agent.language.tokens import words
from agent.training.options import TrainingError

MAX_BYTES = 5_000_000
COLUMNS = ("text", "means")


class OwnPhrasing(NamedTuple):
    text: str
    means: str
    place: str  # the file and line, for messages


def read_phrasings_file(path: Path) -> list[OwnPhrasing]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise TrainingError(f"{path}: over {MAX_BYTES:,} bytes")
        phrasings = list(_rows(path, content.decode("utf-8-sig")))
    except OSError as error:
        raise TrainingError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise TrainingError(f"{path}: not UTF-8 text; save it as CSV in UTF-8") from None
    if not phrasings:
        raise TrainingError(f"{path}: there is no wording below the header")
    return phrasings


def _rows(path: Path, content: str) -> Iterator[OwnPhrasing]:
    lines = list(io.StringIO(content, newline=""))
    start, delimiter, header = _header(path, lines)
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            place, cells = f"{path}, line {start + rows.line_num}", [cell.strip() for cell in row]
            named = dict(zip(header, cells, strict=False))
            if not any(cells) or _folded(cells) == header:
                continue
            if any(cells[len(header) :]):
                raise TrainingError(f"{place}: put quotes around a cell that holds {delimiter!r}")
            for column in COLUMNS:
                if not words(cell := named.get(column, "")) or len(cell) > MAX_CHARACTERS:
                    limit = f"needs words, in at most {MAX_CHARACTERS} characters"
                    raise TrainingError(f"{place}: `{column}` {limit}")
            yield OwnPhrasing(" ".join(named["text"].split()), named["means"], place)
    except csv.Error as error:
        place = f"{path}, line {start + rows.line_num}"
        raise TrainingError(f"{place}: check the quotes ({error})") from None


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its names. A title may stand above it."""
    for number, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t":
            names = _folded([name.strip().strip('"') for name in line.split(delimiter)])
            if all(names.count(column) == 1 for column in COLUMNS):
                return number, delimiter, names
    raise TrainingError(f"{path}: it needs a header line with the columns text and means")


def _folded(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]
