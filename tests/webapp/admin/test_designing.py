import hashlib
import shutil
import tomllib

from agent.policy.registry import checkpoint_path
from tests.webapp.visitors import Visitor, participants, rows, run
from webapp.storage.models import Game, Study

FORM = {
    "title": "Edited",
    "consent": "Agreed?",
    "executors": ["red", "rl"],
    "practice_games": 1,
    "scored_games": 0,
    "pace": "realtime",
    "seed": 5,
    "target_size": 10,
    "primary_outcome": "rating",
    "recruitment": "open",
    "opponents": "idle, simple:archer",
}


def stored(server, slug):
    return rows(server, Study, Study.slug == slug)[0]


def test_a_draft_can_be_edited_and_an_opened_study_cannot_even_once_closed(server, researcher):
    slug = researcher.new_study("draft")
    assert researcher.post(f"/studies/{slug}/design", **FORM).ok
    saved = stored(server, slug).design
    assert (saved["title"], saved["opponents"]) == ("Edited", ["idle", "simple:archer"])

    for status in ("open", "closed"):
        researcher.post(f"/studies/{slug}/status", status=status)
        refused = researcher.post(f"/studies/{slug}/design", **FORM | {"primary_outcome": "rank"})
        assert refused.status_code == 400
        assert researcher.post(f"/studies/{slug}/status", status="draft").status_code == 400
    assert stored(server, slug).design == saved


def test_a_wrong_field_is_named_and_the_rest_of_the_form_is_kept(researcher):
    slug = researcher.new_study("draft")
    for wrong, message in [
        ({"executors": ["red"]}, "executors: should have at least 2"),
        ({"opponents": "hard"}, "opponents.1: unknown player"),
        ({"target_size": "many"}, "target_size: should be a whole number"),
        ({"checkpoints": "mine"}, "as NAME = PATH"),
        ({"checkpoints": "mine = /nowhere.safetensors"}, "/nowhere.safetensors"),
    ]:
        answer = researcher.post(f"/studies/{slug}/design", **FORM | wrong)
        assert answer.status_code == 400
        assert message in answer.text.partition("Nothing was saved.")[2].partition("</p>")[0]
        assert ">Agreed?</textarea>" in answer.text


def test_the_executors_cannot_change_under_pilots_who_have_played_them(server, researcher):
    slug = researcher.new_study("pilot")
    pilot = Visitor(server, slug).go_to("rating")
    other = researcher.post(f"/studies/{slug}/design", **FORM | {"executors": ["red", "bc"]})
    assert "pilots or bots have played" in other.text
    assert researcher.post(f"/studies/{slug}/design", **FORM).ok
    assert pilot.go_to("finished").record.kind == "pilot"


def test_a_copy_is_a_draft_with_the_same_design(server, researcher):
    slug = researcher.new_study(pace="step")
    researcher.post("/studies", title="Again", slug=f"{slug}-2", source=slug)
    copy = stored(server, f"{slug}-2")
    assert (copy.status, copy.checkpoints) == ("draft", {})
    assert copy.design == stored(server, slug).design | {"title": "Again"}
    assert "already a study" in researcher.post("/studies", title="Again", slug=slug).text


def test_an_opened_study_plays_its_own_copy_of_a_checkpoint(server, researcher, tmp_path):
    mine = tmp_path / "mine.safetensors"
    shutil.copy(checkpoint_path("bc"), mine)
    sha256 = hashlib.sha256(mine.read_bytes()).hexdigest()
    slug = researcher.new_study(executors=["red", str(mine)])
    mine.write_bytes(b"replaced by an upgrade")

    person = Visitor(server, slug).go_to("ranking").record
    (game,) = rows(server, Game, Game.participant_id == person.id, Game.executor == "mine")
    assert game.checkpoint_sha256 == stored(server, slug).checkpoints["mine"] == sha256
    assert game.checkpoint.startswith(str(server.data))


def test_a_preview_takes_a_draft_to_its_end_and_leaves_no_participant_who_counts(
    server, researcher
):
    slug = researcher.new_study("draft")
    assert "Sign in" in Visitor(server, slug, prefix="preview").text
    for _ in range(2):
        researcher.post(f"/studies/{slug}/preview")
        preview = Visitor(server, slug, researcher.http, "preview")
        assert preview.step == "consent"
        preview.go_to("finished")
    assert [person.kind for person in participants(server, slug)] == ["preview"]
    assert '<span id="finished">0</span>' in researcher.get(f"/studies/{slug}").text

    researcher.post(f"/studies/{slug}/status", status="open")
    assert Visitor(server, slug, researcher.http).step == "consent"


def test_a_study_goes_out_and_comes_back_through_the_command_line(server, researcher, tmp_path):
    slug, file = researcher.new_study(title="日本語 “study”"), tmp_path / "study.toml"
    run("study", "export", slug, *server.storage, "--out", file)
    assert file.read_bytes() == researcher.get(f"/studies/{slug}/study.toml").content
    assert tomllib.loads(file.read_text("utf-8"))["title"] == "日本語 “study”"

    run("study", "import", file, "--slug", f"{slug}-b", *server.storage)
    assert stored(server, f"{slug}-b").design == stored(server, slug).design

    file.write_text(file.read_text("utf-8").replace('"rl"', '"lr"'), "utf-8")
    refused = run("study", "import", file, *server.storage, status=1)
    assert refused.stderr.startswith(f"Error: {file}: executors: 'lr' is not one of red, ")
    assert refused.stderr.count("\n") == 1


def test_only_a_draft_can_be_deleted_and_its_pilots_go_with_it(server, researcher):
    slug = researcher.new_study("pilot")
    game = Visitor(server, slug).go_to("game").page.game_id
    assert researcher.post(f"/studies/{slug}/delete").status_code == 400
    researcher.post(f"/studies/{slug}/status", status="draft")
    assert researcher.post(f"/studies/{slug}/delete").ok
    assert rows(server, Study, Study.slug == slug) == rows(server, Game, Game.id == game) == []
