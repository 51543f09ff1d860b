"""Boolean expressions over `Symbol_0` to `Symbol_8`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lark import Lark, LarkError, Token, Transformer

SYMBOLS = 9
MAX_CHARACTERS = 160
MAX_LENGTH = 12  # symbols and operators


@dataclass(frozen=True)
class Not:
    operand: "Expression"


@dataclass(frozen=True)
class Joined:
    either: bool  # "or", else "and"
    operands: frozenset["Expression"]


Expression: TypeAlias = int | Not | Joined  # an int is a symbol

_GRAMMAR = Lark(
    r"""
    ?start: any
    ?any: all ("|" all)*
    ?all: part ("&" part)*
    ?part: SYMBOL -> symbol | "~" part -> negation | "(" any ")"
    SYMBOL: /Symbol_[0-8](?![0-9])/i
    %ignore /\s+/
    """,
    parser="lalr",
)


class _Builder(Transformer[Token, Expression]):
    def symbol(self, children: list[str]) -> Expression:
        return int(children[0][-1])

    def negation(self, children: list[Expression]) -> Expression:
        return Not(children[0])

    def all(self, children: list[Expression]) -> Expression:
        return joined(False, children)

    def any(self, children: list[Expression]) -> Expression:
        return joined(True, children)


def joined(either: bool, operands: Sequence[Expression]) -> Expression:
    """Order and repeats make no difference, so such variants are tried only once."""
    distinct = frozenset(operands)
    return Joined(either, distinct) if len(distinct) > 1 else operands[0]


def parse(text: str) -> Expression | None:
    """None for a candidate that is malformed or oversized."""
    if len(text) > MAX_CHARACTERS:
        return None
    try:
        expression = _Builder().transform(_GRAMMAR.parse(text))
    except LarkError:
        return None
    return expression if length(expression) <= MAX_LENGTH else None


def length(expression: Expression) -> int:
    if isinstance(expression, int):
        return 1
    if isinstance(expression, Not):
        return 1 + length(expression.operand)
    return sum(map(length, expression.operands)) + len(expression.operands) - 1


def literals(expression: Expression, negated: bool = False) -> Iterator[tuple[int, bool]]:
    """Each symbol, and whether it stands under an odd number of negations."""
    if isinstance(expression, int):
        yield expression, negated
    elif isinstance(expression, Not):
        yield from literals(expression.operand, not negated)
    else:
        for operand in expression.operands:
            yield from literals(operand, negated)


def with_outer_negations(expression: Expression) -> Expression:
    """The same as people would say it: "not (red and ball)" for "not red or not ball"."""
    if not isinstance(expression, Joined):
        return expression
    if expression.either and all(negated for _, negated in literals(expression)):
        return Not(_opposite(expression))
    return joined(expression.either, [*map(with_outer_negations, expression.operands)])


def _opposite(expression: Expression) -> Expression:
    if isinstance(expression, Joined):
        return joined(not expression.either, [*map(_opposite, expression.operands)])
    return expression.operand if isinstance(expression, Not) else Not(expression)


def spell(expression: Expression, names: Sequence[str] = ()) -> str:
    """In the grammar's notation, or with `names` for the symbols, in words."""
    not_, and_, or_ = ("not ", " and ", " or ") if names else ("~", " & ", " | ")

    def inner(operand: Expression) -> str:
        text = spell(operand, names)
        return f"({text})" if isinstance(operand, Joined) else text

    if isinstance(expression, int):
        return names[expression] if names else f"Symbol_{expression}"
    if isinstance(expression, Not):
        return not_ + inner(expression.operand)
    parts = sorted(map(inner, expression.operands), key=lambda part: (part.startswith(not_), part))
    return (or_ if expression.either else and_).join(parts)
