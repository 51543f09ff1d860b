import random
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests
from sqlalchemy import select

from tests.conftest import Server, is_dead, wait_until
from tests.webapp.visitors import ANSWERS, Researcher, Visitor, rows
from webapp.play.client import PlayError
from webapp.storage.models import Command, Game, Ranking, Rating, Vote

KILLS = 20


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Each test leaves it running."""
    yield from Server(tmp_path_factory.mktemp("own"), "--speed", "10").serving()


def worker_of(server):
    (worker,) = psutil.Process(server.process.pid).children()
    return worker


def test_a_port_in_use_is_named(server, grounded, tmp_path):
    ran = grounded("serve", "--port", server.port, "--data", tmp_path)
    assert ran.returncode == 1
    assert ran.stderr.startswith(f"Error: cannot listen on 127.0.0.1 port {server.port}: ")


def test_a_second_server_is_kept_out_of_a_data_folder_in_use(server, grounded):
    ran = grounded("serve", "--port", 0, *server.storage, timeout=300)
    assert ran.returncode == 1
    assert ran.stderr.startswith(f"Error: another server is using {server.data}")


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_a_game_cut_by_the_servers_end_is_offered_again_on_a_spare_seed(own, ending):
    visitor = Visitor(own, Researcher(own).new_study()).go_to("rating")
    visitor.take_step().go_to("ranking").take_step()
    cut, worker = visitor.game, worker_of(own)
    with visitor.connect() as game:
        game.vote(game.command("before the cut")["number"], False)
        if ending == "SIGTERM":
            assert own.stop() == 0
        else:
            own.process.kill()  # the supervisor alone: its worker must not live on
            own.process.wait()
        wait_until(lambda: is_dead(worker))
    own.start()

    again = visitor.open().game
    assert "cut your last game short" in visitor.text
    assert (again.kind, again.executor, again.round) == ("scored", cut.executor, cut.round)
    assert again.seed != cut.seed
    (cut,) = rows(own, Game, Game.id == cut.id)
    assert (cut.status, cut.outcome) == ("interrupted", None)
    assert [c.text for c in rows(own, Command, Command.game_id == cut.id)] == ["before the cut"]
    assert [v.followed for v in rows(own, Vote, Vote.game_id == cut.id)] == [False]
    assert visitor.go_to("finished").record.finished_at
    assert own.output.count("Password") == 1
    assert "Traceback" not in own.output


class Persistent:
    """Takes the study over and over through every failure, noting what was acknowledged."""

    def __init__(self, server, slug):
        self.server, self.slug, self.stopping = server, slug, None
        self.commands, self.votes, self.rankings, self.people = {}, set(), {}, []

    def run(self):
        while not self.stopping:
            visitor = None
            while visitor is None or visitor.step != "finished":
                try:
                    visitor = visitor.open() if visitor else Visitor(self.server, self.slug)
                    self.take_step(visitor)
                except (requests.RequestException, PlayError):
                    if self.stopping and time.monotonic() > self.stopping + 60:
                        raise
                    time.sleep(0.05)
            self.people.append(visitor.record)

    def take_step(self, visitor):
        if visitor.step == "game":
            with visitor.connect() as game:
                for text in ("attack", "retreat"):
                    key = (game.game_id, game.command(text)["number"])
                    self.commands[key] = text
                    game.vote(key[1], True)
                    self.votes.add(key)
                game.resign()
        elif visitor.step == "ranking":
            assert visitor.record.id not in self.rankings, "an acknowledged ranking was asked again"
            order = visitor.page.forms["ranking"].fields["order"]
            if visitor.submit("ranking").status == 200:
                self.rankings[visitor.record.id] = order
        elif visitor.step == "questions":
            visitor.submit("answers", **ANSWERS)
        elif visitor.step not in ("finished", None):
            visitor.take_step()


def test_twenty_kills_at_random_moments_lose_and_double_nothing_acknowledged(own):
    slug, moments = Researcher(own).new_study(), random.Random(0)
    players = [Persistent(own, slug) for _ in range(3)]

    def acknowledged():
        return sum(len(player.commands) for player in players)

    with ThreadPoolExecutor(len(players)) as pool:
        runs = [pool.submit(player.run) for player in players]
        try:
            for _ in range(KILLS):
                goal = acknowledged() + moments.randint(1, 6)
                wait_until(lambda goal=goal: acknowledged() >= goal)
                time.sleep(moments.uniform(0, 0.03))
                # The worker holds every room and connection. Its supervisor starts another.
                worker = worker_of(own)
                worker.kill()
                wait_until(lambda worker=worker: is_dead(worker))
                wait_until(lambda: requests.get(f"{own.url}/healthz").ok)
        finally:
            for player in players:
                player.stopping = time.monotonic()
    for run in runs:
        run.result()

    commands = {(c.game_id, c.number): c.text for c in rows(own, Command)}
    votes = {(vote.game_id, vote.command_number) for vote in rows(own, Vote)}
    interrupted = 0
    for player in players:
        assert player.people
        assert player.commands.items() <= commands.items()
        assert player.votes <= votes
        for person in player.people:
            games = rows(own, Game, Game.participant_id == person.id)
            finished = [game for game in games if game.status == "finished"]
            assert sorted((game.kind, game.position) for game in finished) == [
                (kind, position) for kind in ("practice", "scored") for position in (1, 2)
            ]
            assert all(game.outcome is None for game in games if game not in finished)
            assert all((game.id, 3) not in commands for game in games)
            own_games = select(Game.id).filter_by(participant_id=person.id)
            assert len(rows(own, Rating, Rating.game_id.in_(own_games))) == 4
            ranking = rows(own, Ranking, Ranking.participant_id == person.id)
            saved = [place.label for place in sorted(ranking, key=lambda place: place.rank)]
            assert len(saved) == 2
            assert player.rankings.get(person.id, saved) == saved
            interrupted += len(games) - len(finished)
    assert interrupted > 0


def test_a_backup_taken_during_play_restores_and_a_damaged_checkpoint_in_it_is_named(
    own, grounded, tmp_path
):
    if not own.database.is_sqlite:
        assert "pg_dump" in grounded("backup", *own.storage, "--out", tmp_path / "data").stderr
        return
    slug = Researcher(own).new_study()
    playing, waiting = Visitor(own, slug).go_to("game"), Visitor(own, slug).go_to("game")
    restored = Server(tmp_path)
    with playing.connect() as game:
        game.command("before the backup")
        grounded("backup", *own.storage, "--out", restored.data, check=True)
        game.command("after the backup")
        game.resign()
    assert "not empty" in grounded("backup", *own.storage, "--out", restored.data).stderr

    first, second, *_ = sorted(restored.data.glob("checkpoints/*"))
    whole = first.read_bytes()
    for damage in (whole[: len(whole) // 2], second.read_bytes()):
        first.write_bytes(damage)
        ran = grounded("serve", "--port", 0, "--data", restored.data, timeout=300)
        assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
        assert str(first) in ran.stderr
    first.write_bytes(whole)

    try:
        restored.start()
        kept = rows(restored, Command, Command.game_id == game.game_id)
        assert [command.text for command in kept] == ["before the backup"]
        for before in (playing, waiting):
            after = Visitor(restored, slug, before.http)
            assert after.record.id == before.record.id
            assert after.game.checkpoint.startswith(str(restored.data))
            assert after.play("attack").step == "rating"
        assert Researcher(restored, password=own.password).get(f"/studies/{slug}").ok
    finally:
        restored.kill()
