"""The encoder's last layer: for one part, a choice for each field of its clause."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agent.language.meaning import GOLD_AMOUNTS, SECONDS, Place, Verb, When, Who
from agent.policy.parts import CLAUSE
from game_server.minirts.rules import MOBILE_TYPES, NOTHING, TYPE_COUNT
from game_server.minirts.state import Records

NUMBER_WIDTH = 40
POINTED_WIDTH = 28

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
_TYPE_FIELDS = [name for name, values in _CHOICES.items() if values in (_TYPES, _MOBILE)]
POINTERS = len(_TYPE_FIELDS) + len(_NUMBER_FIELDS)  # each such field points at its own word
FIELDS = {**_CHOICES, **dict.fromkeys(_NUMBER_FIELDS, _NUMBERS)}  # the values of each, ascending


class PartFields(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.choices = nn.Linear(width, sum(map(len, _CHOICES.values())))
        self.numbers = nn.Linear(width, len(_NUMBER_FIELDS) * NUMBER_WIDTH)
        self.number = nn.Linear(NUMBER_WIDTH, len(_NUMBERS))  # shared, as most numbers are rare
        self.pointed_type = nn.Linear(POINTED_WIDTH, len(_TYPES), bias=False)
        self.pointed_number = nn.Linear(POINTED_WIDTH, NUMBER_WIDTH, bias=False)
        nn.init.zeros_(self.pointed_type.weight)
        nn.init.zeros_(self.pointed_number.weight)

    def forward(self, parts: Tensor, pointed: Tensor) -> list[Tensor]:
        """For each of FIELDS, (..., its values) log probabilities.

        `pointed` is (..., POINTERS, POINTED_WIDTH): the word at which each field points.
        """
        sizes = [len(values) for values in _CHOICES.values()]
        choices = dict(zip(_CHOICES, self.choices(parts).split(sizes, -1), strict=True))
        types = 2 * self.pointed_type(pointed[..., : len(_TYPE_FIELDS), :])
        for name, logits in zip(_TYPE_FIELDS, types.unbind(-2), strict=True):
            choices[name] = choices[name] + logits[..., : len(_CHOICES[name])]
        numbers = self.numbers(parts).unflatten(-1, (-1, NUMBER_WIDTH))
        numbers = numbers + self.pointed_number(pointed[..., len(_TYPE_FIELDS) :, :])
        fields = (*choices.values(), *self.number(numbers).unbind(-2))
        return [field.log_softmax(-1) for field in fields]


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


def _field(clauses: Records, name: str) -> Records:
    for key in name.split("."):
        clauses = clauses[key]
    return clauses
