"""Reads the files in wording/ and expands their rules. docs/language.md gives the syntax."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple, TypeAlias

from agent.language.numerals import numeral_tables

Slots: TypeAlias = Mapping[str, str]  # slot name -> the table that fills it
Draw: TypeAlias = Callable[[], float]  # uniform on [0, 1)
Source: TypeAlias = dict[str, dict[str, str]]  # table -> rule -> text


class Slot(NamedTuple):
    """A rule of whichever table the meaning puts in a slot."""

    name: str
    rule: str
    clause: int | None  # whose slots to use from here on; None keeps the current ones


# Alternatives, each repeated by its weight.
Choice: TypeAlias = list[tuple["str | Slot | Choice", ...]]

_TOKEN = re.compile(r"<[^<>]*>|\d+\*|[][(){}|\n]|[^][(){}|\n<>\d]+|.")
_REFERENCE = re.compile(r"<(\$?)(\w*)\.(\w+)(?:@([12]))?>")
_BRACKETS = {"(": (")", 0), "[": ("]", 1), "{": ("}", 5)}  # closer, odds of being left out


class Wording:
    """Tables of rules, compiled once."""

    def __init__(self, source: Source) -> None:
        texts = {table: _with_inherited(source, table) for table in source}
        self._tables: dict[str, dict[str, Choice]] = {
            table: {rule: [] for rule in rules} for table, rules in texts.items()
        }
        for table, rules in texts.items():
            for rule, text in rules.items():
                try:
                    tokens = iter(_TOKEN.findall(text.strip()))
                    self._tables[table][rule] += self._parse(tokens, table, closer=None)
                except ValueError as error:
                    raise ValueError(f"{table}.{rule}: {error}") from None

    def expand(self, table: str, rule: str, draw: Draw, clauses: Sequence[Slots] = ({},)) -> str:
        """One text of a rule. A draw of 0 takes each first alternative and no optional part."""
        tables = self._tables
        out: list[str] = []

        def emit(choice: Choice, slots: Slots) -> None:
            for part in choice[int(draw() * len(choice))]:
                if isinstance(part, str):
                    out.append(part)
                elif isinstance(part, list):
                    emit(part, slots)
                else:
                    name, wanted, clause = part
                    inner = slots if clause is None else clauses[clause]
                    emit(tables[inner[name]][wanted], inner)

        emit(tables[table][rule], clauses[0])
        return " ".join("".join(out).split())

    def _parse(self, tokens: Iterator[str], table: str, closer: str | None) -> Choice:
        choice: Choice = []
        parts: list[str | Slot | Choice] = []
        weight = 1
        while True:
            token = next(tokens, None)
            if token is None or token in ("|", "\n", closer):
                if token is None and closer is not None:
                    raise ValueError(f"missing {closer}")
                choice += [_trimmed(parts)] * weight
                parts, weight = [], 1
                if token == closer:
                    return choice
            elif token in _BRACKETS:
                inner_closer, odds = _BRACKETS[token]
                inner = self._parse(tokens, table, inner_closer)
                parts.append([()] * (odds * len(inner)) + inner)
            elif reference := _REFERENCE.fullmatch(token):
                parts.append(self._resolve(reference, table))
            elif token in ")]}" or token.startswith("<"):
                raise ValueError(f"stray {token}")
            elif token.endswith("*"):
                weight = int(token[:-1])
            else:
                parts.append(token)

    def _resolve(self, reference: re.Match[str], table: str) -> Slot | Choice:
        is_slot, name, rule, clause = reference.groups()
        if is_slot:
            return Slot(name, rule, int(clause) - 1 if clause else None)
        try:
            return self._tables[name or table][rule]
        except KeyError:
            raise ValueError(f"unknown rule {reference[0]}") from None


def _trimmed(parts: list[str | Slot | Choice]) -> tuple[str | Slot | Choice, ...]:
    """Drop the spaces around an alternative, so that rules can also spell parts of a word."""
    while parts and isinstance(parts[0], str) and not parts[0].strip():
        del parts[0]
    if parts and isinstance(parts[0], str):
        parts[0] = parts[0].lstrip()
    if parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip()
    return tuple(part for part in parts if part != "")


def _with_inherited(source: Source, table: str) -> dict[str, str]:
    rules = dict(source[table])
    parent = rules.pop("like", None)
    return rules if parent is None else _with_inherited(source, parent) | rules


def read_source(names: Iterable[str]) -> Source:
    """The tables of the named files in wording/."""
    source: Source = {}
    for name in names:
        path = files(__package__) / "wording" / f"{name}.toml"
        source |= tomllib.loads(path.read_text(encoding="utf-8"))
    return source


COMMAND_FILES = ("units", "places", "making", "troops", "fighting", "errands", "steering")
PLAN_FILES = ("conditions", "plans")
TALK_FILES = ("sentences", "chat", "unknown", "foreign")


@cache
def wording() -> Wording:
    """The shipped wording."""
    return Wording(read_source(COMMAND_FILES + PLAN_FILES + TALK_FILES) | numeral_tables())
