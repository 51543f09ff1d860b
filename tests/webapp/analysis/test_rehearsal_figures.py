"""What is made of a rehearsal's figures, which are planted here."""

from unittest.mock import Mock

import numpy as np
import pytest
from scipy import stats

from webapp.analysis.planned_power import planned_power
from webapp.analysis.rehearsal import runner
from webapp.analysis.rehearsal.plan import plan_of
from webapp.analysis.rehearsal.result import DRIVERS, Figures, Likeness, Rehearsal, Wins
from webapp.analysis.rehearsal.runner import Progress, Rehearsals
from webapp.core.settings import Settings
from webapp.storage.columns import now
from webapp.storage.models import Study
from webapp.study.design import Design


def designed(**fields):
    return Design(**{"title": "T", "executors": ["red", "rl"]} | fields)


def planned(design):
    study = Study(design=design.model_dump(mode="json"), checkpoints={})
    return plan_of(Settings(data="unused"), study)


def planted(design, *tables, same=(0.5, 0.5)):
    """A table for each lineup: by executor, its wins of 100 under novice, expert and autopilot."""
    plan = planned(design)
    pair = Likeness(executors=("red", "rl"), same_orders=dict(zip(DRIVERS, same, strict=False)))
    figures = [
        Figures(
            lineup=lineup,
            pairs=[pair],
            wins={
                driver: {
                    e: Wins(won=won[n], games=100, interval=(0, 1)) for e, won in table.items()
                }
                for n, driver in enumerate(DRIVERS)
            },
        )
        for lineup, table in zip(plan.lineups, tables, strict=True)
    ]
    return Rehearsal(plan=plan, games=100, finished_at=now(), figures=figures)


@pytest.mark.parametrize(
    ("red", "rl", "same", "warning"),
    [
        ((40, 95, 49), (5, 70, 10), (0.99, 0.9), None),
        ((40, 80, 40), (40, 80, 40), (0.95, None), "Practically the same: red and rl"),
        ((10, 80, 5), (0, 80, 5), (None, None), "near 0% under the novice"),
        ((40, 90, 40), (40, 100, 40), (0.5, 0.5), "near 100% under the expert"),
        ((40, 80, 40), (20, 80, 30), (0.5, 0.5), "beats the novice by 10 points or more with rl."),
    ],
)
def test_each_warning_is_given_from_its_threshold_on(red, rl, same, warning):
    design = designed()
    given = planted(design, {"red": red, "rl": rl}, same=same).warnings(design)
    assert [warning in each for each in given] == [True] * bool(warning)


def test_conditions_share_a_rehearsal_where_they_share_their_opponents():
    conditions = [
        {"id": "a", "executors": ["red"]},
        {"id": "b", "executors": ["rl"], "pace": "step"},
        {"id": "c", "executors": ["rl"], "opponents": ["idle", "idle", "raid", "strong"]},
    ]
    design = designed(
        conditions=conditions, ranking=False, primary_outcome="win_rate", scored_games=3
    )
    assert [(x.conditions, x.executors, x.games_against(10)) for x in planned(design).lineups] == [
        (("a", "b"), ("red", "rl"), {"medium:random": 10}),
        (("c",), ("rl",), {"idle": 7, "raid": 4}),  # three games never reach the fourth opponent
    ]


def rehearsed(design, *tables):
    return [
        (test.planned, estimate.power)
        for test in planned_power(design, planted(design, *tables))
        for estimate in test.estimates
        if estimate.effect == "rehearsed"
    ]


def test_rehearsed_power_is_that_of_the_sign_test_at_the_rehearsed_rates():
    design = designed(scored_games=1, target_size=40)
    # Players average 70% and 40%, and their skill moves only the first.
    ahead, behind = 0.7 * 0.6, 0.3 * 0.4
    expected = 0
    for untied in range(1, 41):
        counts = np.arange(untied + 1)
        clear = 2 * stats.binom.cdf(np.minimum(counts, untied - counts), untied, 0.5) < 0.05
        chances = stats.binom.pmf(counts, untied, ahead / (ahead + behind))
        expected += stats.binom.pmf(untied, 40, ahead + behind) * chances[clear].sum()
    found = rehearsed(design, {"red": (50, 90, 0), "rl": (40, 40, 0)})
    assert found == [(False, pytest.approx(expected, abs=0.06))]


def test_a_planned_contrast_of_wins_gets_its_power_where_the_rehearsal_can_see_the_difference():
    conditions = [{"id": "a"}, {"id": "b"}, {"id": "hard", "opponents": ["strong"]}]
    contrasts = [
        {"executors": ["red", "rl"]},
        {"conditions": ["a", "b"]},
        {"conditions": ["a", "hard"]},
    ]
    design = designed(
        conditions=conditions, contrasts=contrasts, primary_outcome="win_rate", target_size=60
    )
    usual, hard = (dict.fromkeys(("red", "rl"), wins) for wins in ((60, 90, 0), (10, 30, 0)))
    (_, alike), (is_planned, apart) = rehearsed(design, usual, hard)
    assert (alike < 0.05, apart > 0.95, is_planned) == (True, True, True)


def test_a_rehearsal_whose_server_died_no_longer_counts_as_running(tmp_path):
    (tmp_path / "rehearsals").mkdir()
    (tmp_path / "rehearsals/running.json").write_text(Progress(slug="s", total=9).model_dump_json())
    assert Rehearsals(Settings(data=tmp_path)).running() is None


def test_a_rehearsal_lowers_its_priority_on_windows_which_has_no_nice(monkeypatch):
    psutil = Mock()
    monkeypatch.setattr(runner, "sys", Mock(platform="win32"))
    monkeypatch.setattr(runner, "os", Mock(spec=[]))
    monkeypatch.setattr(runner, "psutil", psutil)
    runner._lower_priority()
    psutil.Process().nice.assert_called_once_with(psutil.BELOW_NORMAL_PRIORITY_CLASS)
