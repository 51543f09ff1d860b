"""The buttons that add, move and remove rows. They change the form, and save nothing."""

import re

from webapp.admin.design_form.controls import Control, Typed
from webapp.admin.design_form.layout import CONTROLS
from webapp.admin.design_form.typed import name_new_rows, row_from_fields
from webapp.core.refusal import Refusal

_EDIT = re.compile(r"(add|up|down|remove|show) ((?:[a-z_]+\.\d{1,4}\.)*[a-z_]+) (\d{1,4})")


def apply(typed: Typed, edit: str) -> str:
    """Returns the path of the control to focus.

    `edit` is a verb, a list's path, and the number of a row or of an addition: `up pages 2`.
    """
    try:
        (verb, path, digits), *_ = _EDIT.findall(edit)
        control, rows = _find(typed, path)
        place = int(digits) - 1
        if verb == "add":
            rows.append(row_from_fields(control, list(control.additions.values())[place]))
            name_new_rows(typed)
            place = len(rows) - 1
        elif verb in ("up", "down"):
            row = rows.pop(place)
            place = max(0, place - 1) if verb == "up" else place + 1
            rows.insert(place, row)
        else:
            if verb == "remove":
                del rows[place]
            return str(path)
    except (LookupError, ValueError) as error:
        raise Refusal("The form has no such row. Reload the page.") from error
    return f"{path}.{place + 1}.{control.parts[0].name}"


def _find(typed: Typed, path: str) -> tuple[Control, list[Typed]]:
    controls, steps = CONTROLS, path.split(".")
    while True:
        control = {each.name: each for each in controls if each.widget == "rows"}[steps.pop(0)]
        if not steps:
            return control, typed[control.name]
        controls, typed = control.parts, typed[control.name][int(steps.pop(0)) - 1]
