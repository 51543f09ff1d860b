"""Fingerprints of whole games, which change if any game plays out differently."""

import hashlib

import numpy as np

from game_server.minirts.batch import Games, new_game
from game_server.minirts.orders import new_orders
from game_server.minirts.players import parse_player

UNIT_FIELDS = ("id", "x", "y", "hp", "type", "order", "target", "work", "waypoint", "seen")
PLAYER_FIELDS = ("gold", "wasted", "visible", "explored", "seen_types")


def _add_state(digest, game):
    units, bullets = game["units"][: game["unit_count"]], game["bullets"][: game["bullet_count"]]
    values = [game[name] for name in ("random", "tick", "winner", "reason")]
    values += [units[name] for name in UNIT_FIELDS]
    values += [bullets[name] for name in ("x", "y", "target")]
    values += [game["players"][name] for name in PLAYER_FIELDS]
    for value in values:
        digest.update(value.tobytes())


def _arbitrary_order(game):
    """Any order to some of player 0's units, picked by a hash so that no library can change it."""
    picks = hashlib.shake_128(game["random"].tobytes() + game["tick"].tobytes()).digest(128)
    units = game["units"][: game["unit_count"]]
    own = units["id"][(units["owner"] == 0) & (np.array(list(picks[: len(units)])) < 150)]
    kind, what, target, x, y = picks[-5:]
    orders = new_orders(1)
    order = orders[0]
    order["kind"], order["what"] = (0, 1, 1, 2, 2, 3, 4, 4, 4, 5, 5)[kind % 11], what % 13
    order["target"], order["x"], order["y"] = units["id"][target % len(units)], x % 32, y % 32
    order["count"], order["units"][: len(own)] = len(own), own
    return orders


def digest_games(first, second, count, with_orders):
    """With orders, player 0 is also rich, so that the map gets crowded."""
    digest = hashlib.sha256()
    for seed in range(count):
        games = Games(new_game(seed, parse_player(second), parse_player(first)))
        game = games.state[0]
        game["players"][0]["gold"] += 8000 * with_orders
        while not games.ended[0]:
            if with_orders:
                games.give(_arbitrary_order(game))
            games.advance(37 if with_orders else 490)
            _add_state(digest, game)
    return digest.hexdigest()[:16]
