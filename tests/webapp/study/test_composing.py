"""A design's pages, questions, scales and stages, without a server."""

import re

import pytest

from tests.conftest import ROOT
from webapp.admin.designing import balanced_size
from webapp.core.refusal import Refusal
from webapp.study.answering import DECLINED, lay_out
from webapp.study.design import parse_design
from webapp.study.design_file import read_design, write_design
from webapp.study.timeline import expected_minutes, steps_of

BASE = {"title": "t", "executors": ["red", "rl"], "tutorial": False, "scored_games": 1}


def design(**fields):
    return parse_design(BASE | {"questions": []} | fields)


def question(name="q", **fields):
    return {"id": name, "text": "t"} | fields


def page(name="p", **fields):
    return {"id": name, "text": "t"} | fields


def outline(design):
    return " ".join(getattr(step, "page_id", step.name) for step in steps_of(design))


@pytest.mark.parametrize(
    ("fields", "steps"),
    [
        ({}, "practice practice ranking scored scored"),
        ({"practice_games": 0}, "scored scored ranking"),
        ({"ranking": False, "primary_outcome": "vote_share"}, "practice practice scored scored"),
        (
            {
                "demonstration_games": 1,
                "stage_order": ["Demonstration", "practice", "scored", "ranking"],
            },
            "demonstration practice practice scored scored ranking",
        ),
        (
            {"pages": [page("a", when="After game"), page("b", when="after_ranking")]},
            "practice practice ranking b scored a scored a",
        ),
        (
            {"practice_games": 2, "pages": [page(when="after_executor", stage="both")]},
            "practice practice p practice practice p ranking scored p scored p",
        ),
        (
            {
                "scored_games": 0,
                "instructions": "t",
                "questions": [question()],
                "pages": [page("z", when="end"), page("a", questions=[question("r")]), page("b")],
            },
            "instructions a b practice practice ranking z questions",
        ),
    ],
)
def test_stages_and_pages_stand_where_the_design_says(fields, steps):
    assert outline(design(rating=False, **fields)) == steps


def test_a_condition_overrides_only_what_it_names_and_the_longest_sets_the_time():
    whole = design(
        pace="realtime",
        instructions="For all",
        conditions=[{"id": "a"}, {"id": "B", "pace": "step", "instructions": ""}],
        pages=[page(only_in=["b"], when="end", questions=[question()])],
    )
    a, b = whole.groups.values()
    assert (a.pace, a.examples) == ("realtime", whole.examples)
    assert (b.pace, b.examples) == ("step", whole.examples)
    assert [[each.id for each in group.all_pages] for group in (a, b)] == [["instructions"], ["p"]]
    assert expected_minutes(a) < expected_minutes(b) == expected_minutes(whole)
    assert whole.model_dump()["conditions"][0] == {"id": "a"}


def test_the_size_that_balances_a_study_counts_conditions_and_their_own_orders():
    three = {"executors": ["red", "rl", "bc"]}
    groups = [{"id": "all"}, {"id": "two", "executors": ["red", "rl"]}]
    assert balanced_size(design(**three)) == 6
    assert balanced_size(design(conditions=[{"id": "a"}, {"id": "b"}, {"id": "c"}])) == 6
    assert balanced_size(design(**three, conditions=groups)) == 12


def test_the_mixed_example_is_written_and_read_back_whole():
    slug, mixed = read_design((ROOT / "docs/examples/mixed.toml").read_bytes(), ROOT)
    _, again = read_design(write_design(slug, mixed).encode(), ROOT)
    assert again.model_dump() == mixed.model_dump()


