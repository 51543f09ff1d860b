"""A full server: participants come first, and idle visitors give up what they hold."""

import zlib
from contextlib import ExitStack, suppress

import pytest
import requests
import websocket

from tests.conftest import Server, wait_until
from tests.webapp.visitors import Researcher, Visitor
from webapp.core.capacity import sockets_allowed, threads_needed
from webapp.play.client import PlayError
from webapp.play.line import MAX_MESSAGE_LENGTH
from webapp.storage.models import Game


@pytest.fixture(scope="module")
def one_room(tmp_path_factory):
    yield from Server(tmp_path_factory.mktemp("one_room"), "--capacity", "1").serving()


@pytest.fixture
def participant(one_room):
    return Visitor(one_room, Researcher(one_room).new_study()).go_to("game")


def bare_socket(server, **options):
    address = f"ws://127.0.0.1:{server.port}/socket.io/?EIO=4&transport=websocket"
    return websocket.create_connection(address, timeout=60, **options)


def queue_up(client, place):
    client.send("join", {"game": client.game_id})
    client.wait_until(lambda: client.state.get("place") == place)
    return client


def test_a_free_game_that_has_not_begun_makes_way_and_loses_nothing(one_room, visitor, participant):
    player = visitor(one_room)
    with player.client() as idle, participant.connect() as game:
        idle.wait_until(lambda: idle.refusals)
        assert (idle.refusals[0]["code"], player.rows(Game)[0].status) == ("idle", "waiting")
        game.resign()


def test_a_participant_passes_the_free_queue_and_takes_a_paused_free_games_room(
    one_room, visitor, participant
):
    with visitor(one_room).client() as paused:
        paused.command("mine")
        paused.send("hold", {"reason": "pause", "on": True})
        free = [queue_up(visitor(one_room).client(), place) for place in (1, 2)]
        assert "People in its queue: 2." in Researcher(one_room).get("/").text
        with pytest.raises(PlayError, match="server is full"), visitor(one_room).client():
            pass
        with participant.connect() as game:
            assert paused.wait_until(lambda: paused.result)["outcome"] is None
            for client in free:
                client.receive(0.1)
                assert not client.frame
                client.close()
            game.resign()


@pytest.mark.parametrize("transport", ["websocket", "polling"])
def test_bare_sockets_take_neither_a_players_place_nor_the_pages_threads(
    one_room, participant, transport
):
    def connect():
        with suppress(PlayError):
            return participant.connect()

    with ExitStack() as sockets:
        for _ in range(threads_needed(capacity=1)):
            if transport == "polling":
                requests.get(f"{one_room.url}/socket.io/?EIO=4&transport=polling")
            else:
                with suppress(websocket.WebSocketBadStatusException):
                    sockets.callback(bare_socket(one_room).shutdown)
        token = {"Authorization": f"Bearer {(one_room.data / 'metrics_token').read_text()}"}
        shown = requests.get(f"{one_room.url}/metrics", headers=token).text
        assert float(shown.split("\ngrounded_sockets ")[1].split()[0]) <= sockets_allowed(1)
        with wait_until(connect) as game:
            assert game.command("mine")["number"] == 1
            game.resign()


@pytest.mark.parametrize("deflated", [False, True])
def test_a_message_past_the_limit_closes_its_socket_before_it_ends(one_room, deflated):
    offer = ["Sec-WebSocket-Extensions: permessage-deflate"] * deflated
    client, text = bare_socket(one_room, header=offer), b"4" * (MAX_MESSAGE_LENGTH + 1)
    if deflated:
        packer = zlib.compressobj(wbits=-15)
        text = packer.compress(text) + packer.flush(zlib.Z_SYNC_FLUSH)
    client.send_frame(websocket.ABNF(fin=0, rsv1=int(deflated), opcode=1, data=text))
    client.settimeout(30)  # a missed ping would close it only after 50 s
    with suppress(ConnectionError):
        while client.sock.recv(4096):  # raises if it is kept open
            pass
    client.shutdown()
