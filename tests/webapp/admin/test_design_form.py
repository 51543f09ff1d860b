"""The design form loses nothing, whether it was saved before or has only been typed."""

import io
import random
from dataclasses import replace

import pytest
from PIL import Image

from tests.webapp.admin.design_page import DesignPage
from tests.webapp.admin.test_designing import stored
from webapp.admin.design_form import typed, values
from webapp.admin.design_form.controls import SWITCHES
from webapp.admin.design_form.layout import CONTROLS
from webapp.study.design import Design, parse_design

QUESTIONS = [
    {"id": "age", "text": "Age,\nin years", "kind": "number", "min": 18, "max": 99.5, "step": 0.5},
    {"id": "sure", "text": "How sure?", "kind": "slider", "low": "Unsure", "required": False},
    {"id": "plays", "text": "<b>?", "kind": "several", "options": ["a, b", "c"], "shuffle": True},
    {"id": "mood", "text": "Mood", "points": 3, "first": -1, "labels": ["Bad", "So-so", "Good"]},
    {"id": "awake", "text": "Type cat", "kind": "text", "expected": "cat"},
]
GRID = {"id": "trust", "text": "This one", "kind": "grid", "points": 7, "prefer_not_to_say": True}
GRID["items"] = [{"id": f"t{n}", "text": f"Item {n}"} for n in (1, 2)]
GRID["items"].append({"id": "t3", "text": "Pick 2", "expected": "2"})
CHECK = {"id": "goal", "text": "Goal?", "kind": "several", "options": ["x", "y", "z"]}
CHECK |= {"expected": ["x", "z"], "explanation": "It is x and z."}
FULL = {
    "title": "Everything “set”",
    "consent": "Two\n\nparagraphs",
    "instructions": "Read **this**",
    "executors": ["rl", "bc", "red"],
    "tutorial": False,
    "practice_games": 2,
    "scored_games": 1,
    "demonstration_games": 1,
    "rating": False,
    "ranking": False,
    "stage_order": ["practice", "demonstration", "scored"],
    "pace": "step",
    "opponents": ["idle", "simple:archer"],
    "examples": ["mine, then attack"],
    "autopilot": 0.25,
    "read_back": True,
    "seed": 7,
    "target_size": 12,
    "close_at_target": False,
    "primary_outcome": "win_rate",
    "recruitment": "other",
    "recruiter": {"name": "Panel", "id_parameter": "pid", "return_url": "https://p.example/{id}"},
    "bonus": {"per_win": 0.25, "cap": 1.0, "currency": "CHF"},
    "language": "es",
    "texts": [{"original": "Executor {letter}", "instead": "Robot\n{letter}"}],
    "reaction_seconds": 0.0,
    "max_calls": 40,
    "exclusions": {
        "failed_check": False,
        "failed_comprehension": False,
        "min_commands": 3,
        "max_absent_minutes": 9,
    },
    "completion_codes": {"completed": "007", "no_consent": "N", "failed_check": "F"},
    "questions": QUESTIONS,
    "conditions": [
        {"id": "plain", "instructions": "", "examples": [], "autopilot": "allowed"},
        {"id": "told", "instructions": "Hi", "pace": "typing", "executors": ["red", "rl"]},
        {"id": "hard", "opponents": ["strong"], "examples": ["attack"], "read_back": False},
    ],
    "pages": [
        {"id": "intro", "title": "Hello", "text": "Text", "only_in": ["told", "plain"]},
        {"id": "quiz", "kind": "check", "retries": 0, "shuffle": True, "questions": [CHECK]},
        {"id": "after", "when": "after_executor", "stage": "both", "questions": [GRID]},
    ],
    "scales": [
        {
            "id": "trust",
            "items": ["t2", "t1"],
            "reversed": ["t1"],
            "score": "sum",
            "min_answered": 1,
        }
    ],
    "contrasts": [
        {"outcome": "trust", "conditions": ["told", "plain"]},
        {"outcome": "vote_share", "executors": ["red", "rl"], "margin": 0.1},
    ],
}


@pytest.fixture
def full(researcher):
    return DesignPage(researcher, researcher.new_study("draft", **FULL))


@pytest.fixture
def blank(researcher):
    return DesignPage(researcher, researcher.new_study("draft", questions=[]))


def layouts_with_one_control_less(controls):
    for place, control in enumerate(controls):
        before, after = controls[:place], controls[place + 1 :]
        if control.name not in SWITCHES:
            yield control.name, (*before, *after)
        for name, parts in layouts_with_one_control_less(control.parts):
            yield f"{control.name}.{name}", (*before, replace(control, parts=parts), *after)


def test_saving_an_untouched_form_changes_nothing_and_it_can_then_be_opened(server, full):
    before = stored(server, full.slug).design
    saved = full.send()
    assert (saved.response.status_code, saved.fault) == (200, None)
    assert stored(server, full.slug).design == before
    assert saved.send(open="yes", freeze="on").response.ok
    assert stored(server, full.slug).status == "open"


def test_every_field_of_the_design_is_kept_when_the_form_does_not_send_it(server, full):
    before = stored(server, full.slug).design
    for name in Design.model_fields:
        unsent = {field: None for field in full.fields if field.partition(".")[0] == name}
        assert full.send(unsent).response.ok, name
        assert stored(server, full.slug).design == before, name


