import hashlib
import re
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
QUESTION = {"questions": "", "questions.1": "", "questions.1.id": "q"}
QUESTION |= {"questions.1.text": "Why?", "questions.1.kind": "scale"}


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
        ({"executors": ["red"]}, "Executors: should have at least 2"),
        ({"opponents": "hard"}, "Opponents: unknown player"),
        ({"target_size": "many"}, "Target size: should be a whole number"),
        ({"checkpoints": "mine"}, "as NAME = PATH"),
        ({"checkpoints": "mine = /nowhere.safetensors"}, "Your own checkpoints: /nowhere"),
        ({"checkpoints": "mine = /one\nmine = /two"}, "Your own checkpoints: /one and /two"),
        ({"primary_outcome": "win_rate"}, "Primary outcome: a win rate needs 1 or more scored"),
        ({"recruitment": "prolific"}, "Code when completed: Prolific needs"),
        ({"exclusions.min_commands": -1}, "Exclude below this many commands: should be"),
        (QUESTION | {"questions.1.id": "a b"}, "Question 1, Name in the data: "),
        (QUESTION | {"questions.1.expected": "6"}, "Question 1, Right answer: must be one of"),
    ]:
        answer = researcher.post(f"/studies/{slug}/design", **FORM | wrong)
        assert answer.status_code == 400
        assert message in answer.text.partition("Nothing was saved.")[2].partition("</p>")[0]
        assert message in answer.text.partition('id="fault">')[2].partition("</span>")[0]
        assert 'aria-invalid="true"' in answer.text
        assert ">Agreed?</textarea>" in answer.text


def stamp_on(page):
    return re.search(r'name="seen" value="(\w+)"', page.text)[1]


def test_the_later_of_two_who_save_is_told_keeps_their_text_and_may_then_save(server, researcher):
    slug = researcher.new_study("draft")
    path = f"/studies/{slug}/design"
    form = FORM | {"seen": stamp_on(researcher.get(path))}
    for _ in range(2):  # a double click
        assert researcher.post(path, **form | {"consent": "The first's"}).ok
    later = researcher.post(path, **form | {"consent": "The second"})
    assert (later.status_code, stored(server, slug).design["consent"]) == (409, "The first's")
    assert ">The second</textarea>" in later.text
    assert "The first&#39;s" in later.text.partition('id="differences"')[2].partition("</dl>")[0]
    assert researcher.post(path, **form | {"consent": "The second", "seen": stamp_on(later)}).ok
    assert stored(server, slug).design["consent"] == "The second"


def test_opening_freezes_only_the_design_that_is_on_the_screen(server, researcher):
    slug = researcher.new_study("draft")
    path, saved = f"/studies/{slug}/design", FORM | QUESTION
    earlier = stamp_on(researcher.get(path))
    shown = researcher.post(path, **saved)
    assert "Obedience rating" in shown.text.partition('id="to-freeze"')[2].partition("</dl>")[0]
    opening = saved | {"open": "yes", "freeze": "on", "seen": stamp_on(shown)}
    for change, status in [
        ({"seen": earlier}, 409),
        ({"target_size": 11}, 409),
        ({"executors": ["red", "bc"]}, 409),
        ({"questions.1.required": "no"}, 409),
        ({"exclusions.failed_check": "no"}, 409),
        ({"freeze": None}, 400),
    ]:
        assert researcher.post(path, **opening | change).status_code == status, change
        assert stored(server, slug).status == "draft"
    assert researcher.post(path, **opening).ok
    assert stored(server, slug).status == "open"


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
