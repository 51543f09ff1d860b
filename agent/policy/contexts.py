"""A context: all that the policy is told when it decides for one part of a command.

All zero means no command. Keeping house is decided in a context of its own, `CHORES`.
"""

import numpy as np
from numpy.typing import NDArray

from agent.language.meaning import Verb, Who
from agent.policy.parts import PART, Vectors, by_name
from game_server.minirts.rules import CHORES, MAX_PARTS
from game_server.minirts.state import Records, record

CONTEXT = record(
    part=PART,
    index=("f4", CHORES + 1),  # one-hot
    verbs=("f4", len(Verb)),  # those of the whole plan, like the next
    whos=("f4", len(Who)),
    # For each part: 1 if it has a share of the units set aside, -1 if it only calls them off.
    grips=("f4", MAX_PARTS),
)
CONTEXT_WIDTH = CONTEXT.itemsize // 4

Contexts = NDArray[np.float32]  # (rows, CONTEXT_WIDTH)


def to_contexts(vectors: Vectors, plans: NDArray[np.int64], parts: NDArray[np.int64]) -> Contexts:
    """One row for each pair of an index into `vectors` and a part of that plan."""
    named, contexts = by_name(vectors), np.zeros((len(plans), CONTEXT_WIDTH), np.float32)
    verb, who, real = named["verb"], named["who"], parts != CHORES
    contexts[real, : vectors.shape[2]] = vectors[plans[real], parts[real]]
    fields = context_fields(contexts)
    fields["index"][np.arange(len(parts)), parts] = 1
    fields["verbs"], fields["whos"] = verb.max(1)[plans], who.max(1)[plans]
    shares = np.maximum(who[..., Who.COUNT] + who[..., Who.HALF], verb[..., Verb.SCOUT])
    fields["grips"] = (shares - verb[..., Verb.CANCEL])[plans]
    return contexts


def context_fields(contexts: Contexts) -> Records:
    """The same memory, as CONTEXT records."""
    return np.ascontiguousarray(contexts).view(CONTEXT)[:, 0]


def no_commands(count: int) -> Contexts:
    return np.zeros((count, CONTEXT_WIDTH), np.float32)


def are_commanded(contexts: Contexts) -> NDArray[np.bool_]:
    return np.asarray(contexts.any(1))


def hands_over(contexts: Contexts) -> NDArray[np.bool_]:
    return np.asarray(context_fields(contexts)["part"]["verb"][:, Verb.HAND_OVER] > 0)
