"""A page's form as a bot reads it, and how it fills one in at random."""

import random
from dataclasses import dataclass, field
from decimal import Decimal

from webapp.study.answering import DECLINED


@dataclass
class Form:
    action: str
    fields: dict[str, list[str]] = field(default_factory=dict)  # sent as they stand
    choices: dict[str, list[str]] = field(default_factory=dict)  # radio buttons, by name
    boxes: dict[str, list[str]] = field(default_factory=dict)  # tick boxes that may stay empty
    ticked: dict[str, list[str]] = field(default_factory=dict)
    numbers: dict[str, dict[str, str]] = field(default_factory=dict)  # each field's attributes

    def add_input(self, attributes: dict[str, str]) -> None:
        name, kind, value = attributes["name"], attributes.get("type"), attributes.get("value")
        if value == DECLINED or "data-wrong" in attributes:
            return
        if kind == "number":
            self.numbers[name] = attributes
        elif kind == "radio" or (kind == "checkbox" and "required" not in attributes):
            offered = self.choices if kind == "radio" else self.boxes
            offered.setdefault(name, []).append(value or "")
            if "checked" in attributes:
                self.ticked.setdefault(name, []).append(value or "")
        else:
            blank = "bot" if {"required", "aria-required"} & attributes.keys() else ""
            self.fields.setdefault(name, []).append(blank if value is None else value)

    def filled(self, lot: random.Random) -> dict[str, list[str]]:
        """What is ticked already stays so."""
        sent = {name: [lot.choice(values)] for name, values in self.choices.items()}
        for name, values in self.boxes.items():
            sent[name] = lot.sample(values, lot.randint(1, len(values)))
        for name, attributes in self.numbers.items():
            sent[name] = [attributes.get("value") or _number(attributes, lot)]
        return self.fields | sent | self.ticked


def _number(attributes: dict[str, str], lot: random.Random) -> str:
    step = Decimal(attributes.get("step", "1"))
    high = Decimal(attributes["max"]) if "max" in attributes else None
    if "min" in attributes:
        low = Decimal(attributes["min"])
    else:
        low = step * (min(0, int((high or 0) / step)) - 10)
    steps = 10 if high is None else int((high - low) / step)
    return f"{low + step * lot.randint(0, steps):f}"
