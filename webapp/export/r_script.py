"""analysis.R: `analysis.R.in`, filled in with the tables' types and the design's planned tests.

Every name that is filled in is ours, or holds only letters, digits, hyphens and underscores.
"""

import json
from collections.abc import Iterable, Sequence
from importlib.resources import files

from webapp.analysis.cohort import WARNINGS
from webapp.analysis.findings import MIN_PARTICIPANTS, PERMUTATIONS
from webapp.analysis.significance import LARGEST_PERMUTED_FRIEDMAN
from webapp.export.schema import Table
from webapp.study.analysis_plan import Hypothesis, planned_tests
from webapp.study.design import Design

_PLACEHOLDER = "# The study's own settings go here.\n"


def r_script(design: Design, tables: Iterable[Table]) -> str:
    groups = design.groups.items()
    settings = {
        "column_types": _list(f"{table.name} = {_types(table)}" for table in tables),
        "conditions": _list(
            f"list(id = {_text(name)}, executors = {_vector(group.executors)})"
            for name, group in groups
        ),
        "planned_tests": _list(map(_hypothesis, planned_tests(design))),
        "stamps": _list(f"{kind} = {_text(warning)}" for kind, warning in WARNINGS.items()),
        "fewest_participants": MIN_PARTICIPANTS,
        "permutations": PERMUTATIONS,
        "largest_permuted": LARGEST_PERMUTED_FRIEDMAN,
    }
    template = files("webapp.export").joinpath("analysis.R.in").read_text(encoding="utf-8")
    assignments = "".join(f"{name} <- {value}\n" for name, value in settings.items())
    return template.replace(_PLACEHOLDER, assignments)


def _text(value: str | None) -> str:
    return "NA" if value is None else json.dumps(value)


def _vector(values: Sequence[str | None]) -> str:
    return f"c({', '.join(map(_text, values))})"


def _list(items: Iterable[str]) -> str:
    return "list(\n  " + ",\n  ".join(items) + "\n)"


def _types(table: Table) -> str:
    types = (f'{each.name} = "{"factor" if each.values else each.type}"' for each in table.columns)
    return "c(\n    " + ",\n    ".join(types) + "\n  )"


def _hypothesis(test: Hypothesis) -> str:
    return (
        f"list(measure = {_text(test.outcome.key)}, compares = {_text(test.kind)},\n"
        f"       executors = {_vector(test.executors)}, conditions = {_vector(test.conditions)},\n"
        f"       margin = {test.margin or 'NA'}, overall = {str(test.overall).upper()}, "
        f"by_executor = {str(test.outcome.by_executor).upper()})"
    )
