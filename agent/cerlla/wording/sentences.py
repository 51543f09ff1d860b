"""Sentences for a meaning, from the phrases in `phrases.toml`."""

import random
import re
import tomllib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from game_server.babyai.rooms import Flags
from game_server.babyai.tasks import KINDS

_PLURALS = {"key": "keys", "ball": "balls", "box": "boxes"}
_PIECE = re.compile(r"(\{\w+\}|[(|)])")

Slot = Callable[[], str]


class Group(NamedTuple):
    """Objects with one of these colours and one of these types. Naming none allows all."""

    colours: tuple[str, ...] = ()
    types: tuple[str, ...] = ()

    @property
    def kinds(self) -> Flags:
        return np.array([c in (self.colours or [c]) and t in (self.types or [t]) for c, t in KINDS])

    @property
    def rule(self) -> str:
        return "both" if self.colours and self.types else "colours" if self.colours else "types"


class Option(NamedTuple):
    group: Group
    excluded: tuple[Group, ...] = ()


Meaning = tuple[Option, ...]  # an object of any option will do


def wanted(meaning: Meaning) -> Flags:
    met = [np.all([o.group.kinds, *(~g.kinds for g in o.excluded)], axis=0) for o in meaning]
    return np.asarray(np.any(met, axis=0))


@cache
def phrases() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))


