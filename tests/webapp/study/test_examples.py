import json
from statistics import fmean

import pytest

from tests.conftest import ROOT
from tests.webapp.visitors import read_csv, run


def take_with_bots(server, slug, bots, out):
    run("study", "import", ROOT / f"docs/examples/{slug}.toml", *server.storage)
    run("study", "status", slug, "open", *server.storage)
    link = f"{server.url}/s/{slug}"
    ran = run("bots", link, "--participants", bots, "--game-seconds", 0, "--json")
    assert json.loads(ran.stdout)["completed"] == bots
    run("report", *server.storage, "--study", slug, "--out", out, "--include-bots")
    return {file.stem: read_csv(file.read_bytes()) for file in out.glob("*.csv")}


def test_bots_take_the_papers_study_to_the_report(server, tmp_path):
    tables = take_with_bots(server, "paper", 2, tmp_path)
    assert (len(tables["games"]), len(tables["rankings"]), tables["scales"]) == (26, 8, [])
    assert {row["condition"] for row in tables["participants"]} == {""}
    assert [row["measure"] for row in tables["planned"]] == ["rank", "vote_share", "win_rate"] * 2
    assert "| Autopilot in scored games | allowed |" in (tmp_path / "bots/methods.md").read_text()


def test_bots_take_the_mixed_study_to_the_report(server, tmp_path):
    tables = take_with_bots(server, "mixed", 4, tmp_path)
    people = tables["participants"]
    assert sorted((p["condition"], p["executor_order"], p["excluded"]) for p in people) == [
        (condition, order, "false")
        for condition in ("plain", "warned")
        for order in ("red switch", "switch red")
    ]

    assert len(tables["scales"]) == 8
    for score in tables["scales"]:
        given = {
            row["question"]: int(row["answer"])
            for row in tables["questionnaires"]
            if (row["participant_id"], row["executor"])
            == (score["participant_id"], score["executor"])
        }
        given["trust_watch"] = 8 - given["trust_watch"]
        assert (len(given), score["stage"]) == (4, "scored")
        assert float(score["score"]) == pytest.approx(fmean(given.values()))

    planned = [row for row in tables["planned"] if row["participant_kind"] == "bot"]
    assert [row["measure"] for row in planned] == ["scale:trust", "scale:trust", "vote_share"]
    assert {row["executor"] for row in tables["reliability"]} == {"red", "switch"}
    assert "was frozen at" in (tmp_path / "preregistration.md").read_text("utf-8")

    codebook = (tmp_path / "codebook.md").read_text("utf-8")
    for entry in ("`trust_watch` (reversed)", "A whole number from 18 to 99", "`warned`"):
        assert entry in codebook
