"""A researcher's own pages and conditions, on a real server."""

import io
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import tomlkit
from PIL import Image

from tests.webapp.visitors import SHORT, Visitor, go_idle, participants, read_csv, rows, run
from webapp.storage.models import Answer, Game
from webapp.study.answering import DECLINED

QUICK = {"scored_games": 0, "questions": []}
CHECK = {
    "id": "rules",
    "kind": "check",
    "retries": 1,
    "questions": [
        {"id": "sum", "text": "1 + 1?", "kind": "number", "expected": 2, "explanation": "Count."},
        {
            "id": "odd",
            "text": "Odd?",
            "kind": "several",
            "options": ["1", "2", "3"],
            "expected": ["3", "1"],
        },
    ],
}


def export(server, slug, out, *options, command="export"):
    run(command, *server.storage, "--study", slug, "--out", out, *options)
    return {file.stem: read_csv(file.read_bytes()) for file in out.glob("*.csv")}


def answer(visitor, **given):
    return visitor.submit("answers", **{f"answer.{name}": value for name, value in given.items()})


def test_a_check_explains_retries_and_in_the_end_gives_the_answers(server, researcher, tmp_path):
    slug = researcher.new_study(pages=[CHECK], completion_codes={"completed": "C"}, **QUICK)
    learner, lost = (Visitor(server, slug).go_to("check") for _ in range(2))
    assert "Count." not in learner.text
    assert answer(learner, sum="x", odd=["1"]).status == 400  # and it uses up no try
    first_try = learner.page.forms["answers"]
    answer(learner, sum="3", odd=["1", "3"])
    assert "Not quite. Count." in learner.text and "1 more try" in learner.text
    assert learner.page.forms["answers"].ticked == {"answer.odd": ["1", "3"]}
    learner.submit("answers", first_try, **{"answer.sum": "3", "answer.odd": "1"})
    assert answer(learner, sum="2.0", odd=["1", "3"]).step == "game"

    answer(answer(lost, sum="2", odd="1"), sum="2", odd=["1", "2", "3"])
    assert "That was the last try" in lost.open().text and "<b>3; 1</b>" in lost.text
    assert lost.submit("answers").go_to("finished").code("completion") == "C"
    learner.go_to("finished")

    tables = export(server, slug, tmp_path)
    assert [
        (row["failed_comprehension"], row["failed_check"], row["exclusion_reason"])
        for row in tables["participants"]
    ] == [("false", "false", ""), ("true", "false", "Rule: failed a comprehension check")]
    assert [row["passed"] for row in tables["pages"]] == ["false", "true", "false", "false", ""]
    sums = [row for row in tables["questionnaires"] if row["question"] == "sum"]
    assert [(row["attempt"], row["answer"]) for row in sums[:2]] == [("1", "3"), ("2", "2")]


def test_pages_follow_each_game_and_each_executor_though_practice_is_repeated(
    server, researcher, tmp_path
):
    mood = {"id": "mood", "text": "With {executor}?", "prefer_not_to_say": True}
    pages = [
        {"id": "each", "when": "after_game", "questions": [mood]},
        {"id": "once", "when": "after_executor", "text": "That was **{executor}** <i>"},
    ]
    scales = [{"id": "s", "items": ["mood"], "reversed": ["mood"]}]
    slug = researcher.new_study(pages=pages, scales=scales, **QUICK)
    visitor = Visitor(server, slug).go_to("rating").submit("rating", obedience="3", again="yes")
    assert "With Executor A?" in visitor.text
    answer(answer(visitor, mood="1").go_to("questions"), mood="2")
    assert "<strong>Executor A</strong> &lt;i&gt;" in visitor.text
    answer(visitor.go_to("questions"), mood=DECLINED).go_to("ranking")
    assert "Resigned" not in visitor.text  # an outcome would colour the ranking
    answer(visitor.submit("again", label="Executor A").go_to("questions"), mood="5")
    assert visitor.step == "ranking"

    a, b = visitor.record.executors.split()
    tables = export(server, slug, tmp_path)
    assert [(row["game_number"], row["executor"], row["score"]) for row in tables["scales"]] == [
        ("1", a, "5.0"),
        ("2", a, "4.0"),
        ("3", b, ""),
        ("4", a, "1.0"),
    ]
    assert [row["declined"] for row in tables["questionnaires"]].index("true") == 2
    assert [row["executor"] for row in tables["pages"] if row["page"] == "once"] == [a, b]


def test_attention_checks_count_on_any_page(server, researcher):
    grid = {"id": "g", "text": "t", "kind": "grid"}
    grid["items"] = [{"id": "pick", "text": "Choose 2.", "expected": "2"}]
    pages = [{"id": "first", "questions": [grid]}]
    slug = researcher.new_study(pages=pages, scored_games=0)
    visitor = answer(Visitor(server, slug).go_to("questions"), pick="3").go_to("finished")
    assert visitor.record.exclusion == "Rule: failed an attention check"


