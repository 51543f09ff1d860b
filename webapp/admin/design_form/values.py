"""The design that a form describes. Whatever the form did not send keeps its saved value."""

from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from webapp.admin.design_form.controls import Control, Typed
from webapp.admin.design_form.layout import CONTROLS
from webapp.admin.design_form.typed import CARRIED, from_design, lines, named_files
from webapp.core.refusal import Refusal
from webapp.study import defaults
from webapp.study.design import Design, checkpoints_by_name, parse_design

_CARRIED_FIELDS = TypeAdapter(dict[str, Any])


def design_from(typed: Typed, saved: Design) -> Design:
    fields = _overlay(CONTROLS, typed, saved.model_dump(mode="json"))
    ticked = (from_design(saved) | typed)["executors"]
    executors = list(dict.fromkeys([*ticked, *fields["checkpoints"]]))
    # The form lists one's own last, but the saved order numbers the Williams square.
    same = set(executors) == set(saved.executors)
    fields["executors"] = list(saved.executors) if same else executors
    design = parse_design(fields)
    if design.language == saved.language:
        return design
    fields = design.model_dump(mode="json")
    usual = defaults.translate(fields, design.game, design.language, out_of=saved.language)
    return parse_design(fields | usual)


def _overlay(controls: Sequence[Control], typed: Typed, fields: dict[str, Any]) -> dict[str, Any]:
    for control in controls:
        if control.name not in typed or control.is_cleared(typed):
            continue
        group, _, name = control.name.rpartition(".")
        owner, given = fields[group] if group else fields, typed[control.name]
        value = _value(control, "" if given is None else given)
        if control.optional and not value and given is not None:
            owner.pop(name, None)
        else:
            owner[name] = value
    return fields


def _value(control: Control, given: Any) -> object:  # noqa: ANN401
    match control.widget:
        case "rows":
            return [_overlay(control.parts, row, _carried(row)) for row in given]
        case "ticks" | "pair":
            return given
        case "lines":
            return lines(given)
        case "list":
            return lines(given.replace(",", "\n").replace(";", "\n"))
        case "files":
            files = named_files(given)
            for name, path in files:
                if not path:
                    raise Refusal(f"{control.name}: write {name!r} as NAME = PATH")
            return checkpoints_by_name(files)
    return given.strip()


def _carried(row: Typed) -> dict[str, Any]:
    try:
        return _CARRIED_FIELDS.validate_json(row[CARRIED] or "{}")
    except ValidationError as error:
        raise Refusal("The form is damaged. Reload the page.") from error
