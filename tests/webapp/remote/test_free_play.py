import json
import time

import pytest
import requests
from sqlalchemy import update
from werkzeug import Response

from tests.chat_server import parrot
from tests.conftest import wait_until
from tests.webapp.visitors import csrf_token, rows
from webapp.play.client import GameClient, new_session, start_free_game
from webapp.storage.models import Call, CallCount, Game


def play(site, http=None, executor="chat"):
    http = http or new_session()
    game = start_free_game(site.url, http, executor=executor, opponent="idle", pace="realtime")
    return GameClient(site.url, http, game)


def of_kind(game, kind):
    return [entry for entry in game.entries if entry["kind"] == kind]


def test_only_a_file_that_says_so_is_offered_to_strangers(site):
    http = new_session()
    front = http.get(site.url)
    assert ('value="chat"' in front.text, "private" in front.text) == (True, False)
    form = {"executor": "private", "csrf_token": csrf_token(front)}
    assert http.post(f"{site.url}/play", form).status_code == 400


def test_a_game_waits_for_its_model_while_others_go_on_and_its_call_is_stored(site, model):
    model.answers, http = [model.held, parrot], new_session()
    with play(site, http) as slow, play(site) as quick:
        assert slow.command("send all peasants to mine")["recognised"] is None
        wait_until(lambda: model.requests)
        quick.command("how much gold?")
        quick.wait_until(lambda: quick.tick > 600)  # longer than a decision's deadline
        assert of_kind(quick, "reply")[0]["text"] == "You said how much gold?"
        slow.wait(0.1)
        assert (slow.tick, slow.holds) == (0, ["thinking"])
        model.released.set()
        order = slow.wait_until(lambda: of_kind(slow, "order"))[0]
        assert (order["tick"], "mine gold" in order["text"]) == (0, True)
        assert slow.resign()["outcome"] == "loss"
    assert http.get(f"{site.url}/replay/{slow.game_id}/record").json()["entries"] == slow.entries
    (call,) = rows(site, Call, Call.game_id == slow.game_id)
    assert json.loads(call.prompt) == model.requests[0].json["messages"]
    assert (call.command, call.prompt_tokens) == ("send all peasants to mine", 120)
    assert (call.seconds > 1, call.failure) == (True, None)

    http.post(f"{site.url}/play/erase", {"csrf_token": csrf_token(http.get(site.url))})
    assert not rows(site, Call, Call.game_id == slow.game_id)


def test_a_locked_database_costs_no_answer_and_no_call(site, model):
    if not site.database.is_sqlite:
        pytest.skip("only SQLite has one lock for all writers")
    model.answers = [model.held, parrot]
    with play(site) as answered, play(site) as uncounted:
        answered.command("mine")
        wait_until(lambda: model.requests)
        with site.database.write() as session:
            session.connection()  # takes the lock
            uncounted.send("command", {"id": "late", "text": "attack", "source": "typed"})
            model.released.set()
            time.sleep(12)  # each of the two writers waits five seconds for it
            assert len(model.requests) == 1
        for game in (answered, uncounted):
            assert game.wait_until(lambda: of_kind(game, "reply"))[0]["text"]  # noqa: B023
            (call,) = wait_until(lambda: rows(site, Call, Call.game_id == game.game_id))  # noqa: B023
            assert (call.failure, game.resign()["outcome"]) == (None, "loss")


def test_a_stateful_plug_in_knows_its_game_remembers_and_may_be_slow(site):
    with play(site, executor="ponderer") as game:
        for number, text in enumerate(("mine", "again"), 1):
            game.command(text)
            game.wait_until(lambda: len(of_kind(game, "reply")) == number)  # noqa: B023
        game.wait_until(lambda: game.tick > 200)
        assert game.resign()["outcome"] == "loss"
    assert of_kind(game, "reply")[1]["text"] == f"{game.game_id} mine again"
    assert rows(site, Game, Game.id == game.game_id)[0].late_decisions == 0


def test_three_failed_calls_interrupt_a_game_and_the_key_is_kept_nowhere(site, model):
    model.answers = [Response(f"wrong key {site.key}", 401)]
    with play(site) as game:
        for number in (1, 2, 3):
            game.command("attack")
            game.wait_until(lambda: len(of_kind(game, "reply")) == number)  # noqa: B023
        assert game.wait_until(lambda: game.result)["outcome"] is None
    assert {entry["text"] for entry in of_kind(game, "reply")} == {None}
    assert rows(site, Game, Game.id == game.game_id)[0].executor_failed
    failures = {call.failure for call in rows(site, Call, Call.game_id == game.game_id)}
    assert failures == {f"{model.url} answered 401: wrong key [key]"}
    assert model.requests[0].headers["Authorization"] == f"Bearer {site.key}"
    assert site.key not in site.output
    assert requests.get(f"{site.url}/healthz").ok


def test_free_play_stops_calling_at_half_of_the_days_cap(site, model):
    def set_count(calls):
        with site.database.write() as session:
            free = update(CallCount).where(CallCount.scope.startswith("free"))
            session.execute(free.values(calls=calls))

    with play(site) as game:
        for number, calls_after in enumerate((4999, None, 0), 1):
            game.command("mine")
            game.wait_until(lambda: len(of_kind(game, "reply")) == number)  # noqa: B023
            if calls_after is not None:
                set_count(calls_after)
        game.resign()
    assert [bool(entry["text"]) for entry in of_kind(game, "reply")] == [True, True, False]
    assert len(model.requests) == 2