def test_a_random_order_outlasts_a_reload_and_is_stored(server, researcher):
    options = list("abcdefghijkl")
    asked = [
        {"id": name, "text": "t", "kind": "choice", "options": options, "shuffle": True}
        for name in options
    ]
    slug = researcher.new_study(pages=[{"id": "p", "questions": asked, "shuffle": True}])
    orders = []
    for _ in range(2):
        visitor = Visitor(server, slug).go_to("questions")
        shown = list(visitor.page.forms["answers"].choices.items())
        assert list(visitor.open().page.forms["answers"].choices.items()) == shown
        answer(visitor, **dict.fromkeys(options, "a"))
        stored = rows(server, Answer, Answer.participant_id == visitor.record.id)
        stored.sort(key=lambda row: row.place)
        assert [(f"answer.{row.question}", row.choices.split()) for row in stored] == shown
        orders.append(([name for name, _ in shown], dict(shown)["answer.a"]))
    assert all(one != other for one, other in zip(*orders, strict=True))


def test_conditions_and_orders_stay_balanced_through_a_rush_and_drop_outs(server, researcher):
    slug = researcher.new_study(conditions=[{"id": name} for name in "abc"])
    crowd = [Visitor(server, slug) for _ in range(12)]
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda visitor: visitor.submit("consent"), crowd))
    people = participants(server, slug)
    assert list(Counter((p.condition, p.executors) for p in people).values()) == [2] * 6

    for gone in people[:4]:
        go_idle(server, gone)
    newcomers = [Visitor(server, slug).submit("consent").record for _ in range(4)]
    cells = [sorted((p.condition, p.executors) for p in each) for each in (newcomers, people[:4])]
    assert cells[0] == cells[1]


GROUPS = {
    "ranking": False,
    "rating": False,
    "primary_outcome": "vote_share",
    "practice_games": 0,
    "questions": [],
    "instructions": "For everyone",
    "conditions": [
        {"id": "usual", "executors": ["red"]},
        {
            "id": "slowly",
            "executors": ["rl"],
            "instructions": "Take your time",
            "pace": "step",
            "opponents": ["idle"],
            "examples": ["dig a moat"],
        },
    ],
}


def test_each_condition_gets_its_own_study_and_never_sees_its_name(server, researcher, tmp_path):
    slug = researcher.new_study(**GROUPS)
    got = {}
    for visitor in [Visitor(server, slug).go_to("finished") for _ in range(2)]:
        seen = "".join(page.response.text for page in visitor.pages)
        assert not re.search("usual|slowly", seen)
        (game,) = rows(server, Game, Game.participant_id == visitor.record.id)
        words = re.findall("For everyone|Take your time|dig a moat", seen)
        got[visitor.record.condition] = (game.executor, game.pace, game.opponent, set(words))
    assert got == {
        "usual": ("red", "typing", "medium:random", {"For everyone"}),
        "slowly": ("rl", "step", "idle", {"Take your time", "dig a moat"}),
    }
    assert "slowly: rl" in researcher.get(f"/studies/{slug}").text
    people = export(server, slug, tmp_path)["participants"]
    assert {row["condition"] for row in people} == set(got)


def test_only_a_researchers_preview_can_choose_its_condition(server, researcher):
    slug = researcher.new_study(**GROUPS)
    for condition, words in (("slowly", "Take your time"), ("usual", "For everyone")):
        preview = Visitor(server, slug, researcher.http, "preview", condition=condition)
        assert words in preview.submit("consent").text
        assert words in preview.open(condition=condition).text
    assert "no condition" in preview.open(condition="other").text
    for _ in range(2):
        Visitor(server, slug, condition="slowly").submit("consent")
    people = [person for person in participants(server, slug) if person.kind == "human"]
    assert {person.condition for person in people} == {"usual", "slowly"}


@pytest.fixture
def png():
    Image.new("RGB", (4, 3)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_a_picture_comes_from_beside_the_study_file_and_only_participants_get_it(
    server, researcher, tmp_path, png
):
    file, picture = tmp_path / "pictured.toml", tmp_path / "art/The Map.PNG"
    file.write_text(tomlkit.dumps(SHORT | {"instructions": "![Map](<art/The Map.PNG>)"}))
    load = ("study", "import", file, "--replace", *server.storage)
    open_study = ("study", "status", "pictured", "open", *server.storage)
    assert "the map.png" in run(*load).stderr
    assert "Upload the pictures" in run(*open_study, status=1).stderr
    picture.parent.mkdir()
    for content, cause in ((b"<html>", "cannot be read"), (png + bytes(2_000_000), "2 MB")):
        picture.write_bytes(content)
        assert cause in run(*load, status=1).stderr
    picture.write_bytes(png)
    run(*load)
    run(*open_study)

    visitor = Visitor(server, "pictured").go_to("instructions")
    address = server.url + re.search(r'<img src="([^"]+)" alt="Map"', visitor.text)[1]
    served = visitor.http.get(address)
    assert (served.content, served.headers["Content-Type"]) == (png, "image/png")
    assert Visitor(server, "pictured").http.get(address).status_code == 404
    assert researcher.http.get(address.replace("/s/", "/preview/")).content == png

    (copy := tmp_path / "copy").mkdir()
    run("study", "export", "pictured", "--out", copy / "again.toml", *server.storage)
    assert not run("study", "import", copy / "again.toml", "--slug", "p2", *server.storage).stderr