def test_a_field_at_any_depth_is_kept_when_it_has_no_control(monkeypatch):
    design = parse_design(FULL)
    for name, controls in layouts_with_one_control_less(CONTROLS):
        monkeypatch.setattr(typed, "CONTROLS", controls)
        monkeypatch.setattr(values, "CONTROLS", controls)
        again = values.design_from(typed.from_design(design), design)
        assert again.model_dump() == design.model_dump(), name


def test_a_row_takes_its_unshown_fields_with_it_when_it_moves(server, full):
    unshown = {"pages.1": '{"title": "Carried"}', "pages.1.title": None}
    moved = full.send(unshown, edit="down pages 1")
    assert (moved["pages.2.id"], moved.focused) == ("intro", "pages.2.title")
    assert moved.send({"pages.2.title": None}).response.ok
    assert [page["title"] for page in stored(server, full.slug).design["pages"]] == [
        None,
        "Carried",
        None,
    ]


@pytest.mark.parametrize(
    ("field", "wrong", "sentence"),
    [
        ("pages.3.questions.1.points", "seven", "Page 3, Question 1, Points: should be a whole"),
        ("pages.3.questions.1.items.2.text", "", "Page 3, Question 1, Item 2, Wording: cannot be"),
        ("pages.2.questions.1.expected", "w", "Page 2, Question 1, Right answer: must be one of"),
        ("questions.4.labels", "Bad", "Question 4, A label for every point: there are 1 for 3"),
        ("conditions.3.opponents", "hard", "Condition 3, Its opponents: unknown player"),
        ("contrasts.2.margin", "a bit", "Contrast 2, Equivalence margin: should be a number"),
        ("stage_order", "scored", "Order of the stages: list 'practice'"),
    ],
)
def test_a_mistake_is_marked_at_its_field_and_all_that_was_typed_stays(
    full, field, wrong, sentence
):
    changes = {field: [wrong], "pages.1.text": ["New\r\n& unsaved"], "questions.1.options": ["x"]}
    answer = full.send(changes)
    assert answer.response.status_code == 400
    assert answer.fault.startswith(sentence)
    assert answer.invalid == answer.focused == field
    assert answer.fields | {"csrf_token": ""} == full.fields | changes | {"csrf_token": ""}


def test_rows_are_added_pasted_and_removed_without_saving_until_save(server, blank):
    before = stored(server, blank.slug).design
    page = blank.send({"title": "Typed"}, edit="add pages 2")
    assert (page["pages.1.id"], page["pages.1.questions.1.id"]) == ("page1", "q1")
    grid = {"text": "It", "kind": "grid", "id": "Trust", "items": "Helps\r\n\r\nHinders\r\nHums"}
    page = page.send(
        {f"pages.1.questions.1.{name}": value for name, value in grid.items()}, edit="add scales 1"
    )
    assert 'name="scales.1.items" value="trust_2"' in page.response.text
    page = page.send({"scales.1.items": ["trust_1"]}, edit="remove pages.1.questions.1.items 2")
    assert "Unsaved changes" in page.response.text.partition('class="badge warning">')[2]
    assert stored(server, blank.slug).design == before

    assert page.send().response.ok
    design = parse_design(stored(server, blank.slug).design)
    assert {name: item.text for name, item in design.all_items.items()} == {
        "trust_1": "Helps",
        "trust_3": "Hums",
    }
    assert (design.title, design.scales[0].items) == ("Typed", ("trust_1",))


def test_changing_a_kind_drops_only_what_the_new_kind_cannot_have(server, full):
    assert full.send({"questions.3.kind": "text", "exclusions.max_absent_minutes": ""}).response.ok
    design = parse_design(stored(server, full.slug).design)
    assert (design.questions[2].text, design.questions[2].options) == ("<b>?", ())
    assert design.exclusions.max_absent_minutes is None


@pytest.mark.parametrize("edit", ["", "add title 1", "add pages 9", "up pages.9.questions 1"])
def test_a_button_that_names_no_row_is_refused(blank, edit):
    assert blank.send(edit=edit).response.status_code == 400


def test_pictures_are_uploaded_copied_and_deleted_beside_unsaved_text(researcher, blank):
    noise = io.BytesIO()  # larger than any other request may be
    Image.frombytes("RGB", (400, 400), random.Random(1).randbytes(480_000)).save(noise, "PNG")
    text = {"instructions": "![Map](my%20map.png)"}
    page = blank.send(text, {"pictures": ("notes.png", b"words")}, upload="yes")
    assert "notes.png cannot be read" in page.fault
    page = page.send(files={"pictures": ("My Map.PNG", noise.getvalue())}, upload="yes")
    assert "![Description](my%20map.png)" in page.response.text
    assert page["instructions"] == text["instructions"]
    page = page.send()
    assert "not uploaded" not in page.response.text

    researcher.post("/studies", title="Again", slug=f"{blank.slug}-2", source=blank.slug)
    assert "not uploaded: my map.png" in page.send(remove_picture="my map.png").response.text
    address = f"{researcher.server.url}/preview/{blank.slug}-2/pictures/my%20map.png"
    assert researcher.http.get(address).content == noise.getvalue()
