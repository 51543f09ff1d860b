"""A plan as arrays: a row of fields for each part, and the vector by which the policy gets it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.language.meaning import Clause, Condition, Meaning, Place, Verb, When, Who
from game_server.minirts.rules import MAX_PARTS, MOBILE_TYPES, NOTHING, TYPE_COUNT, UnitType
from game_server.minirts.state import Record, Records, record

Vectors = NDArray[np.float32]  # (commands, MAX_PARTS, PART_WIDTH); zero where there is no part

# The fields of `Clause`, with NOTHING for None. A missing part has NOTHING as its verb.
CONDITION = record(kind="i1", what="i1", amount="i2")
CLAUSE = record(
    **dict.fromkeys(("verb", "what", "count", "who", "who_type", "place", "total"), "i1"),
    **dict.fromkeys(("spared", "spared_count", "anchor", "other_anchor"), "i1"),
    start=CONDITION,
    until=CONDITION,
)

COUNT_SCALE, SECONDS_SCALE, GOLD_SCALE = 8, 64, 512  # powers of two, so that no amount is rounded

# A part's vector by name. A choice is one-hot, or all zero for None; numbers are scaled.
_CONDITION_VECTOR = record(
    kind=("f4", len(When)), what=("f4", TYPE_COUNT), count="f4", seconds="f4", gold="f4"
)
PART = record(
    what=("f4", TYPE_COUNT),
    who=("f4", len(Who)),
    who_type=("f4", MOBILE_TYPES),
    spared=("f4", MOBILE_TYPES),
    place=("f4", len(Place)),
    anchors=("f4", TYPE_COUNT),
    start=_CONDITION_VECTOR,
    until=_CONDITION_VECTOR,
    count="f4",
    total="f4",
    spared_count="f4",
    unused=("f4", 9),
    # A format-1 encoder fills the 128 numbers above with its own code, and so names no verb.
    verb=("f4", len(Verb)),
)
PART_WIDTH = PART.itemsize // 4


def to_clauses(meanings: Sequence[Meaning]) -> Records:
    """(meanings, MAX_PARTS) of CLAUSE."""
    clauses = bytearray().join(map(_packed, meanings))
    return np.frombuffer(clauses, CLAUSE).reshape(len(meanings), MAX_PARTS)


@lru_cache(maxsize=1 << 12)
def _packed(meaning: Meaning) -> bytes:
    clauses = np.zeros(MAX_PARTS, CLAUSE)
    clauses["verb"] = NOTHING
    for index, clause in enumerate(meaning):
        clauses[index] = _fields(clause)
    return clauses.tobytes()


def _fields(value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, Clause | Condition):
        return tuple(map(_fields, vars(value).values()))
    return NOTHING if value is None else value


def to_meaning(clauses: Records) -> Meaning:
    """From one row of `to_clauses`."""
    return tuple(_clause(clause) for clause in clauses if clause["verb"] != NOTHING)


def _clause(row: Record) -> Clause:
    start, until = (
        Condition(When(row[end]["kind"]), _type(row[end]["what"]), int(row[end]["amount"]))
        for end in ("start", "until")
    )
    return Clause(
        Verb(row["verb"]),
        _type(row["what"]),
        int(row["count"]),
        Who(row["who"]),
        _type(row["who_type"]),
        Place(row["place"]),
        bool(row["total"]),
        _type(row["spared"]),
        int(row["spared_count"]),
        _type(row["anchor"]),
        _type(row["other_anchor"]),
        start,
        until,
    )


def _type(value: int) -> UnitType | None:
    return None if value == NOTHING else UnitType(value)


def to_vectors(clauses: Records) -> Vectors:
    """What the command encoder gives when it reads these clauses."""
    parts = np.zeros(clauses.shape, PART)
    for name in ("verb", "what", "who", "who_type", "spared", "place"):
        _mark(parts[name], clauses[name])
    _mark(parts["anchors"], clauses["anchor"])
    _mark(parts["anchors"], clauses["other_anchor"])
    parts["total"] = clauses["total"]
    for name in ("count", "spared_count"):
        parts[name] = clauses[name] / COUNT_SCALE
    for end in ("start", "until"):
        vector, kind, amount = parts[end], clauses[end]["kind"], clauses[end]["amount"]
        _mark(vector["kind"], kind)
        _mark(vector["what"], clauses[end]["what"])
        vector["count"] = (kind == When.HAVE) * amount / COUNT_SCALE
        vector["seconds"] = ((kind == When.TIME) | (kind == When.AFTER)) * amount / SECONDS_SCALE
        vector["gold"] = (kind == When.GOLD) * amount / GOLD_SCALE
    vectors = parts.view(np.float32).reshape(*clauses.shape, PART_WIDTH)
    vectors[clauses["verb"] == NOTHING] = 0
    return vectors


def _mark(flags: Any, values: Any) -> None:  # noqa: ANN401
    flags += values[..., None] == np.arange(flags.shape[-1])


def by_name(vectors: Vectors) -> Records:
    """The same memory, with a PART in place of each vector."""
    return np.ascontiguousarray(vectors).view(PART)[..., 0]
