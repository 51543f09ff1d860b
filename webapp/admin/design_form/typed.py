"""The form's content as typed: made from a saved design, or read from what a browser sent."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, takewhile
from typing import Any

from werkzeug.datastructures import MultiDict

from webapp.admin.design_form.controls import Control, Typed
from webapp.admin.design_form.layout import CONTROLS
from webapp.study.design import Design

# A row can be moved, so it carries its fields that have no control, as JSON under this key.
CARRIED = "carried"


def from_design(design: Design) -> Typed:
    shipped = [name for name in design.executors if name not in design.checkpoints]
    return _from_fields(CONTROLS, design.model_dump(mode="json")) | {"executors": shipped}


def row_from_fields(rows: Control, fields: Mapping[str, Any]) -> Typed:
    shown = {part.name for part in rows.parts}
    carried = {name: value for name, value in fields.items() if name not in shown}
    return _from_fields(rows.parts, fields) | {CARRIED: json.dumps(carried)}


def from_form(form: MultiDict[str, str]) -> Typed:
    """Holds only the controls that were sent. Each sends something, even when it is empty."""
    typed = _read(CONTROLS, form, "")
    name_new_rows(typed)
    return typed


def all_rows(
    typed: Typed, controls: Sequence[Control] = CONTROLS
) -> Iterator[tuple[Control, Typed, Typed]]:
    """Every row at any depth, between the control of its list and the part that holds it."""
    for control in controls:
        for row in typed.get(control.name, ()) if control.widget == "rows" else ():
            yield control, row, typed
            yield from all_rows(row, control.parts)


def name_new_rows(typed: Typed) -> None:
    """Give an id to each row that has none. A grid's items are named after the grid."""
    taken = {row.get("id", "").strip().lower() for _, row, _ in all_rows(typed)}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for control, row, owner in all_rows(typed):
        words = re.findall("[a-z0-9_-]+", owner.get("id", "").lower()[:36])
        stem = control.stem or "_".join([*words, ""])
        if row.get("id") == "":
            names = (f"{stem}{number}" for number in numbers[stem])
            row["id"] = next(name for name in names if name not in taken)
            taken.add(row["id"])
        else:
            next(numbers[stem])  # so that the second condition is group2, whatever the first is


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def named_files(text: str) -> list[tuple[str, str]]:
    parts = (line.partition("=") for line in lines(text))
    return [(name.strip().lower(), path.strip()) for name, _, path in parts]


def _from_fields(controls: Sequence[Control], fields: Mapping[str, Any]) -> Typed:
    typed = {}
    for control in controls:
        group, _, name = control.name.rpartition(".")
        typed[control.name] = _as_typed(control, (fields[group] if group else fields).get(name))
    return typed


def _as_typed(control: Control, value: Any) -> object:  # noqa: ANN401
    """None stands for a ticked `or_none`."""
    if control.or_none and value is not None and not value:
        return None
    match control.widget:
        case "rows":
            return [row_from_fields(control, row) for row in value or ()]
        case "ticks" | "pair":
            return list(value or ())
        case "lines" | "list":
            return ("\n" if control.widget == "lines" else ", ").join(value or ())
        case "files":
            return "\n".join(f"{name} = {path}" for name, path in sorted(value.items()))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _read(controls: Sequence[Control], form: MultiDict[str, str], prefix: str) -> Typed:
    typed: Typed = {}
    for control in controls:
        path = prefix + control.name
        if not (sent := form.getlist(path)):
            continue
        if control.widget == "rows":
            typed[control.name] = _read_rows(control, form, path)
        elif control.widget in ("ticks", "pair"):
            typed[control.name] = [name for name in sent if name]
        elif control.or_none and f"{path}.none" in form and not sent[-1].strip():
            typed[control.name] = None
        else:
            typed[control.name] = sent[-1]  # a tick comes after the hidden field that says no
    return typed


def _read_rows(control: Control, form: MultiDict[str, str], path: str) -> list[Typed]:
    paths = takewhile(form.__contains__, (f"{path}.{number}" for number in count(1)))
    rows = [_read(control.parts, form, f"{each}.") | {CARRIED: form[each]} for each in paths]
    pasted = lines(form[path]) if control.pasted else []
    return rows + [row_from_fields(control, {"text": line}) for line in pasted]
