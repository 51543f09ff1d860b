"""A kind of step is one module and one template."""

import re
import subprocess
import sys
from pathlib import Path

from tests.conftest import ROOT
from tests.webapp.study.toy_step import DrawCard
from tests.webapp.visitors import Researcher, Visitor, read_csv
from webapp.study.bots import Bot
from webapp.study.steps.registry import STEP_KINDS

TOY = [sys.executable, str(Path(__file__).with_name("toy_step.py"))]


def minutes_left(visitor):
    return int(re.search(r"(\d+) min<", visitor.text)[1])


def test_a_toy_step_is_shown_resumed_timed_answered_by_a_bot_and_exported(
    start_server, tmp_path, monkeypatch
):
    server = start_server(program=TOY)
    slug = Researcher(server).new_study(scored_games=0, questions=[])
    person = Visitor(server, slug)
    assert "about 107 minutes" in person.text  # two games of 3, a ranking of 1, two cards of 50
    assert "Which suit?" in person.go_to("rating").take_step().text
    assert (person.step, minutes_left(person)) == ("card", 104)
    assert "Name a suit." in person.submit("draw", suit="cups").text

    code = person.open("/withdraw").code("resume")
    elsewhere = Visitor(server, slug).open("/resume").submit("resume", code=code)
    assert elsewhere.step == "card"
    form = elsewhere.page.forms["draw"]
    elsewhere.submit("draw", suit="hearts").submit("draw", form, suit="spades")
    assert (elsewhere.step, minutes_left(elsewhere)) == ("game", 54)
    elsewhere.go_to("card")

    monkeypatch.setitem(STEP_KINDS, DrawCard.name, DrawCard)  # the bot runs in this process
    Bot(f"{server.url}/s/{slug}", "seed", game_seconds=0).take_study()

    export = ["export", *server.storage, "--study", slug, "--out", tmp_path, "--include-bots"]
    subprocess.run([*TOY, *export], cwd=ROOT, check=True)
    people, answers, pages = (
        read_csv((tmp_path / f"{name}.csv").read_bytes())
        for name in ("participants", "questionnaires", "pages")
    )
    assert [row["step"] for row in people] == ["card", "finished"]
    human, bot = (row["executor_order"].split() for row in people)
    assert [(row["executor"], row["answer"]) for row in answers] == [
        (human[0], "hearts"),
        *((executor, "spades") for executor in bot),
    ]
    assert [row["sent_at"] > row["shown_at"] for row in pages] == [True, False, True, True]
