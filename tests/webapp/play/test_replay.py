import hashlib
import re

import pytest
import requests

from tests.webapp.visitors import Researcher, Visitor
from webapp.play.client import new_session
from webapp.storage.columns import now
from webapp.storage.models import Game, Participant, Study
from webapp.storage.states import GameKind, ParticipantKind


def play(player, ticks=300):
    with player.client() as client:
        client.vote(client.command("scout")["number"], True)
        client.wait_until(lambda: client.tick > ticks)
        client.resign()
    return client


def move_into_study(player):
    with player.server.database.write() as session:
        game = session.get(Game, player.game_id)
        study = Study(slug=game.id, design=session.query(Study).first().design)
        session.add(study)
        session.flush()
        game.owner = hashlib.sha256(player.session.cookies["grounded_player"].encode()).hexdigest()
        participant = Participant(
            study_id=study.id,
            owner=game.owner,
            kind=ParticipantKind.BOT,
            order_row=0,
            executors=game.executor,
            step="finished",
            erasure_code=game.id,
        )
        session.add(participant)
        session.flush()
        game.participant_id, game.kind, game.label = participant.id, GameKind.SCORED, "Partner A"


@pytest.fixture(scope="module")
def admin(server):
    session = new_session()
    form = session.get(f"{server.url}/admin")
    token = re.search(r'name="csrf_token" value="([^"]+)"', form.text)[1]
    session.post(form.url, {"csrf_token": token, "name": "admin", "password": server.password})
    return session


def test_a_free_games_replay_opens_for_anyone_once_it_is_over(server, visitor):
    player = visitor(server)
    address = f"{server.url}/replay/{player.game_id}"
    assert "not over yet" in requests.get(address).text
    client = play(player)
    assert requests.get(address).ok
    record = requests.get(f"{address}/record").json()
    ticks = [frame["tick"] for frame in record["frames"]]
    assert ticks == sorted(set(ticks))
    assert (ticks[0], record["frames"][-1], record["over"]) == (0, client.frame, True)
    assert sorted(record["entries"], key=str) == sorted(client.entries, key=str)
    assert requests.get(f"{address}/record", {"after": record["after"]}).json()["frames"] == []
    assert requests.get(f"{address}/record", {"after": 10**30}).json()["frames"] == []


def test_a_study_games_replay_is_private_and_names_its_executor_only_to_an_admin(
    server, visitor, admin
):
    player = visitor(server, executor="joint")
    move_into_study(player)
    client = play(player, ticks=50)
    for path in ("/replay/{}", "/replay/{}/record"):
        assert requests.get(server.url + path.format(player.game_id)).status_code == 404
        assert player.get(path).ok
        assert "joint" not in player.get(path).text.lower()
    assert "joint" not in f"{client.entries} {client.state}".lower()
    assert "joint" not in player.get("/replay/{}", unblind=1).text.lower()
    link = f"{server.url}/replay/{player.game_id}"
    assert "joint" not in admin.get(link).text.lower()
    assert "unblind=1" in admin.get(link).text
    assert "(joint)" in admin.get(link, params={"unblind": 1}).text


def test_a_participants_replay_is_the_same_where_a_researcher_is_signed_in(server, researcher):
    lab = Researcher(server).http
    visitor = Visitor(server, researcher.new_study(), http=lab).go_to("game")
    link = f"{server.url}/replay/{visitor.page.game_id}"
    visitor.play("attack")
    signed_in = lab.get(link).text
    del lab.cookies["grounded_session"]
    assert "/admin/login" in lab.get(f"{server.url}/admin").url
    assert signed_in == lab.get(link).text


def test_only_an_admin_spectates_or_lifts_the_fog(server, visitor, admin):
    player = visitor(server)
    address = f"{server.url}/replay/{player.game_id}/record"
    with player.client() as client:
        client.command("mine")
        live = client.wait_until(lambda: admin.get(address, params={"fog": 0}).json()["frames"])
        assert 1 in {unit["owner"] for unit in live[0]["units"]}
        assert player.get("/replay/{}/record").status_code == 404
        client.resign()
    assert player.get("/replay/{}/record", fog=0).status_code == 403


def test_every_replay_is_on_some_page_of_the_list(server, visitor):
    player = visitor(server)
    alike = {"kind": "free", "executor": "red", "label": "RED", "opponent": "idle", "seed": 1}
    alike |= {"owner": player.rows(Game)[0].owner, "pace": "step", "started_at": now()}
    games = [Game(id=f"{player.game_id}-{n}", status="interrupted", **alike) for n in range(23)]
    with server.database.write() as session:
        session.add_all(games)
    pages = [player.get("/", page=number).text for number in (1, 2, 3)]
    listed = re.findall(r'href="/replay/(.+?)"', "".join(pages))
    assert sorted(listed) == sorted(f"{player.game_id}-{n}" for n in range(23))
    assert ["Older games" in page for page in pages] == [True, True, False]
