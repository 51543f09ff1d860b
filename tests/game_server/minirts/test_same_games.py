"""A stored replay is a seed and its orders, so rules version 1 must always play the same games."""

import pytest

from tests.game_server.minirts.digests import digest_games

# Recorded with the engine of the first release, at commit c0097f7.
RECORDED = [
    ("medium", "medium", 20, False, "4bdcecac470d604f"),
    ("strong", "medium_towers", 20, False, "65de38a21eb53826"),
    ("simple", "strong", 20, False, "6c0835629903cb8e"),
    ("medium:catapult", "medium:dragon", 20, False, "3ecc26d980c0dc11"),
    ("idle", "idle", 4, True, "d7a6dcc0a0fa955c"),
    ("idle", "medium", 4, True, "89efae4adcb1081b"),
    ("medium", "strong", 4, True, "5a3955fa86a02097"),
]


@pytest.mark.parametrize(("first", "second", "count", "with_orders", "digest"), RECORDED)
def test_games_play_out_as_in_the_first_release(first, second, count, with_orders, digest):
    assert digest_games(first, second, count, with_orders) == digest
