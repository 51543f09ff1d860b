"""What a design may plan to test, and which tests follow from it."""

import pytest

from webapp.core.refusal import Refusal
from webapp.study.analysis_plan import planned_tests
from webapp.study.design import parse_design
from webapp.study.design_file import read_design, write_design

STUDY = {
    "title": "Trust",
    "executors": ["red", "switch", "rl"],
    "conditions": [{"id": "a"}, {"id": "b"}],
    "pages": [
        {"id": "after", "when": "after_executor", "questions": [{"id": "t", "text": "Trust?"}]},
        {"id": "before", "only_in": ["a"], "questions": [{"id": "m", "text": "Mood?"}]},
    ],
    "scales": [{"id": "trust", "items": ["t"]}, {"id": "mood", "items": ["m"]}],
}
PAIR = ["red", "switch"]
UNEVEN = {"conditions": [{"id": "a", "executors": PAIR}, {"id": "b", "executors": ["red", "rl"]}]}


def plan(**changes):
    tests = planned_tests(parse_design(STUDY | changes))
    return [(test.outcome.key, test.kind, test.executors, test.conditions) for test in tests]


def test_without_contrasts_the_plan_is_every_overall_test_of_the_primary_outcome():
    everyone = ("red", "switch", "rl")
    assert plan(primary_outcome="trust") == [
        ("scale:trust", "executors", everyone, ("a", "b")),
        ("scale:trust", "conditions", (), ("a", "b")),
        ("scale:trust", "interaction", everyone, ("a", "b")),
    ]
    assert plan(conditions=[], pages=[], scales=[]) == [("rank", "executors", everyone, (None,))]
    assert plan(**UNEVEN) == [
        ("rank", "executors", ("red", "switch"), ("a",)),
        ("rank", "executors", ("red", "rl"), ("b",)),
    ]


def test_a_contrast_replaces_them_only_if_it_is_about_the_primary_outcome():
    contrasts = [{"executors": PAIR, "outcome": "Rating"}]
    on_rating = ("rating", "executors", ("red", "switch"), ("a",))
    assert plan(**UNEVEN, contrasts=contrasts, primary_outcome="rating") == [on_rating]
    assert plan(**UNEVEN, contrasts=contrasts) == [*plan(**UNEVEN), on_rating]


def test_a_plan_survives_its_study_file(tmp_path):
    design = parse_design(STUDY | {"contrasts": [{"executors": PAIR, "margin": 0.5}]})
    assert read_design(write_design("trust", design).encode(), tmp_path)[1] == design


def one(**contrast):
    return {"contrasts": [contrast]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"primary_outcome": "wins"}, "primary_outcome: should be 'rank' or .* 'trust'"),
        ({"primary_outcome": "t"}, "primary_outcome: 't' is a question"),
        ({"primary_outcome": "mood"}, "primary_outcome: .* nothing to compare"),
        ({"scales": [{"id": "rank", "items": ["t"]}]}, "scales.1.id: 'rank' is kept"),
        (one(executors=["red"]), "contrasts.1.executors: name two"),
        (one(executors=["red", "bc"]), "contrasts.1.executors: 'bc' is not among"),
        (one(conditions=["a", "c"]), "contrasts.1.conditions: there is no condition 'c'"),
        (one(conditions=["a", "b"]), "contrasts.1.executors: name the executor whose rank"),
        (one(conditions=["a", "b"], outcome="mood"), "contrasts.1.conditions: .* not asked in 'b'"),
        (one(executors=PAIR, outcome="mood"), "contrasts.1.executors: the scale is asked once"),
        (one(executors=PAIR, outcome="win_rate", margin=10), "contrasts.1.margin: .* as 0.1"),
        (one(executors=PAIR, margin=0), "contrasts.1.margin: should be greater than 0"),
        (one(executors=PAIR, outcome="rating") | {"rating": False}, "contrasts.1.outcome: there"),
        (one(executors=["switch", "rl"]) | UNEVEN, "contrasts.1.executors: nobody has both"),
        (one(executors=PAIR, conditions=["b"]) | UNEVEN, "condition 'b' does not have 'switch'"),
        (one(executors=["red"], conditions=["a", "b"]) | UNEVEN, "ranks among different"),
        ({"contrasts": [{"executors": PAIR}, {"executors": PAIR[::-1]}]}, "contrasts.2.* same"),
    ],
)
def test_a_plan_that_the_study_could_not_answer_is_refused_at_its_field(changes, message):
    with pytest.raises(Refusal, match=message):
        parse_design(STUDY | changes)
