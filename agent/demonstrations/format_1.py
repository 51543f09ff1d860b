"""Demonstration format 1, in which a command has one part: its records, and today's from them."""

import numpy as np
from numpy.lib.recfunctions import assign_fields_by_name

from game_server.minirts.rules import MOBILE_TYPES, OrderKind
from game_server.minirts.state import Records, record

_ADDED = {"part", "parts", "fresh", "recent", "events", "open", "thinned"}


def layout_1(layout: np.dtype[np.void]) -> np.dtype[np.void]:
    """Today's record type without the fields that were added since."""
    fields = {}
    for name in layout.names or ():
        if name not in _ADDED:
            base, shape = layout[name].base, layout[name].shape
            fields[name] = np.dtype((layout_1(base) if base.names else base, shape))
    return record(**fields)


def widened(old: Records, layout: np.dtype[np.void]) -> Records:
    """With zero in each field that was added."""
    new = np.zeros(len(old), layout)
    assign_fields_by_name(new, old)
    return new


def as_one_part(observations: Records) -> Records:
    """Credit all that was done under each command to its first part, in place."""
    totals, first = observations["progress"], observations["parts"][:, 0]
    first["made"] = totals["made"].clip(max=255)
    first["orders"] = totals["orders"][..., :MOBILE_TYPES].clip(max=255)
    first["given"] = totals["orders"].sum((1, 2)).clip(max=255)
    units = observations["units"]
    units["parts"] = ~np.isin(units["ordered"], (OrderKind.CONTINUE, OrderKind.BUILD))
    return observations
