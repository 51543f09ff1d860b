"""The no-command win rate, with the shipped checkpoints."""

import json

import pytest
from sqlalchemy import update

from game_server.minirts.rules import MAX_DECISIONS
from tests.webapp.visitors import run
from webapp.analysis.baseline import NoCommand, read_baselines
from webapp.analysis.cohort import Cohort
from webapp.storage.models import Game
from webapp.storage.states import ParticipantKind, StudyStatus
from webapp.study.catalogue import change_status, require_study


@pytest.fixture
def lab(new_lab):
    """RED meets one scenario twice and another once."""
    opened = new_lab(
        executors=("red", "bc"), scored_games=1, opponents=("simple:spearman", "strong")
    )
    change_status(opened.database, opened.settings, opened.study.slug, StudyStatus.OPEN, "test")
    with opened.database.read() as session:
        opened.study = require_study(session, opened.study.slug)
    opened.add(3)
    return opened


def baselines(lab):
    with lab.database.read() as session:
        cohort = Cohort(lab.study.id, ParticipantKind.HUMAN)
        return read_baselines(session, cohort, lab.settings)["red", "bc"]


def test_logged_games_run_on_another_executor_and_without_commands_give_the_baseline(lab):
    lab.run("export")
    logged = [json.loads(line) for line in (lab.out / "episodes.jsonl").read_text().splitlines()]
    scored = {
        row["game_id"]
        for row in lab.rows("games")
        if (row["game_kind"], row["executor"]) == ("scored", "red")
    }
    silent = [e | {"commands": [], "steps": MAX_DECISIONS} for e in logged if e["id"] in scored]
    with_bc = logged[1]
    (lab.out / "run.jsonl").write_text("\n".join(map(json.dumps, [with_bc, *silent])))

    ran = run("run", lab.out / "run.jsonl", "--executor", "red")
    replayed, *alone = map(json.loads, ran.stdout.splitlines())
    for command in with_bc["commands"]:
        assert replayed["frames"][command["step"]]["command"] == command["text"]
    won = [episode["outcome"] == "win" for episode in alone]
    assert baselines(lab)["red"] == NoCommand(sum(won) / 3, 2, sum(won[:2]))


def test_kept_outcomes_are_weighted_by_games_and_a_changed_setting_is_named(lab):
    sha256 = lab.study.checkpoints["red"]
    (folder := lab.settings.data / "no-command").mkdir()
    for person, outcome in zip(lab.people(), ("win", "draw"), strict=False):
        (game,) = (g for g in lab.games(person) if (g.kind, g.executor) == ("scored", "red"))
        opponent = game.opponent.replace(":", "-")
        (folder / f"{sha256}.{game.rules_version}.{game.seed}.{opponent}.{outcome}").touch()
    lab.execute(update(Game).filter_by(executor="bc").values(rules_version=0))
    found = baselines(lab)
    assert found["red"] == NoCommand(2 / 3, 2, 1)
    assert "other rules" in found["bc"].reason

    (lab.settings.checkpoints / f"{sha256}.safetensors").unlink()
    assert "no longer here" in baselines(lab)["red"].reason
