import hashlib
import json
import shutil
from xml.etree import ElementTree

import frictionless
import pandas as pd
import pytest
from scipy import stats
from sqlalchemy import delete, update

from tests.webapp.analysis.references import friedman_by_enumeration
from webapp.analysis.findings import FIGURES
from webapp.storage.models import Answer, Command, Game, Participant, Ranking, Rating
from webapp.storage.states import ParticipantKind
from webapp.study.erasure import erase

EXECUTORS = ("red", "my_net", "rl")


@pytest.fixture(scope="module")
def report(new_lab):
    """Nine volunteers: one excluded, one unfinished, and one whose games ended in every way."""
    lab = new_lab(title="A <b>|trial|", executors=EXECUTORS, checkpoints={"my_net": "gone"})
    for kind in (ParticipantKind.HUMAN, ParticipantKind.BOT):
        lab.add(1, kind)
        erase(lab.database, lab.people()[0], "participant", lambda _game: None)
    lab.add(9)
    excluded, unfinished, unlucky, *_ = lab.people()
    lab.add(5, ParticipantKind.BOT)
    scored = [game.id for game in lab.games(unlucky) if game.kind == "scored"]
    endings = [
        {"outcome": "loss", "reason": "resigned"},
        {"outcome": "loss", "reason": "abandoned"},
        {"outcome": "draw", "reason": "time"},
        {"outcome": None, "reason": None, "status": "interrupted"},
        {"outcome": None, "reason": None, "status": "running", "finished_at": None},
    ]
    lab.execute(
        *(
            update(Game).filter_by(id=g).values(end)
            for g, end in zip(scored, endings, strict=False)
        ),
        update(Game).filter_by(participant_id=unlucky, number=1).values(kind="tutorial"),
        update(Participant).filter_by(id=excluded).values(exclusion="=left | early"),
        update(Participant).filter_by(id=unfinished).values(finished_at=None, step="ranking"),
        delete(Ranking).filter_by(participant_id=unfinished),
        delete(Game).filter_by(participant_id=unfinished, kind="scored"),
        update(Command).filter_by(game_id=scored[0], number=1).values(text=' "a";b,\n🐉'),
        update(Command).filter_by(game_id=scored[1], number=1).values(text=None, recognised=None),
        update(Answer).filter_by(participant_id=unlucky).values(value=" "),
        update(Rating).values(note="fine; I 'think'"),
    )
    lab.run("report", "--include-bots")
    return lab


def counted(lab, table):
    rows = pd.read_csv(lab.out / f"{table}.csv").query("participant_kind == 'human'")
    rows = rows.query("not excluded") if "excluded" in rows else rows
    return rows.query("game_kind != 'tutorial'") if "game_kind" in rows else rows


def own_means(rows, column, by="executor"):
    return rows.pivot_table(column, "participant_id", by)


def faults(folder):
    found = frictionless.validate(folder / "datapackage.json")
    return {fault for (fault,) in found.flatten(["type"])}


def test_the_package_validates_and_a_missing_participant_would_not(report, tmp_path):
    assert faults(report.out) == set()
    damaged = shutil.copytree(report.out, tmp_path / "damaged")
    lines = (damaged / "participants.csv").read_bytes().splitlines(keepends=True)
    (damaged / "participants.csv").write_bytes(b"".join(lines[:-1]))
    assert "foreign-key" in faults(damaged)


def test_the_codebook_and_the_package_describe_every_column_of_every_file(report):
    sections = (report.out / "codebook.md").read_text().split("\n## ")
    resources = json.loads((report.out / "datapackage.json").read_text())["resources"]
    assert {each["path"] for each in resources} == {path.name for path in report.out.glob("*.csv")}
    for resource in resources:
        (section,) = (text for text in sections if text.startswith(resource["path"]))
        header = list(pd.read_csv(report.out / resource["path"], nrows=0))
        assert [field["name"] for field in resource["schema"]["fields"]] == header
        assert all(f"\n| `{name}` | " in section for name in header)