TWO = [question("a"), question("b")]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"practice_games": 0, "scored_games": 0}, "practice_games: a study needs"),
        ({"stage_order": ["practice", "ranking"]}, "list 'scored', or set scored_games = 0"),
        ({"stage_order": ["ranking", "practice", "scored"]}, "'practice' must come before 'rank"),
        ({"ranking": False}, "primary_outcome:"),
        ({"pages": [page(), page()]}, "pages: 'p' appears more than once"),
        ({"pages": [page(text="")]}, "pages.1.text:"),
        ({"pages": [page("questions")]}, "pages.1.id:"),
        ({"pages": [page(only_in=["x"])]}, "pages.1.only_in: there is no condition 'x'"),
        ({"pages": [page(stage="scored")]}, "pages.1.stage: only for"),
        ({"pages": [page(text="![](https://example.org/a.png)")]}, "Upload the picture"),
        ({"pages": [page(text="![](a.svg)")]}, "pages.1.text: 'a.svg' is not"),
        ({"pages": [page(kind="check", questions=TWO)]}, "pages.1.questions.1.expected:"),
        ({"questions": TWO, "pages": [page(questions=TWO)]}, "pages.1.questions: 'a' appears"),
        ({"questions": [question(points=12)]}, "questions.1.points: should be less"),
        ({"questions": [question(labels=["a", "b"])]}, "questions.1.labels: there are 2 for 5"),
        ({"questions": [question(kind="grid")]}, "questions.1.items:"),
        ({"questions": [question(max=7)]}, "questions.1.max: only for the kind slider or number"),
        ({"questions": [question(kind="number", min=3, max=3)]}, "questions.1.max: should be"),
        ({"questions": [question(kind="slider", step=7)]}, "questions.1.step:"),
        ({"questions": [question(kind="slider", expected="101")]}, "questions.1.expected:"),
        ({"scales": [{"id": "s", "items": ["a"]}]}, "scales.1.items: no question"),
        (
            {"questions": TWO, "scales": [{"id": "s", "items": ["a"], "reversed": ["b"]}]},
            "scales.1.reversed:",
        ),
        (
            {
                "questions": [question("a"), question("b", points=7)],
                "scales": [{"id": "s", "items": ["a", "b"]}],
            },
            "differ in their range",
        ),
        (
            {
                "questions": TWO[:1],
                "pages": [page(when="after_game", questions=TWO[1:])],
                "scales": [{"id": "s", "items": ["a", "b"]}],
            },
            "scales.1.items: they must all be asked once",
        ),
        ({"conditions": [{"id": "a", "seed": 2}]}, "conditions.1.seed: there is no such field"),
        ({"conditions": [{"id": "a", "opponents": ["hard"]}]}, "conditions.1.opponents.1:"),
        ({"conditions": [{"id": "a", "executors": ["red", "bc"]}]}, "conditions.1.executors: 'bc'"),
        ({"conditions": [{"id": "a", "executors": ["red"]}]}, "conditions.1.executors: a ranking"),
    ],
)
def test_a_mistake_is_named_at_its_field(fields, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        design(**fields)


def asked(**fields):
    (block,) = lay_out(design(questions=[question(**fields)]).all_pages[0], "seed", None)
    return block.rows[0]


@pytest.mark.parametrize(
    ("fields", "sent", "stored"),
    [
        ({"points": 11, "first": 0}, ["0"], "0"),
        ({"points": 7, "first": -3}, ["-3"], "-3"),
        ({"kind": "several", "options": ["b", "a", "c"]}, ["b", "a", "b"], "a\nb"),
        ({"kind": "number", "min": 0, "step": 0.1}, [" 0.30 "], "0.3"),
        ({"kind": "number"}, ["100"], "100"),
        ({"kind": "slider"}, ["-0"], "0"),
        ({"kind": "slider", "required": False}, [""], ""),
        ({"kind": "text", "prefer_not_to_say": True}, ["a secret", DECLINED], None),
    ],
)
def test_an_answer_is_stored_in_one_spelling(fields, sent, stored):
    assert asked(**fields).read(sent) == stored


@pytest.mark.parametrize(
    ("fields", "sent", "message"),
    [
        ({"points": 2}, ["3"], "choose one of the answers"),
        ({}, ["1", "2"], "choose one of the answers"),
        ({}, [DECLINED], "choose one of the answers"),
        ({"kind": "several", "options": ["a", "b"]}, [], "Please answer question 1."),
        ({"kind": "slider"}, [""], "Please answer question 1."),
        ({"kind": "number", "min": 18, "max": 99}, ["17"], "a whole number from 18 to 99"),
        ({"kind": "number"}, ["1.5"], "a whole number."),
        ({"kind": "number", "max": 1, "step": 0.5}, ["nan"], "up to 1, in steps of 0.5"),
        ({"kind": "number"}, ["9" * 400], "a whole number."),
        ({"kind": "grid", "items": [question("row")]}, [], "every row of question 1"),
    ],
)
def test_an_answer_that_is_not_on_offer_is_refused(fields, sent, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        asked(**fields).read(sent)


@pytest.mark.parametrize(
    ("rule", "answers", "score"),
    [
        ({}, {"a": 7, "b": 2, "c": 5}, 6),
        ({"score": "sum"}, {"a": 7, "b": 2, "c": 5}, 18),
        ({"score": "percent"}, {"a": 4, "b": 4, "c": 4}, 50),
        ({}, {"a": 7, "b": 2}, None),
        ({"score": "sum", "min_answered": 2}, {"a": 7, "b": 2}, 19.5),
    ],
)
def test_a_scale_is_scored_by_its_rule(rule, answers, score):
    whole = design(
        questions=[question(name, points=7) for name in "abc"],
        scales=[{"id": "s", "items": list("abc"), "reversed": ["b"]} | rule],
    )
    (scale,) = whole.scales
    assert scale.score_of(scale.keyed(answers, whole.all_items), whole.all_items) == score
