"""An expression written as one tag on each symbol that a sentence names, in the order named.

A tag says whether the symbol is negated, and how it is linked to the one before. Links 0 to 3 are
"or", "and", "or", "and", from the tightest to the loosest, so they stand for brackets too:
"green or purple box" has the links 0 and 1, and "red key or blue box" 1, 2 and 1.
"""

from collections.abc import Sequence
from functools import cache, reduce
from itertools import product
from operator import and_, or_

import numpy as np
from numpy.typing import NDArray

from agent.cerlla.expressions import Expression, Joined, Not, joined

LEVELS = 4
BACK = LEVELS  # a link past one symbol, as from "blue" to "red" in "the red key or the blue one"
TAGS = 2 * (LEVELS + 1)  # twice the link, plus one if negated
MAX_SEARCHED = 6  # symbols, so that a truth table fits in 64 bits


def assemble(symbols: Sequence[int], tags: Sequence[int]) -> Expression:
    """The first tag's link is ignored."""
    parts: list[Expression] = []
    links: list[int] = []
    for symbol, tag in zip(symbols, tags, strict=True):
        link, negated = divmod(tag, 2)
        literal = Not(symbol) if negated else symbol
        if link == BACK and len(parts) > 1:
            parts[-2] = joined(not negated, [parts[-2], literal])
        else:
            parts.append(literal)
            links.append(link % LEVELS)
    for level in range(LEVELS):
        runs, kept = [[parts[0]]], [links[0]]
        for part, link in zip(parts[1:], links[1:], strict=True):
            if link == level:
                runs[-1].append(part)
            else:
                runs.append([part])
                kept.append(link)
        parts, links = [_join_flat(level % 2 == 0, run) for run in runs], kept
    return parts[0]


def _join_flat(either: bool, parts: Sequence[Expression]) -> Expression:
    nested = (p.operands if isinstance(p, Joined) and p.either == either else [p] for p in parts)
    return joined(either, [operand for operands in nested for operand in operands])


def truth(expression: Expression, cases: Sequence[int]) -> int:
    """The cases that satisfy it, as bits. `cases[s]` has symbol s's. Mask the high bits."""
    if isinstance(expression, int):
        return cases[expression]
    if isinstance(expression, Not):
        return ~truth(expression.operand, cases)
    return reduce(
        or_ if expression.either else and_, (truth(e, cases) for e in expression.operands)
    )


def taggings(symbols: Sequence[int], goals: int, holds: NDArray[np.bool_]) -> NDArray[np.int64]:
    """(taggings, symbols): every tagging that is true of just `goals`, which are bits.

    `holds[symbol, goal]` says which goals each symbol is true of.
    """
    every, tables = _every_tagging(len(symbols))
    true = false = 0
    for goal, case in enumerate(((1 << np.arange(len(symbols))) @ holds[list(symbols)]).tolist()):
        if goals >> goal & 1:
            true |= 1 << case
        else:
            false |= 1 << case
    if true & false:
        return every[:0]
    return np.asarray(every[tables & np.uint64(true | false) == np.uint64(true)])


@cache
def _every_tagging(count: int) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
    """With each one's truth table: bit n is its value where the symbols are the bits of n."""
    choices = [range(2), range(2 * BACK), *[range(TAGS)] * count][:count]
    every, places = list(product(*choices)), range(count)
    cases = [sum(1 << n for n in range(2**count) if n >> place & 1) for place in places]
    tables = [truth(assemble(places, tags), cases) % 2**64 for tags in every]
    return np.array(every), np.array(tables, np.uint64)