def test_every_estimate_equals_the_one_recomputed_from_the_csv_files(report):
    rankings, votes = counted(report, "rankings"), counted(report, "votes")
    games = counted(report, "games").query("game_kind == 'scored' and status == 'finished'")
    games = games.assign(won=games.outcome == "win", place=games.position.astype(int))
    ticks = games.groupby(["participant_id", "executor"])[["autopilot_ticks", "ticks"]].sum()
    typed, picked = votes.query("source == 'typed'"), votes.query("source == 'picked'")
    expected = {
        "rank": rankings.groupby("executor")["rank"].mean(),
        "rank_2_share": (rankings["rank"] == 2).groupby(rankings.executor).mean(),
        "win_rate": own_means(games, "won").dropna().mean(),
        "vote_share": own_means(votes, "followed").dropna().mean(),
        "typed_vote_share": own_means(typed, "followed").mean(),
        "picked_vote_share": own_means(picked, "followed").mean(),
        "rating": own_means(counted(report, "ratings"), "obedience").dropna().mean(),
        "autopilot_share": (ticks.autopilot_ticks / ticks.ticks).unstack().dropna().mean(),
        "position_rank": rankings.groupby("position")["rank"].mean().add_prefix("position "),
        "position_win_rate": own_means(games, "won", "place")
        .dropna()
        .mean()
        .add_prefix("position "),
    }
    reported = counted(report, "estimates").set_index(["measure", "group"]).estimate.sort_index()
    for measure, values in expected.items():
        assert reported[measure].to_dict() == pytest.approx(values.to_dict()), measure


def test_the_reported_friedman_test_is_the_exact_one_on_the_exported_ranks(report):
    ranks = counted(report, "rankings").pivot(
        index="participant_id", columns="executor", values="rank"
    )
    (row,) = counted(report, "tests").query("measure == 'rank' and test == 'friedman'").itertuples()
    assert row.participants == 7
    assert row.statistic == pytest.approx(stats.friedmanchisquare(*ranks.values.T).statistic)
    assert (row.p, row.p_method) == (pytest.approx(friedman_by_enumeration(ranks.values)), "exact")


def test_the_methods_give_counts_exclusions_endings_and_hashes(report):
    methods = (report.out / "methods.md").read_text()
    games_hash = hashlib.sha256((report.out / "games.csv").read_bytes()).hexdigest()
    for expected in (
        r"# Methods: A \<b\>\|trial\|",
        "| Consented | 10 |\n| Withdrew and erased their data | 1 |\n"
        "| Excluded. Researcher's decision | 1 |\n| Left while ranking the executors | 1 |\n"
        "| Finished, and not excluded | 7 |",
        "Not counted here: 5 bots.",
        "Resigned games (1) count as losses. Abandoned games (1) count as losses.",
        "time limit (1) count as not won",
        "Interrupted scored games (1) are left out",
        f"| `games.csv` | `{games_hash}` |",
    ):
        assert expected in methods


def test_the_latex_table_has_each_executors_figures_with_special_characters_escaped(report):
    table = (report.out / "results.tex").read_text()
    rank = counted(report, "estimates").query("measure == 'rank' and group == 'my_net'").iloc[0]
    assert rf"my\_net & {rank.estimate:.2f} [{rank.low:.2f}, {rank.high:.2f}] & " in table
    assert table.count("%") - table.count(r"\%") == 1  # the opening comment
    assert {line.count("&") for line in table.splitlines() if line.endswith(r"\\")} == {4}


def test_figures_are_written_in_both_formats(report):
    for name in FIGURES:
        assert ElementTree.parse(report.out / f"{name}.svg").getroot().tag.endswith("svg")
        assert (report.out / f"{name}.pdf").read_bytes().startswith(b"%PDF")


def test_bots_results_stand_apart_and_are_stamped(report):
    stamp = "Simulated bots: not a human result"
    for name in ("methods.md", "results.tex", *(f"{figure}.svg" for figure in FIGURES)):
        assert stamp in (report.out / "bots" / name).read_text()
        assert stamp not in (report.out / name).read_text()


def test_a_study_with_only_bots_reports_no_human_number(lab):
    lab.add(6, ParticipantKind.BOT)
    lab.run("report", "--raw")
    assert faults(lab.out) == set()
    assert {row["estimate"] for row in lab.rows("estimates")} == {""}
    assert lab.rows("tests") == []
    assert "No ranking yet" in (lab.out / "rank_shares.svg").read_text()
    assert "RED & no data & no data" in (lab.out / "results.tex").read_text()
