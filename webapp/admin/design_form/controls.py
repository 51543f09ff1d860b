"""What the form is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Widget = Literal[
    "line",
    "number",
    "text",
    "lines",  # a list, one entry a line
    "list",  # a list, with commas
    "files",  # NAME = PATH, one a line
    "tick",
    "menu",
    "ticks",
    "pair",  # two menus, whose order matters
    "rows",  # a list of parts, each with controls of its own
]
# Choices that depend on the game or on the rest of the form.
Source = Literal["offered", "executors", "conditions", "items", "outcomes", "texts"]

# The form's content as it was typed, by control name: text, a list of names, or a list of rows.
Typed = dict[str, Any]

# The menus that decide which other controls apply. design-form.css lists their values.
SWITCHES = ("kind", "when", "recruitment")


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    widget: Widget = "line"
    hint: str = ""
    menu: Mapping[str, str] = field(default_factory=dict)
    source: Source | None = None
    suggestions: str = ""  # the id of a datalist on the page
    optional: bool = False  # left empty, it is left out of the design
    or_none: str = ""  # the label of a tick that makes an optional control empty instead
    only: tuple[str, ...] = ()  # shown while a switch has one of these values
    clears: bool = False  # while it is not shown, the design would refuse its value
    needs: str = ""  # the attribute of GameSpec without which it is hidden
    more: bool = False  # under "More options"
    wide: bool = False
    height: int = 3

    # Of rows
    noun: str = ""
    parts: tuple["Control", ...] = ()
    additions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by button label
    stem: str = ""  # of a new row's id
    pasted: str = ""  # the label of a box whose lines become the `text` of new rows

    def is_cleared(self, row: Typed) -> bool:
        return self.clears and not any(row.get(switch) in self.only for switch in SWITCHES)


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    controls: tuple[Control, ...]
    about: str = ""
