"""The report's analysis.R, run by a real R."""

import io
import os
import subprocess

import pandas as pd
import pytest
from sqlalchemy import delete, update

from tests.webapp.export import planted
from tests.webapp.export.conftest import Lab
from webapp.storage.models import Game, Participant
from webapp.storage.states import ParticipantKind


@pytest.fixture
def new_lab(tmp_path):
    labs = []

    def new(**design):
        labs.append(Lab(tmp_path / "a folder", **design))
        return labs[-1]

    yield new
    for lab in labs:
        lab.database.close()


def rscript(*arguments, cwd, locale="C.UTF-8"):
    environment = os.environ | {"LC_ALL": locale}
    ran = subprocess.run(
        ["Rscript", *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def after_sourcing(lab, code, **options):
    quietly = 'invisible(capture.output(source("analysis.R")))'
    return rscript("-e", quietly, "-e", code, cwd=lab.out, **options)


@pytest.mark.parametrize("design", [planted.MIXED, planted.BETWEEN], ids=["mixed", "between"])
def test_r_finds_every_planned_result_again(new_lab, design):
    lab = new_lab(**design)
    with lab.database.write() as session:
        excluded, unfinished, let_down, *_ = planted.plant(session, lab.study, 9)
    lab.execute(
        update(Participant).filter_by(id=excluded).values(exclusion="asked"),
        delete(Game).filter_by(participant_id=unfinished, executor="red"),
        update(Game).filter_by(participant_id=let_down, number=1).values(executor_failed=True),
    )
    lab.run("report")
    printed = after_sourcing(lab, "write.csv(results)", locale="C")
    found, reported = pd.read_csv(io.StringIO(printed)), pd.read_csv(lab.out / "planned.csv")
    assert reported.p.notna().all() and found.agrees.all()
    for column in ("participants", "difference", "low", "high", "effect"):
        assert list(found[column]) == pytest.approx(list(reported[column]), nan_ok=True), column
    exact = ~found.p_is_simulated
    assert list(found.p[exact]) == pytest.approx(list(reported.p[exact]))
    assert list(found.holm_p) == pytest.approx(list(reported.holm_p), abs=0.03)

    checks = """with(tables, stopifnot(
        is.logical(votes$followed), !anyNA(votes$followed), sum(participants$excluded) == 1,
        is.integer(games$ticks), is.double(scales$score), is.factor(games$outcome),
        inherits(participants$consented_at, "POSIXct"), !anyNA(participants$consented_at),
        all(commands$text == "NA"), all(nchar(ratings$note) == 9)
    ))"""
    after_sourcing(lab, " ".join(checks.split()))


def test_r_runs_from_anywhere_on_the_default_design_and_notices_changed_data(new_lab, tmp_path):
    lab = new_lab()
    lab.add(8, ParticipantKind.BOT)
    lab.run("report", "--include-bots", "--raw")
    printed = rscript(lab.out / "analysis.R", cwd=tmp_path)
    volunteers, _, bots = printed.partition("Simulated bots: not a human result")
    assert "allow no test yet" in volunteers and "allow no test yet" not in bots
    assert printed.count("These agree with planned.csv.") == 2

    rankings = lab.out / "rankings.csv"
    rankings.write_bytes(b"".join(rankings.read_bytes().splitlines(keepends=True)[:-1]))
    assert "DIFFER" in rscript(lab.out / "analysis.R", cwd=tmp_path)
