"""Column definitions. The CSV files, the codebook and the data package are all made from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import SQLColumnExpression

from webapp.analysis.cohort import Query

# Frictionless Table Schema's names.
FieldType = Literal["string", "integer", "number", "boolean", "datetime"]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    type: FieldType
    description: str
    source: SQLColumnExpression[Any] | None = None  # None in tables that are computed
    values: Mapping[str, str] = field(default_factory=dict)  # each allowed value's meaning
    empty: str | None = None  # what an empty cell means; None if there is never one
    refers_to: str | None = None  # the table in which a column of this name is the key
    holds_numbers: bool = False  # among its text, so that -3 must stay a number


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    description: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    # Joins and orders a query that starts from the participants. None in computed tables.
    rows: Callable[[Query], Query] | None = None

    @property
    def file_name(self) -> str:
        return f"{self.name}.csv"
