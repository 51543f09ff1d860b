import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import ROOT
from webapp.core.refusal import Refusal
from webapp.study.design import Design, Exclusions, parse_design
from webapp.study.design_file import read_design, write_design
from webapp.study.page_design import PageDesign
from webapp.study.questions import Question
from webapp.study.scales import Scale

FOLDER = Path("/studies")
FILE = '''\
slug = "spring"
title = "Café study ✓"
consent = """
First line.

Second line.
"""
executors = ["red", "rl", "bc"]
pace = "step"

[[questions]]
id = "age"
text = "Are you over 18?"
kind = "choice"
options = ["Yes", "No"]
'''


def read(text):
    return read_design(text.encode(), FOLDER)


def test_a_file_saved_by_notepad_reads_like_a_clean_one():
    slug, design = read(FILE)
    assert (slug, design.title, design.consent) == (
        "spring",
        "Café study ✓",
        "First line.\n\nSecond line.",
    )
    assert read("\ufeff" + FILE.replace("\n", "\r\n")) == (slug, design)


def test_letter_case_and_stray_spaces_in_names_do_not_matter():
    assert read(FILE.replace('"red"', '" RED "').replace('"step"', '"Step"')) == read(FILE)


def test_a_checkpoint_path_is_named_after_its_file_and_starts_from_the_files_folder():
    _, design = read(FILE.replace('"bc"', '"runs/Mine.safetensors"'))
    assert design.executors == ("red", "rl", "mine")
    assert design.checkpoints == {"mine": str(FOLDER / "runs/Mine.safetensors")}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title =", "titel =", "titel: there is no such field"),
        ('title = "Café study ✓"', "", "title: Field required"),
        ('"red", "rl", "bc"', '"red"', "executors: should have at least 2 items"),
        ('"bc"', ", ".join(f'"e{n}"' for n in range(7)), "executors: should have at most 8 items"),
        ('"bc"', '"RED"', "executors: 'red' appears more than once"),
        ('["red", "rl", "bc"]', '"red, rl"', "executors: should be a list"),
        ('"step"', '"fast"', "pace: should be 'realtime', 'typing' or 'step'"),
        ('pace = "step"', "scored_games = -1", "scored_games: should be greater"),
        ('pace = "step"', 'opponents = ["idle", "hard"]', "opponents.2: unknown player 'hard'"),
        ('pace = "step"', 'recruitment = "prolific"', "completion_codes.completed: Prolific"),
        ('pace = "step"', "checkpoints.x = 'x'", "checkpoints: 'x' is not among the executors"),
        ('["Yes", "No"]', '["Yes"]', "questions.1.options: a choice needs at least two options"),
        ('kind = "choice"', 'kind = "essay"', "questions.1.kind: should be"),
        ('id = "age"', 'id = "age"\nexpected = "Maybe"', "questions.1.expected: must be one of"),
        ('"step"', "step", "line 9"),
        ('"bc"', r'"C:\Users\me\a.safetensors"', "write a path in single quotes"),
        ('"step"', "[" * 5000, "too deeply nested"),
        ('pace = "step"', "a." * 20_000 + "a = 1", "line 9: a key is too deeply nested"),
        ('pace = "step"', "[" + '"a" . ' * 20_000 + "a]", "line 9: a key is too deeply nested"),
        ('"step"', "{x = '#', " + "'a'." * 20_000 + "a = 1}", "line 9: a key is too deeply"),
        ('"step"', '"' + '\\"' * 80_000, "not valid TOML"),
        ('pace = "step"', "completion_codes.completed = C1A2", "go in straight quotes"),
        ('pace = "step"', "completion_codes.completed = 007", "go in straight quotes"),
        ('pace = "step"', "completion_codes.completed = 2026-01-02", "should be text in quotes"),
        ('"bc"', '"a/b.safetensors", "c/B.safetensors"', "a/b.safetensors and c/B.safetensors"),
        ('"bc"]', '"a/b.safetensors"]\ncheckpoints.b = "c"', "c and a/b.safetensors"),
        ('"bc"]', '"b"]\ncheckpoints = {b = "one", B = "two"}', "one and two would both"),
        ("pace = ", "pace =\xa0", "retype the no-break spaces"),
        ("slug =", "```toml\nslug =", "delete the lines with ```"),
        ("\n", "\r", "Windows or Unix line endings"),
        ("First line.", "x" * 300_000, "at most 200,000 bytes"),
    ],
    ids=lambda value: value[:24],
)
def test_a_wrong_file_gets_a_message_naming_the_field(old, new, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        read(FILE.replace(old, new))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "start"),
    [
        ('slug = "spring"', 'slog = "spring"', "line 1: slog:"),
        ("First line.", "[\\u0000", "line 3: consent:"),
        ('"bc"]', '# ]]\n"no name"\n]', "line 8: executors.3:"),
        ('"step"', '"fast"', "line 9: pace:"),
        ('id = "age"', "", "line 11: questions.1.id: Field required"),
        (
            '"No"]\n',
            '"No"]\n[[questions]]\nid = "b"\nkind = "?"\ntext = "t"',
            "line 18: questions.2",
        ),
        ('title = "Café study ✓"', "", "title: Field required"),
    ],
)
def test_a_mistake_gets_its_line(old, new, start, newline):
    with pytest.raises(Refusal, match=f"^{re.escape(start)}"):
        read(FILE.replace(old, new).replace("\n", newline))