class Writer:
    """`other_words` stand in for the things, qualities and actions that no phrase lists."""

    def __init__(self, seed: int, other_words: Sequence[str]) -> None:
        self._rng = random.Random(seed)
        self._other_words = other_words

    def instruction(self, meaning: Meaning) -> str:
        if len(meaning) > 1:
            return self._dress(self._alternatives(meaning))
        ((group, excluded),) = meaning
        if excluded:
            return self._dress(self._with_exceptions(group, excluded))
        return self._dress(self._request(self._group(group, alone=True)))

    def impossible(self) -> str:
        """An instruction with square brackets round the words that the game lacks."""
        if self._chance(0.25):
            return self._dress(self._say("{lacking_request}"))
        thing = "{lacking_thing}"
        if self._chance(0.25):
            thing = (
                "({plain} {or} {lacking_thing}|{lacking_thing} {or} {plain}"
                "|({anything}|{a} {plain_type}) ({except}|{that_is_not}) {lacking_thing}"
                "|{a} ({plain_colour} or [{other_colour}]|[{other_colour}] or {plain_colour})"
                " {plain_type})"
            )
        return self._dress(self._request(self._say(thing)))

    def _with_exceptions(self, group: Group, excluded: Sequence[Group]) -> str:
        slots = self._exclusion_slots(excluded)
        many = "_many" if "X2" in slots and self._chance(0.35) else ""
        if group == Group():
            if self._chance(0.4):
                rest = "{else_is_fine}" if self._chance(0.2) else ""
                return self._say(f"{{only_excluded{many}}} {rest}", **slots)
            head = self._say("{anything}")
        else:
            head = self._group(group, alone=self._chance(0.4))
        if self._chance(0.12):
            return self._say("{excluded_first}", P=lambda: head, **slots)
        if self._chance(0.04) and bool(group.colours) != bool(group.types):
            rule = "{among}" if group.colours else "{among_types}"
            return self._say(rule, **self._group_slots(group), **slots)
        if self._chance(0.12) and (prefixed := self._with_non(group, excluded)):
            return self._request(prefixed)
        binding = self._rng.choice(["tight", "loose", "loose"])
        exception = self._say(f"{{{binding}{many}}}", **slots)
        if binding == "loose" and self._chance(0.5):
            return f"{self._request(head)} {exception}"
        return self._request(f"{head} {exception}")

    def _with_non(self, group: Group, excluded: Sequence[Group]) -> str | None:
        """ "A non-red ball", where the meaning allows it."""
        if (group.colours and group.types) or any(g.colours and g.types for g in excluded):
            return None
        names = [name for each in excluded for name in (*each.colours, *each.types)]
        nons = self._rng.choice([" ", " , ", " and "]).join(f"non {{{name}}}" for name in names)
        head = "{a} {C} NONS ({thing}|)" if group.colours else "({a}|{something}) NONS ({thing}|)"
        head = "({a}|) NONS {T}" if group.types else head
        return self._say(head.replace("NONS", nons), **self._group_slots(group))

    def _alternatives(self, meaning: Meaning) -> str:
        first, *others = meaning
        if first.group == Group() and not others[0].excluded and self._chance(0.25):
            allowed = self._group(others[0].group, alone=True)
            return self._say("{unless}", P=lambda: allowed, **self._exclusion_slots(first.excluded))
        options = self._rng.sample(meaning, len(meaning))
        *front, last = map(self._option, options)
        joint = self._rng.choice([" , ", " or ", " , or "])
        slots = {"A": lambda: joint.join(front), "B": lambda: last}
        if self._chance(0.08):
            return self._say("{union_sentence}", **slots)
        return self._request(self._say("{union}", **slots))

    def _option(self, option: Option) -> str:
        group, excluded = option
        if not excluded:
            return self._group(group, alone=False)
        if self._chance(0.15) and (prefixed := self._with_non(group, excluded)):
            return prefixed
        slots = self._exclusion_slots(excluded)
        if group == Group():
            return self._say("({something} {tight}|{something} {tight}|not {X})", **slots)
        return f"{self._group(group, alone=False)} {self._say('{tight}', **slots)}"

    def _group(self, group: Group, alone: bool) -> str:
        if len(group.colours) * len(group.types) in (2, 3) and self._chance(0.2):
            return self._say("{either} ") + self._one_by_one(group, "or")
        if len(group.colours) > 1 and not group.types and self._chance(0.15):
            return self._list([self._group(Group((c,)), False) for c in group.colours], "or")
        suffix = "_alone" if alone and self._chance(0.25) else ""
        return self._say(f"{{{group.rule}{suffix}}}", **self._group_slots(group))

    def _one_by_one(self, group: Group, conjunction: str) -> str:
        """ "The red key or the blue key", or "the red key or the blue one"."""
        kinds = [(colour, type_) for colour in group.colours for type_ in group.types]
        self._rng.shuffle(kinds)
        short = len(group.types) == 1 and self._chance(0.5)
        items = [
            f"(the|a|{{a}}) {{{colour}}} " + ("one" if short and at else f"{{{type_}}}")
            for at, (colour, type_) in enumerate(kinds)
        ]
        return self._say(self._list(items, conjunction))

    def _group_slots(self, group: Group) -> dict[str, Slot]:
        def listing(names: Sequence[str], conjunction: str, article: str = "") -> Slot:
            items = [f"{article} {{{name}}}" for name in names]
            return lambda: self._say(self._list(self._rng.sample(items, len(items)), conjunction))

        plurals = [_PLURALS[each] for each in group.types]
        return {
            "C": listing(group.colours, "or"),
            "Cand": listing(group.colours, "and"),
            "T": listing(group.types, "or"),
            "aT": listing(group.types, "or", "(a|{a})"),
            "Ts": listing(plurals, "or"),
            "Tsand": listing(plurals, "and"),
        }

    def _exclusion_slots(self, excluded: Sequence[Group]) -> dict[str, Slot]:
        items: list[str] = []
        for group in self._rng.sample(excluded, len(excluded)):
            slots = self._group_slots(group)
            if self._chance(0.3):
                slots["C"] = slots["Cand"]
            if group.rule == "both" and len(group.colours) > 1 and self._chance(0.25):
                items.append(self._one_by_one(group, self._rng.choice(["or", "and"])))
            elif group.rule == "both" or self._chance(0.2):
                items.append(self._say(f"{{no_{group.rule}}}", **slots))
            else:
                singles = [Group((c,)) for c in group.colours]
                singles += [Group((), (t,)) for t in group.types]
                self._rng.shuffle(singles)
                rule = f"{{no_{group.rule}}}"
                if group.colours and self._chance(0.5):
                    rule = "{C}"
                items += [self._say(rule, **self._group_slots(each)) for each in singles]
        slots = {"X": lambda: self._list(items, self._rng.choice(["or", "or", "and"]))}
        if len(items) > 1:
            again = self._rng.choice([" , not ", " and not ", " , no ", " or "])
            slots["Xnor"] = lambda: self._list(items, "nor")
            slots["X1"], slots["X2"] = lambda: again.join(items[:-1]), lambda: items[-1]
        return slots

    def _list(self, items: Sequence[str], conjunction: str) -> str:
        *front, last = items
        if not front:
            return last
        if conjunction == "or" and self._chance(0.04):
            return " / ".join(items)
        joint = self._rng.choice([" , ", " , ", f" {conjunction} "])
        comma = " ," if self._chance(0.3 if len(front) > 1 else 0.03) else ""
        return f"{joint.join(front)}{comma} {conjunction} {last}"

    def _request(self, what: str) -> str:
        return self._say("{request}", P=lambda: what)

    def _dress(self, sentence: str) -> str:
        """Add small talk, and lose punctuation as people do."""
        if self._chance(0.2):
            sentence = f"{self._say('{opening}')} {sentence}"
        if self._chance(0.25):
            sentence = f"{sentence} {self._say('{closing}')}"
        if self._chance(0.15):
            sentence = re.sub("[,.]", "", sentence)
        return " ".join(sentence.replace("<", "(").replace(">", ")").split())

    def _say(self, template: str, **slots: Slot) -> str:
        return "".join(self._choose(_parse(template), slots))

    def _choose(self, choices: "_Choices", slots: dict[str, Slot]) -> list[str]:
        said = []
        for piece in self._rng.choice(choices):
            if isinstance(piece, list):
                said += self._choose(piece, slots)
            elif not piece.startswith("{"):
                said.append(piece)
            elif (name := piece[1:-1]) in slots:
                said.append(slots[name]())
            elif name == "WORD":
                said.append(self._rng.choice(self._other_words))
            else:
                said += self._choose(_parse(self._rng.choice(phrases()[name])), slots)
        return said

    def _chance(self, chance: float) -> bool:
        return self._rng.random() < chance


_Choices = list[list["str | _Choices"]]  # alternatives, each a sequence of pieces


@cache
def _parse(template: str) -> _Choices:
    open_groups: list[_Choices] = [[[]]]
    for piece in filter(None, _PIECE.split(template)):
        if piece == "(":
            open_groups.append([[]])
        elif piece == "|":
            open_groups[-1].append([])
        elif piece == ")":
            closed = open_groups.pop()
            open_groups[-1][-1].append(closed)
        else:
            open_groups[-1][-1].append(piece)
    (whole,) = open_groups
    return whole
