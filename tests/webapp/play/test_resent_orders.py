"""An order with an id is acknowledged in the log, and given once however often it is sent."""

from webapp.storage.models import Order


def test_an_order_sent_again_on_a_new_socket_is_given_once(server, visitor):
    player = visitor(server, "/play/executor")
    with player.client() as game:
        peasant = next(unit["id"] for unit in game.frame["units"] if unit["type"] == "peasant")
        order = {"id": "first", "kind": "move", "units": [peasant], "cell": [16, 16]}
        game.request("order", order, lambda: any(e.get("id") == "first" for e in game.entries))
    with player.client() as game:
        assert [entry["id"] for entry in game.entries if entry["kind"] == "order"] == ["first"]
        game.send("order", order)
        impossible = {"id": "second", "kind": "train", "units": [peasant], "what": "dragon"}
        game.send("order", impossible)
        assert game.wait_until(lambda: game.refusals)[0]["id"] == "second"
        game.resign()
    assert len(player.rows(Order)) == 1
