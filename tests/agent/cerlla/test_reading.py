import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.cerlla import teaching
from agent.cerlla.checkpoints import load_babyai, load_cerlla
from agent.cerlla.examples import Example
from agent.cerlla.executors import Screened
from agent.cerlla.expressions import Not, joined, spell, with_outer_negations
from agent.cerlla.reading import tagger
from agent.cerlla.reading.tags import TAGS, assemble, taggings, truth
from agent.cerlla.reading.vectors import from_vocabulary
from agent.cerlla.reading.vocabulary import english
from agent.cerlla.scoring import Evaluation
from agent.cerlla.wording.held_out import cases, score
from agent.cerlla.wording.training_set import draw
from agent.policy.registry import checkpoint_path
from agent.policy.weight_file import training_record
from game_server.babyai.game import Objection, PickUp
from game_server.babyai.tasks import ATTRIBUTES, EVERY_TASK, HAS, TASKS
from tests.agent.cerlla.test_released import RELEASED
from tests.webapp.visitors import run

CASES = [int((1 << np.arange(18)) @ row) for row in HAS]


@pytest.fixture(scope="module")
def cerlla():
    return load_babyai(checkpoint_path("cerlla"))


@pytest.fixture(scope="module")
def dqn():
    return load_babyai(checkpoint_path("dqn"))


def decide(executor, text):
    (decision,) = executor.decide(PickUp(0, targeted=False).observe(), [text])
    return decision


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Pick up something RED that isn't a ball!", "red and not ball"),
        ("anything but a ball", "not ball"),
        ("green or purple box", "(green or purple) and box"),
        ("not a ball or a key", "not ball and not key"),
        ("neither red nor a box", "not box and not red"),
        ("any key except the blue one", "key and not blue"),
        ("a non-yellow sphere", "ball and not yellow"),
        ("the red key or the blue one", "(blue or red) and key"),
        ("anything except the gray cube", "not (box and grey)"),
        ("a blue note", "blue (passing over: note)"),
        ("could you grab teh purpel crate, please?", "box and purple"),
    ],
)
def test_cerlla_reads_composed_sentences(cerlla, text, reading):
    assert decide(cerlla, text)["reading"] == reading


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("pick up the orange ball", "orange"),
        ("get the red door", "door"),
        ("the key to the north", "north"),
        ("the round red thing", "round"),
        ("hello", "hello"),
        ("pick up the marked object", "marked"),
    ],
)
def test_both_executors_name_what_the_game_lacks_and_stay_put(cerlla, dqn, text, word):
    ours, theirs = decide(cerlla, text), decide(dqn, text)
    assert (ours["objection"], ours["action"]) == (Objection.UNREADABLE, -1)
    assert word in str(ours["unreadable"]).split()
    assert ours.tobytes() == theirs.tobytes()


def test_a_real_word_is_never_corrected_into_another(cerlla):
    vocabulary = cerlla.screen.vocabulary
    slips = (english().edit_distance_1(word) for word in (*ATTRIBUTES, "not", "or", "and", "but"))
    real = english().known(word for near in slips for word in near if word.isalpha())
    assert {"note", "our", "bell", "greet", "boy"} <= real
    assert [w for w in [*real, "north"] if vocabulary.words(w) != [w]] == []
    assert vocabulary.words("teh gren redball") == ["the", "green", "red", "ball"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(max_size=40) | st.sampled_from(["", "...", "red " * 5000, "a" * 9999, "red, " * 25]))
def test_any_text_gets_an_action_or_an_objection(cerlla, dqn, text):
    for executor in (cerlla, dqn):
        decision = decide(executor, text)
        assert (decision["action"] == -1) == bool(decision["objection"])


def test_both_executors_still_do_the_162_tasks(cerlla, dqn):
    assert [t.instruction for t in TASKS if (cerlla.accepts(t.instruction) != t.wanted).any()] == []
    assert Evaluation(EVERY_TASK, 10, 7).of_baseline(dqn.network).mean() >= 0.98


