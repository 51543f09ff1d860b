"""A table as CSV, in pieces, so that memory does not grow with the study."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from webapp.export.schema import Column, Table

ROWS_AT_ONCE = 2000

# A spreadsheet set to another separator ignores our quoting, and starts a new cell after any
# semicolon, tab or line break in the text. It drops quotes and spaces before looking for a formula.
_CELL_START = r"(?:^|(?<=[;\t\n])|(?<=\r)(?!\n))"
# Apostrophes may lead too, so that removing one from every match gives back the exact text.
_FORMULA = r"""(?:['"]|[^\S\t\r\n])*[=+\-@\uff1d\uff0b\uff0d\uff20]"""
_NEEDS_APOSTROPHE = re.compile(rf"^(?='*[\t\r\n])|{_CELL_START}(?={_FORMULA})")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def as_text(text: str) -> str:
    """With an apostrophe wherever a spreadsheet could find the start of a formula."""
    return _NEEDS_APOSTROPHE.sub("'", text)


def _as_number_or_text(text: str) -> str:
    return text if _NEGATIVE_NUMBER.fullmatch(text) else as_text(text)


def timestamp(moment: datetime) -> str:
    """Of a UTC time."""
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def csv_pieces(table: Table, rows: Iterable[Sequence[Any]], raw: bool) -> Iterator[bytes]:
    """Unless `raw`, with the byte-order mark that Excel needs to read UTF-8, and no formulas."""
    header = ",".join(column.name for column in table.columns) + "\r\n"
    yield header.encode("utf-8" if raw else "utf-8-sig")
    writers = [_cell_writer(column, raw) for column in table.columns]
    remaining = iter(rows)
    while batch := list(islice(remaining, ROWS_AT_ONCE)):
        columns = [
            [None if cell is None else write(cell) for cell in cells] if write else cells
            for write, cells in zip(writers, zip(*batch, strict=True), strict=True)
        ]
        text = io.StringIO()
        csv.writer(text).writerows(zip(*columns, strict=True))
        yield text.getvalue().encode()


def _cell_writer(column: Column, raw: bool) -> Callable[[Any], str] | None:
    if column.type == "boolean":
        return lambda value: "true" if value else "false"
    if column.type == "datetime":
        return timestamp
    if column.type != "string" or raw:
        return None
    return _as_number_or_text if column.holds_numbers else as_text
