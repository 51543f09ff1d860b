"""The two descriptions of the CSV files: a codebook for people and a data package for programs."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from webapp.export import markdown
from webapp.export.csv_text import timestamp
from webapp.export.design_sections import design_sections
from webapp.export.schema import Column, Table
from webapp.study.design import Design

_READING = (
    "Files are UTF-8 and comma-separated. Times are UTC, in ISO 8601. An empty cell is the only "
    "missing value, so keep typed words such as NA with `keep_default_na=False, na_values=['']` "
    "in pandas or `na = ''` in R's readr. The results count the rows in which "
    "`participant_kind` is `human` and `excluded` is `false`."
)
_SPREADSHEET_SAFE = (
    "Each file starts with a byte-order mark, for Excel. Text that a spreadsheet could run as a "
    "formula (starting with =, +, -, @, a tab or a line break) has one apostrophe added in front. "
    "So has any such part that follows a semicolon, a tab or a line break. An answer that is "
    "only a negative number has none."
)
_RAW = "Text is exactly as typed, so a spreadsheet may run some of it as a formula."


class Digest(NamedTuple):
    size: int
    sha256: str


def codebook(design: Design, tables: Sequence[Table], raw: bool, briefings: str | None) -> str:
    blocks = [f"# Codebook: {markdown.plain(design.title)}", _READING]
    blocks.append(_RAW if raw else _SPREADSHEET_SAFE)
    for table in tables:
        key = " Key: " + ", ".join(f"`{name}`" for name in table.key) + "." if table.key else ""
        rows = [(f"`{column.name}`", column.type, _meaning(column)) for column in table.columns]
        blocks += [f"## {table.file_name}", table.description + key]
        blocks.append(markdown.table(("Column", "Type", "Meaning"), rows))
    if briefings:
        blocks += ["## Briefings", briefings]
    return markdown.document([*blocks, *design_sections(design)])


def data_package(
    slug: str, design: Design, taken_at: datetime, digests: Mapping[Table, Digest]
) -> str:
    package = {
        "profile": "tabular-data-package",
        "name": slug,
        "title": design.title,
        "created": timestamp(taken_at),
        "resources": [_resource(table, digest) for table, digest in digests.items()],
    }
    return json.dumps(package, indent=2) + "\n"


def _meaning(column: Column) -> str:
    sentences = [column.description]
    sentences += [f"`{value}`: {meaning}." for value, meaning in column.values.items()]
    if column.empty:
        sentences.append(f"Empty: {column.empty}.")
    if column.refers_to:
        sentences.append(f"See {column.refers_to}.csv.")
    return " ".join(sentences)


def _resource(table: Table, digest: Digest) -> dict[str, Any]:
    keys = {
        "primaryKey": table.key,
        "foreignKeys": [
            {
                "fields": [column.name],
                "reference": {"resource": column.refers_to, "fields": [column.name]},
            }
            for column in table.columns
            if column.refers_to
        ],
    }
    return {
        "profile": "tabular-data-resource",
        "name": table.name,
        "description": table.description,
        "path": table.file_name,
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        # Stated in full, or readers guess it from whatever participants typed.
        "dialect": {"delimiter": ",", "doubleQuote": True, "skipInitialSpace": False},
        "bytes": digest.size,
        "hash": f"sha256:{digest.sha256}",
        "schema": {
            "fields": [_field(column) for column in table.columns],
            **{name: value for name, value in keys.items() if value},
        },
    }


def _field(column: Column) -> dict[str, Any]:
    allowed = {"enum": list(column.values)} if column.values else {}
    return {
        "name": column.name,
        "type": column.type,
        "description": _meaning(column),
        # The default format of a datetime has no fractions of a second.
        **({"format": "%Y-%m-%dT%H:%M:%S.%f%z"} if column.type == "datetime" else {}),
        "constraints": {"required": column.empty is None, **allowed},
    }