@pytest.mark.parametrize("bare", ["12E345", "1e3", "1.10", "0x1F", "0b11", "1_000", "+5", "-0"])
@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ('pace = "step"', "completion_codes.completed = {}", "completion_codes.completed"),
        ('"No"', "{}", "questions.1.options.2"),
        ('"spring"', "{}", "slug"),
    ],
)
def test_a_bare_number_that_would_become_other_text_asks_for_quotes(bare, old, new, field):
    with pytest.raises(Refusal, match=re.escape(f"{field}: {bare} reads as a number; put it in")):
        read(FILE.replace(old, new.format(bare)))


def test_plain_numbers_serve_as_text_and_dots_in_text_are_no_key():
    more = "seed = 1_000 # ............\ncompletion_codes.completed = 12345"
    dotted = FILE.replace("First", "a." * 50).replace('"Yes", "No"', "0.5, 2, '............'")
    _, design = read(dotted.replace('pace = "step"', more))
    assert (design.seed, design.completion_codes.completed) == (1000, "12345")
    assert design.questions[0].options == ("0.5", "2", "............")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_refused_with_the_fix(encoding):
    with pytest.raises(Refusal, match="not UTF-8"):
        read_design(FILE.replace("✓", "").encode(encoding), FOLDER)


WORDS = st.text(st.sampled_from("ab\"'\\\n\r\t#=[]é😀\x1b\x7f "), max_size=12).map("x{}x".format)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(title=WORDS, consent=WORDS, option=WORDS)
def test_an_exported_design_reads_back_the_same(title, consent, option):
    question = {"id": "q", "text": title, "kind": "choice", "options": ["a", option]}
    design = Design(title=title, consent=consent, questions=[question], examples=[option])
    assert read(write_design("s", design)) == ("s", design)


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(field=st.sampled_from(sorted(Design.model_fields)), value=VALUES)
def test_any_value_in_any_field_is_stored_whole_or_refused_by_name(field, value):
    try:
        design = parse_design({"title": "t", field: value})
    except Refusal as refusal:
        assert field in str(refusal)
    else:
        assert parse_design(design.model_dump(mode="json")) == design


def test_the_manuals_example_loads_and_the_manual_names_every_field():
    manual = (ROOT / "docs/study-design.md").read_text("utf-8")
    slug, design = read(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    assert (slug, design.executors) == ("spring", ("red", "rl", "mine"))
    for part in (Design, Question, Exclusions, PageDesign, Scale):
        for field in part.model_fields:
            assert re.search(rf"[`.]{field}[`.]", manual), field