def test_a_study_raises_the_same_notice_whatever_the_executors_own_screen(cerlla, dqn):
    old = load_babyai(RELEASED / "dqn.safetensors")
    for executor in (cerlla, dqn, old):
        decision = decide(Screened(executor, cerlla.screen), "the orange ball")
        assert (decision["objection"], decision["unreadable"]) == (Objection.UNREADABLE, "orange")
    lenient = load_babyai(checkpoint_path("dqn")).screen
    lenient.head.bias.data.fill_(-1000)
    decision = decide(Screened(cerlla, lenient), "the orange ball")
    assert (decision["objection"], decision["unreadable"]) == (Objection.UNPARSED, "")


def test_read_shows_the_objects_accepted_or_abstains():
    def read(*words):
        return run("babyai", "read", *words).stdout

    assert json.loads(read("red, but not a box", "--json"))["accepts"] == ["red key", "red ball"]
    assert json.loads(read("the pink key", "--json")) == {
        "accepts": None,
        "reading": None,
        "unreadable": ["pink"],
    }
    assert read("a", "red", "key") == "Read as: key and red\nAccepts: red key\n"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, TAGS - 1)), min_size=1, max_size=4))
def test_the_taggings_found_for_an_expression_all_mean_what_it_does(tagged):
    symbols, tags = zip(*tagged, strict=True)
    expression = assemble(symbols, tags)
    goals = truth(expression, CASES) % 2**18
    assert truth(with_outer_negations(expression), CASES) % 2**18 == goals
    found = taggings(symbols, goals, HAS).tolist()
    assert {truth(assemble(symbols, each), CASES) % 2**18 for each in found} == {goals}


def test_links_stand_for_brackets():
    assert spell(assemble([1, 3, 8], [0, 0, 2]), ATTRIBUTES) == "(green or purple) and box"
    assert spell(assemble([1, 3, 8], [0, 4, 2]), ATTRIBUTES) == "(box and purple) or green"


def test_names_come_from_the_accepted_examples_whatever_the_words_are(cerlla):
    examples = [
        Example("the red key", joined(False, [4, 0])),
        Example("the red box", joined(False, [4, 7])),
        Example("no blue key", joined(False, [Not(2), 0])),
        Example("the blue box", joined(False, [2, 7])),
        Example("no red", Not(4)),
    ]
    names = tagger.learn_names(cerlla.screen.vocabulary, examples * 15)
    assert names == {"red": 4, "key": 0, "blue": 2, "box": 7}


def test_the_learned_values_tell_which_goals_each_symbol_wants(skills):
    assert np.array_equal(skills.valued_goals(), HAS[list(skills.attributes)])


def test_the_training_set_is_seeded_and_leaves_no_template_marks():
    first, again = (draw(5, ["zebra"], scale=0.05) for _ in range(2))
    assert first.spelled == again.spelled
    assert [each for each in first.spelled if re.search(r"[{}|<>A-Z]", each)] == []
    assert all("[" in each for each in first.impossible)
    assert all(0 < task.wanted.sum() < 18 for task in first.tasks)


def test_scoring_counts_a_guess_at_the_impossible_as_wrong():
    assert [sum(c.wanted is None for c in cases("test")), len(cases("test"))] == [100, 400]
    right = dict(cases("development"))
    assert score(right.get, "development")["exact_rate"] == 1
    guessing = score(lambda text: HAS[0] if right[text] is None else None, "development")
    assert (guessing["exact"], guessing["wrong_rate"]) == (0, 30 / 110)


def test_teaching_writes_checkpoints_that_load_and_keep_their_skills(cerlla, tmp_path, monkeypatch):
    monkeypatch.setattr(teaching, "PASSES", 1)
    monkeypatch.setattr(tagger, "MAX_SEARCHED", 3)
    monkeypatch.setattr(tagger, "NAME_SENTENCES", 3)
    vectors = from_vocabulary(cerlla.screen.vocabulary)
    paths = teaching.teach(RELEASED, tmp_path, vectors, 0, print, scale=0.01)
    assert [load_babyai(path).screen is not None for path in paths] == [True, True]
    ours, theirs = (training_record(path)["wording"] for path in paths)
    assert (
        ours["wordings"] == theirs["wordings"] and min(ours["env_steps"], theirs["env_steps"]) > 0
    )
    assert load_cerlla(paths[0])[1].all == load_cerlla(RELEASED / "cerlla.safetensors")[1].all
