"""Answers keep what was asked, and attention checks judge what was meant."""

import pytest
import tomlkit

from tests.webapp.visitors import SHORT, Visitor, rows, run
from webapp.storage.models import Answer, DesignVersion, Game
from webapp.study.recruiters.prolific import may_reject
from webapp.study.text import same_answer

QUICK = {"scored_games": 0}


@pytest.mark.parametrize(
    "typed",
    [
        "I don\u2019t agree",
        "i don't agree.",
        " I  don't\u00a0agree! ",
        "\u201cI don\u00b4t agree\u201d.",
        "I don't\r\nagree\u200b",
        "\uff29 DON\u02bcT AGREE",
    ],
)
def test_the_way_a_keyboard_writes_an_answer_does_not_change_it(typed):
    assert same_answer(typed, "I don't agree")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("I agree", "I don't agree"), ("-5", "5"), (".5", "5"), ("1.5", "15"), ("", "?"), ("!", "?")],
)
def test_different_answers_stay_different(typed, expected):
    assert not same_answer(typed, expected)


def test_one_failed_check_rejects_only_under_five_minutes():
    cases = [(0, 4.9), (1, 4.9), (1, 5), (2, 5)]
    assert [may_reject(*case) for case in cases] == [False, True, False, True]


def test_checks_pass_whatever_the_case_quotes_and_line_breaks(server, researcher):
    questions = [
        {"id": "typed", "text": "t", "kind": "text", "expected": "I don't agree"},
        {"id": "case", "text": "t", "kind": "choice", "options": ["Agree", "No"]},
        {"id": "lines", "text": "t", "kind": "choice", "options": ["Yes,\r\nalways", "No"]},
    ]
    questions[1]["expected"], questions[2]["expected"] = "agree", "Yes,\r\nalways"
    visitor = Visitor(server, researcher.new_study(questions=questions, **QUICK)).go_to("questions")
    sent = {"typed": "I don\u2019t  agree.", "case": "Agree", "lines": "Yes,\r\nalways"}
    visitor.submit("answers", **{f"answer.{name}": value for name, value in sent.items()})
    assert (visitor.step, visitor.record.failed_check) == ("finished", False)
    stored = rows(server, Answer, Answer.participant_id == visitor.record.id)
    assert {row.question: row.value for row in stored} == sent | {"lines": "Yes,\nalways"}


def test_an_edit_during_a_pilot_changes_nothing_for_those_who_have_begun(
    server, researcher, tmp_path
):
    old = {"id": "q", "text": "Was it easy?", "kind": "choice", "options": ["Yes", "No"]}
    new = old | {"text": "Was it hard?", "options": ["No", "Yes", "Very"]}
    slug = researcher.new_study("pilot", questions=[old], **QUICK)
    early, midway = (Visitor(server, slug).go_to("questions") for _ in range(2))
    early.submit("answers", **{"answer.q": "Yes"})
    reader = Visitor(server, slug)

    edited = SHORT | QUICK | {"questions": [new], "consent": "New terms."}
    (file := tmp_path / f"{slug}.toml").write_text(tomlkit.dumps(edited))
    run("study", "import", file, "--replace", *server.storage)
    assert "Was it easy?" in midway.open().text
    midway.submit("answers", **{"answer.q": "Yes"})
    assert reader.submit("consent").step == "consent"
    assert "New terms." in reader.text
    reader.go_to("questions").submit("answers", **{"answer.q": "Very"})

    for visitor, version, asked in ((early, 1, old), (midway, 1, old), (reader, 2, new)):
        person = visitor.record
        (answer,) = rows(server, Answer, Answer.participant_id == person.id)
        assert (answer.wording, answer.choices.split("\n")) == (asked["text"], asked["options"])
        versions = rows(server, DesignVersion, DesignVersion.study_id == person.study_id)
        (kept,) = [each for each in versions if each.number == person.design_version == version]
        assert kept.design["questions"][0]["text"] == asked["text"]
        games = rows(server, Game, Game.participant_id == person.id)
        assert len({game.checkpoint_sha256 for game in games} - {None}) == 2
    page = researcher.get(f"/studies/{slug}/participants/{early.record.id}").text
    assert "Was it easy?" in page and "Was it hard?" not in page


@pytest.mark.parametrize("notice", ["reworded", "added"])
def test_a_consent_page_whose_notice_has_changed_is_shown_again(
    server, researcher, chat_server, tmp_path, notice
):
    slug = researcher.new_study("pilot", **QUICK)
    reader = Visitor(server, slug)
    agreement = {"original": "I have read this, and I agree to take part.", "instead": "I am 18."}
    edit, shown = {
        "reworded": ({"texts": [agreement]}, "I am 18."),
        "added": (
            {"executors": ["red", str(chat_server.file(tmp_path / "talker.toml"))]},
            "language model",
        ),
    }[notice]
    (file := tmp_path / f"{slug}.toml").write_text(tomlkit.dumps(SHORT | QUICK | edit))
    run("study", "import", file, "--replace", *server.storage)
    assert (reader.submit("consent").step, shown in reader.text) == ("consent", True)
    assert reader.submit("consent").step != "consent"
