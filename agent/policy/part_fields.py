"""The encoder's last layer: for one part, a choice for each field of its clause."""

from functools import reduce
from operator import getitem
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agent.language.meaning import GOLD_AMOUNTS, SECONDS, Place, Verb, When, Who
from agent.policy.parts import CLAUSE, MOBILE_TYPES
from game_server.minirts.rules import NOTHING, TYPE_COUNT
from game_server.minirts.state import Records

NUMBER_WIDTH = 40

_TYPES, _MOBILE = range(NOTHING, TYPE_COUNT), range(NOTHING, MOBILE_TYPES)
_NUMBERS = sorted({0, *SECONDS, *GOLD_AMOUNTS})
_CHOICES = {
    "verb": range(NOTHING, len(Verb)),  # NOTHING: the plan ended before this part
    "what": _TYPES,
    "who": range(len(Who)),
    "who_type": _MOBILE,
    "place": range(len(Place)),
    "total": range(2),
    "spared": _MOBILE,
    "anchor": _TYPES,
    "other_anchor": _TYPES,
    "start.kind": range(len(When)),
    "start.what": _TYPES,
    "until.kind": range(len(When)),
    "until.what": _TYPES,
}
_NUMBER_FIELDS = ("count", "spared_count", "start.amount", "until.amount")
FIELDS = {**_CHOICES, **dict.fromkeys(_NUMBER_FIELDS, _NUMBERS)}  # the values of each, ascending


class PartFields(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.choices = nn.Linear(width, sum(map(len, _CHOICES.values())))
        self.numbers = nn.Linear(width, len(_NUMBER_FIELDS) * NUMBER_WIDTH)
        self.number = nn.Linear(NUMBER_WIDTH, len(_NUMBERS))  # shared, as most numbers are rare

    def forward(self, parts: Tensor) -> list[Tensor]:
        """For each of FIELDS, (..., its values) log probabilities."""
        choices = self.choices(parts).split([len(values) for values in _CHOICES.values()], -1)
        numbers = self.number(self.numbers(parts).unflatten(-1, (-1, NUMBER_WIDTH)))
        return [*(field.log_softmax(-1) for field in choices), *numbers.log_softmax(-1).unbind(-2)]


def to_labels(clauses: Records) -> NDArray[np.int64]:
    """(..., FIELDS): the index of each field's value."""
    columns = [np.searchsorted(values, _field(clauses, name)) for name, values in FIELDS.items()]
    return np.stack(columns, -1)


def likeliest(fields: list[Tensor]) -> tuple[Records, NDArray[np.float32]]:
    """The clauses with the likeliest value of each field, and the probability of each clause."""
    best = [field.max(-1) for field in fields]
    clauses = np.zeros(best[0].indices.shape, CLAUSE)
    for (name, values), choice in zip(FIELDS.items(), best, strict=True):
        _field(clauses, name)[...] = np.array(values)[choice.indices.cpu().numpy()]
    return clauses, torch.stack([choice.values for choice in best]).sum(0).exp().cpu().numpy()


def _field(clauses: Records, name: str) -> Any:  # noqa: ANN401
    return reduce(getitem, name.split("."), clauses)
