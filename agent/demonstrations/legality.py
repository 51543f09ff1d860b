"""Fits orders that were given elsewhere to what the network's masks allow."""

import numpy as np
from numpy.typing import NDArray

from agent.policy.actions import ACTION_KIND, ACTION_WHAT, selectable, to_choices
from agent.policy.features import encode_uncommanded
from game_server.minirts.rules import OrderKind
from game_server.minirts.state import Records, join


def within_masks(observations: Records, orders: Records) -> tuple[Records, NDArray[np.bool_]]:
    """Each order cut down to the units that could take it, and whether it can still be given.

    Those that can have a finite likelihood, if their targets are on the right side.
    """
    choices = to_choices(observations, orders)
    actions = np.ascontiguousarray(choices["action"])
    legal = encode_uncommanded(observations).legal[np.arange(len(orders)), actions]
    legal &= (ACTION_KIND[actions] == orders["kind"]) & (ACTION_WHAT[actions] == orders["what"])
    able, most = selectable(observations, actions)
    selected = able & (choices["selected"] > 0) & legal[:, None]
    selected &= selected.cumsum(1) <= most[:, None]

    cut = join([orders])
    cut["count"] = selected.sum(1)
    first = np.argsort(~selected, axis=1, kind="stable")
    ids = np.take_along_axis(observations["units"]["id"], first, 1)
    cut["units"] = ids * np.take_along_axis(selected, first, 1)
    return cut, (cut["count"] > 0) | (orders["kind"] == OrderKind.CONTINUE)
