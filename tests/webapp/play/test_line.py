"""What goes out on a WebSocket, as a client that inflates with zlib reads it."""

import json
import random
import socket
import threading

import pytest
import requests
from engineio.packet import MESSAGE, Packet
from wsproto import ConnectionType, WSConnection
from wsproto.connection import Connection
from wsproto.events import AcceptConnection, CloseConnection, Ping, Pong, Request, TextMessage
from wsproto.extensions import PerMessageDeflate

from webapp.play.line import Line
from webapp.play.outbox import SENDS_DIRECTLY, current_line, new_outbox

PATH = "/socket.io/?EIO=4&transport=websocket"
DEFLATES = [
    None,
    {},
    {"server_no_context_takeover": True},
    {"server_max_window_bits": 9, "client_max_window_bits": 10},
]

direct = pytest.mark.skipif(not SENDS_DIRECTLY, reason="a thread sends on this system")


def events(connection, sock):
    """Text comes as whole strings."""
    text = ""
    while data := sock.recv(65536):
        connection.receive_data(data)
        for event in connection.events():
            if not isinstance(event, TextMessage):
                yield event
            elif event.message_finished:
                yield text + event.data
                text = ""
            else:
                text += event.data


@pytest.fixture
def ends():
    near, far = socket.socketpair()
    far.settimeout(60)
    with near, far:
        yield near, far


def outbox_on(line):
    """With the socket's thread, as Engine.IO runs it."""
    token = current_line.set(line)
    outbox = new_outbox()
    current_line.reset(token)
    return outbox, threading.Thread(target=outbox.get, kwargs={"timeout": 50}, daemon=True)


@direct
@pytest.mark.parametrize("deflate", DEFLATES)
def test_a_client_that_stops_reading_holds_up_nobody_and_later_gets_all_in_order(ends, deflate):
    near, far = ends
    extensions = [] if deflate is None else [PerMessageDeflate(**deflate)]
    offers = [f"{each.name}; {each.offer()}" for each in extensions]
    for each, offer in zip(extensions, offers, strict=True):
        each.finalize(offer)
    line = Line(near, ", ".join(["x-webkit-deflate-frame", *offers]))
    outbox, writer = outbox_on(line)
    chance = random.Random(0)
    repeated = chance.randbytes(1000).hex()  # further apart than the smallest window
    texts = [f"{repeated}é{chance.randbytes(chance.randrange(9000)).hex()}" for _ in range(600)]

    outbox.put(Packet(MESSAGE, "early"))
    line.sendall(b"handshake")
    assert far.recv(9) == b"handshake"
    writer.start()
    received = events(Connection(ConnectionType.CLIENT, extensions), far)
    assert next(received) == "4early"
    for half in (texts[:300], texts[300:]):  # each is many times what the system buffers
        for text in half:
            outbox.put(Packet(MESSAGE, text))
        assert [next(received) for _ in half] == [f"4{text}" for text in half]
    outbox.put(None)
    writer.join(60)
    assert not writer.is_alive()


@direct
def test_a_client_that_has_gone_ends_the_sockets_thread_and_not_the_sender(ends):
    near, far = ends
    line = Line(near, "")
    outbox, writer = outbox_on(line)
    line.sendall(b"handshake")
    writer.start()
    far.close()
    outbox.put(Packet(MESSAGE, "lost"))
    writer.join(60)
    assert not writer.is_alive()


@direct
def test_nothing_follows_the_closing_frame(ends):
    near, far = ends
    line, closing = Line(near, ""), Connection(ConnectionType.SERVER).send(CloseConnection(1000))
    line.sendall(b"handshake")
    line.sendall(closing)
    line.send_text("late")
    line.close()
    assert far.recv(4096) == b"handshake" + closing


@pytest.mark.parametrize("deflate", DEFLATES)
def test_the_server_sends_as_its_handshake_agreed(server, deflate):
    client = WSConnection(ConnectionType.CLIENT)
    extensions = [] if deflate is None else [PerMessageDeflate(**deflate)]
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as sock:
        sock.sendall(client.send(Request("127.0.0.1", PATH, extensions)))
        received = events(client, sock)
        accepted = next(received)
        assert isinstance(accepted, AcceptConnection)
        assert accepted.extensions == extensions
        assert "pingInterval" in next(received)
        sock.sendall(client.send(TextMessage("40")))
        assert next(received).startswith("40")
        for number in range(20):
            sock.sendall(client.send(TextMessage(f'42["vote",{{"id":"v{number}"}}]')))
            assert json.loads(next(received).removeprefix("42"))[1]["id"] == f"v{number}"
            sock.sendall(client.send(Ping(b"there?")))
            assert next(received) == Pong(b"there?")


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        (PATH, {"Connection": "close"}),
        (PATH.replace("websocket", "polling"), {}),
        (PATH, {"Sec-WebSocket-Extensions": "permessage-deflate; server_max_window_bits=x"}),
    ],
)
def test_a_malformed_request_for_a_websocket_is_refused(server, path, headers):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket"}
    answer = requests.get(server.url + path, headers=upgrade | headers, timeout=60)
    assert (answer.status_code, answer.text) == (
        400,
        "That request for a WebSocket is malformed.\n",
    )
