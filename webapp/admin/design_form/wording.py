"""Mistakes and differences, named as the form names its controls."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webapp.admin.design_form.controls import Control, Typed
from webapp.admin.design_form.layout import CONTROLS
from webapp.admin.design_form.typed import from_design
from webapp.core.refusal import Refusal
from webapp.study.design import Design

_LINK_NAME = Control("slug", "Link name")


class Fault(NamedTuple):
    field: str  # a control's path, or nothing
    sentence: str


class _Place(NamedTuple):
    path: str
    label: str
    control: Control
    row: Typed


def explain(refusal: Refusal, typed: Typed) -> Fault:
    """A refusal names a field as the study file does."""
    path, _, cause = str(refusal).partition(": ")
    cause = re.sub("a valid number.*", "a number, such as 0.5", cause)
    places = list(_places((_LINK_NAME, *CONTROLS), typed))
    around = [place for place in places if f"{path}.".startswith(f"{place.path}.")]
    if not around:
        return Fault("", str(refusal))
    place = around[-1]
    if place.control.is_cleared(place.row):  # a grid's right answers belong to its items
        place = next((p for p in places if p.row is place.row and p.control.pasted), place)
    return Fault(place.path, f"{place.label}: {cause}")


def differences(saved: Design, shown: Design) -> dict[str, str]:
    """The saved value of each field that the form shows otherwise, by its label."""
    ours, theirs = (dict(in_words(design).values()) for design in (saved, shown))
    return {label: words for label, words in ours.items() if words != theirs.get(label)}


def in_words(design: Design) -> dict[str, tuple[str, str]]:
    """The label of each control and its value as text to read, by its path."""
    typed = from_design(design) | {"executors": list(design.executors)}
    return {
        place.path: (place.label, _words(place.control, place.row[place.control.name]))
        for place in _places(CONTROLS, typed)
    }


def _places(
    controls: Sequence[Control], row: Typed, path: str = "", label: str = ""
) -> Iterator[_Place]:
    for control in controls:
        own = path + control.name
        yield _Place(own, label + control.label, control, row)
        for number, part in enumerate(row.get(control.name, ()) if control.parts else (), 1):
            within = f"{label}{control.noun} {number}, "
            yield from _places(control.parts, part, f"{own}.{number}.", within)


def _words(control: Control, value: str | list[str] | None) -> str:
    if value is None:
        return control.or_none
    if isinstance(value, list):
        return str(len(value)) if control.parts else ", ".join(value) or "None"
    if control.widget == "tick":
        return value.capitalize()
    return control.menu.get(value, value) or "None"
