"""A chat model beside RED in a blind study."""

import json
import time

import pytest
from werkzeug import Response

from tests.chat_server import parrot
from tests.conftest import wait_until
from tests.webapp.visitors import Researcher, Visitor, read_csv, rows, run
from webapp.storage.models import AuditEntry, Call, Game

DOWN = Response("<b>gone</b>", 404)


@pytest.fixture
def researcher(site):
    return Researcher(site)


@pytest.fixture
def file(model, tmp_path):
    return model.file(tmp_path / "talker.toml", key_variable="CHAT_KEY", prompt="Be brief.")


@pytest.fixture
def new_study(researcher, file):
    def new(**design):
        short = {"executors": ["red", str(file)], "practice_games": 0, "reaction_seconds": 0.05}
        return researcher.new_study(**short | design)

    return new


def play(visitor, text="send all peasants to mine"):
    """One command, seen through. Returns the game's log, and how long its answer took."""
    with visitor.connect() as game:
        began = time.monotonic()
        game.command(text)
        game.wait_until(lambda: game.state["decided"] or game.result)
        waited = time.monotonic() - began
        if not game.result:
            game.resign()
    visitor.open()
    return game.entries, waited


def reach_the_model(site, slug):
    visitor = Visitor(site, slug).go_to("game")
    while visitor.game.executor != "talker":
        visitor.play("attack").go_to("game")
    return visitor


def test_both_executors_wait_alike_and_every_call_is_frozen_exported_and_erased(
    site, model, file, new_study, tmp_path
):
    slug = new_study(reaction_seconds=1)
    file.write_text("url = 'changed'")
    visitor = Visitor(site, slug)
    assert "language model" in visitor.text
    for _ in range(2):
        entries, waited = play(visitor.go_to("game"))
        assert waited >= 1
        assert (entries[0]["recognised"], "reply" in [e["kind"] for e in entries]) == (None, False)
    code = visitor.go_to("finished").code("erasure")
    assert not any("talker" in page.response.text for page in visitor.pages)
    (request,) = model.requests
    assert request.json["messages"][0] == {"role": "system", "content": "Be brief."}

    out = tmp_path / "report"
    run("report", *site.storage, "--study", slug, "--out", out)
    assert len(model.requests) == 1
    (call,) = read_csv((out / "calls.csv").read_bytes())
    assert json.loads(call["prompt"]) == request.json["messages"]
    assert (call["executor"], call["prompt_tokens"]) == ("talker", "120")
    assert call["reply"] == "You said send all peasants to mine"
    methods = " ".join((out / "methods.md").read_text().split())
    assert "stood still for 1 s" in methods
    assert "**A language model.**" in methods
    for path in (*out.rglob("*"), *site.data.rglob("*")):
        assert not path.is_file() or site.key.encode() not in path.read_bytes()

    visitor.open("/withdraw").submit("withdraw", code=code)
    assert not rows(site, Call, Call.game_id == call["game_id"])


def test_a_study_with_a_chat_model_has_a_reaction_time_unasked(site, researcher, file):
    for other, seconds in ((str(file), 4), ("rl", 0)):
        visitor = Visitor(site, researcher.new_study(executors=["red", other]))
        assert ("language model" in visitor.text) == bool(seconds)
        assert visitor.go_to("game").game.reaction_seconds == seconds


def test_a_backup_holds_the_frozen_file_and_its_carrier(site, model, file, new_study, tmp_path):
    if not site.database.is_sqlite:
        pytest.skip("PostgreSQL is backed up with pg_dump")
    slug = new_study()
    file.unlink()
    run("backup", *site.storage, "--out", tmp_path / "backup")
    run("restore", tmp_path / "backup", "--data", tmp_path / "new")
    for status in ("closed", "open"):  # which checks the copies, as a server's start does
        run("study", "status", slug, status, "--data", tmp_path / "new")
    assert any("Be brief." in copy.read_text() for copy in tmp_path.glob("new/*/*.toml"))
    assert not model.requests


def test_replies_are_shown_for_all_or_for_none(site, model, file, new_study, researcher, tmp_path):
    toml = f"title = 't'\nreplies = true\nexecutors = ['red', '{file}']"
    refused = researcher.post("/import", files={"file": ("talk.toml", toml)})
    assert (refused.status_code, "red cannot reply" in refused.text) == (400, True)

    other = model.file(tmp_path / "other.toml")
    visitor = Visitor(site, new_study(executors=[str(file), str(other)], replies=True))
    for _ in range(2):
        entries, _ = play(visitor.go_to("game"), "gold?")
        assert [e["text"] for e in entries if e["kind"] == "reply"] == ["You said gold?"]


def test_after_three_failed_games_the_participant_chooses_and_the_researcher_is_told(
    site, model, new_study, researcher
):
    slug = new_study(completion_codes={"completed": "DONE"})
    model.answers, visitor = [DOWN], reach_the_model(site, slug)
    for choice in ("retry", "stop"):
        for _ in range(3):
            assert visitor.step == "game"
            assert play(visitor)[0][-1]["outcome"] is None
        assert visitor.open().step == "outage"
        visitor.submit(choice)
    assert (visitor.open().step, visitor.code("completion")) == ("finished", "DONE")
    assert visitor.record.exclusion.startswith("Technical problem")
    assert len(rows(site, AuditEntry, AuditEntry.study == slug, AuditEntry.action == "outage")) == 2
    alert = "talker is failing, and has interrupted 6 of its 6 games"
    for page in ("", f"/studies/{slug}", f"/studies/{slug}/participants"):
        text = researcher.get(page).text
        assert (text.count(alert), "404: &lt;b&gt;gone" in text) == (1, True)

    model.answers = [parrot]
    play(reach_the_model(site, slug))
    assert alert not in researcher.get("").text


@pytest.mark.parametrize("design", [{}, {"executors": ["red", "broken"]}])
def test_bots_report_an_executor_that_fails_every_game(site, model, new_study, design):
    model.answers = [DOWN]
    options = ("--participants", 1, "--game-seconds", 0.15, "--json")
    ran = run("bots", f"{site.url}/s/{new_study(**design)}", *options, status=1)
    counts = json.loads(ran.stdout)
    assert (counts["completed"], counts["errors"]) == (0, 4)
    assert "stopped: an executor failed 3 games" in ran.stderr


def test_a_study_stops_calling_at_its_cap(site, model, new_study, researcher):
    slug = new_study(max_calls=1, scored_games=2)
    visitor = reach_the_model(site, slug)
    play(visitor)
    game_id = visitor.go_to("game").page.game_id
    play(visitor)
    assert rows(site, Game, Game.id == game_id)[0].executor_failed
    (call,) = wait_until(lambda: rows(site, Call, Call.game_id == game_id))
    assert (len(model.requests), "cap of 1 calls (max_calls)" in call.failure) == (1, True)
    assert "1 of the study&#39;s 1 calls are used" in researcher.get(f"/studies/{slug}").text
