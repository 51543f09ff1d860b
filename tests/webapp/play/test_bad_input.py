"""Whatever a socket sends, it gets a clear refusal and the game goes on."""

import pytest
import requests
import websocket
from hypothesis import given, settings
from hypothesis import strategies as st

from webapp.play.client import GameClient, PlayError, new_session
from webapp.play.dispatch import GAME_EVENTS
from webapp.play.messages import COMMANDS_PER_WINDOW, MESSAGES_PER_WINDOW
from webapp.storage.models import Command, Game

WELL_FORMED = {
    "command": {"id": "a", "text": "attack"},
    "vote": {"id": "a", "command": 1, "followed": True},
    "hold": {"reason": "pause", "on": True},
    "skip_lesson": {"lesson": 0},
    "order": {"kind": "stop", "units": [1]},
    "done": {"command": 1},
    "go_on": {},
    "resign": {},
}


def refusal(client, event, *arguments):
    earlier = len(client.refusals)
    client.send(event, *arguments)
    return client.wait_until(lambda: client.refusals[earlier:])[0]


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("", "empty", "Type a command"),
        (" \t\u3000\u200b", "empty", "Type a command"),
        ("x" * 201, "too_long", "up to 200 characters. This one has 201."),
        ("x" * 900_000, "too_long", "This one has 900,000."),
        ("a\0b", "bad_character", "cannot be saved"),
        ("a\ud83d", "bad_character", "cannot be saved"),
        (7, "malformed", "“text”"),
    ],
    ids=["empty", "blank", "long", "huge", "nul", "surrogate", "number"],
)
def test_a_bad_command_is_refused_with_its_cause(server, visitor, text, code, words):
    player = visitor(server)
    with player.client() as client:
        refused = refusal(client, "command", {"id": "bad", "text": text})
        assert (refused["id"], refused["code"]) == ("bad", code)
        assert words in refused["message"]
        assert client.command("🐉" * 200)["number"] == 1


def test_a_flood_is_refused_past_the_limit_and_the_game_goes_on(server, visitor):
    player = visitor(server)
    with player.client() as client:
        for number in range(COMMANDS_PER_WINDOW + 5):
            client.send("command", {"id": str(number), "text": "attack"})
        client.wait_until(lambda: len(client.refusals) == 5)
        for _ in range(MESSAGES_PER_WINDOW):
            client.send("go_on")
        client.wait_until(lambda: len(client.refusals) > 5 and client.tick > 100)
        assert {refused["code"] for refused in client.refusals} == {"flood"}
        client.wait_until(lambda: len(player.rows(Command)) == COMMANDS_PER_WINDOW)


@pytest.mark.parametrize("number", [0, 2, -1, 10**30])
def test_a_vote_needs_a_command(server, visitor, number):
    with visitor(server).client() as client:
        client.command("mine")
        with pytest.raises(PlayError, match="no such command"):
            client.vote(number, True)


def test_an_id_that_cannot_be_sent_back_is_still_refused(server, visitor):
    with visitor(server).client() as client:
        client.send("command", {"id": "a\ud800", "text": "mine"})
        [refused] = client.wait_until(lambda: client.refusals)
        assert (refused["id"], refused["code"]) == ("a?", "malformed")


def test_a_finished_game_takes_no_command(server, visitor):
    with visitor(server).client() as client:
        client.resign()
        assert refusal(client, "command", WELL_FORMED["command"])["code"] == "over"


@pytest.mark.parametrize("running", [False, True])
def test_nobody_else_can_join_a_game_or_act_in_it(server, visitor, running):
    owner = visitor(server)
    seated = owner.client().join() if running else None
    for session in (new_session(), visitor(server).session):
        intruder = GameClient(server.url, session, owner.game_id)
        absent = refusal(intruder, "join", {"game": "no-such-game"})
        assert refusal(intruder, "join", {"game": owner.game_id}) == absent
        assert absent["code"] == "not_yours"
        for event in GAME_EVENTS:
            assert refusal(intruder, event, WELL_FORMED[event])["code"] == "not_joined"
        assert intruder.state == {}
        assert session.get(f"{server.url}/play/{owner.game_id}").status_code == 404
        intruder.close()
    with seated or owner.client() as client:
        assert client.command("mine")["number"] == 1
        assert not client.replaced


def test_a_page_from_another_site_cannot_open_the_socket(server):
    address = f"ws://127.0.0.1:{server.port}/socket.io/?EIO=4&transport=websocket"
    websocket.create_connection(address, origin=server.url).close()
    with pytest.raises(websocket.WebSocketBadStatusException, match="400"):
        websocket.create_connection(address, origin="https://elsewhere.example")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@st.composite
def damaged_events(draw):
    event = draw(st.sampled_from([*sorted(WELL_FORMED.keys() - {"resign"}), "join", "nonsense"]))
    fields = WELL_FORMED.get(event, {"game": "x"})
    changed = st.dictionaries(st.sampled_from([*fields, "extra"]), JSON, min_size=1, max_size=2)
    return event, *draw(changed.map(lambda change: [fields | change]) | st.lists(JSON, max_size=2))


def test_no_message_breaks_the_socket_or_the_game(server, visitor):
    player = visitor(server)
    logged = len(server.output)

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.lists(damaged_events(), min_size=1, max_size=8))
    def survives(events):
        with player.client() as client:
            for event in events:
                client.send(*event)
            client.send("vote", {"id": "last of all", "command": 0, "followed": True})
            client.wait_until(lambda: any(each["id"] == "last of all" for each in client.refusals))

    survives()
    with player.client() as client:
        assert client.resign()["outcome"]
    assert player.rows(Game)[0].status == "finished"
    assert "Traceback" not in server.output[logged:]


def test_nor_can_a_page_from_another_site_poll_or_load_the_socket_as_a_script(server):
    address = f"{server.url}/socket.io/?EIO=4&transport=polling"
    assert requests.get(address, headers={"Origin": server.url}).status_code == 200
    assert requests.get(address, headers={"Origin": "https://elsewhere.example"}).status_code == 400
    assert requests.get(f"{address}&j=0").status_code == 400
