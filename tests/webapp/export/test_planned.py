"""Effects planted in simulated answers come back out of the report."""

import hashlib
import json
import math

import frictionless
import pandas as pd
import pytest
from sqlalchemy import delete, update

from tests.webapp.export import planted
from tests.webapp.export.test_methods import move, written
from webapp.analysis.cohort import Cohort
from webapp.analysis.queries import read_analysis
from webapp.export.design_summary import design_summary
from webapp.export.preregistration import design_hash, preregistration
from webapp.storage.models import Game, Participant, Study
from webapp.storage.states import ParticipantKind, StudyStatus
from webapp.study.design import Design


def planted_lab(new_lab, design, each):
    lab = new_lab(**design)
    with lab.database.write() as session:
        planted.plant(session, lab.study, each)
    return lab


def analysis_of(lab):
    with lab.database.read() as session:
        return read_analysis(session, Cohort(lab.study.id, ParticipantKind.HUMAN))


@pytest.fixture(scope="module")
def report(new_lab):
    lab = planted_lab(new_lab, planted.MIXED, 40)
    lab.run("report")
    return lab


def table(lab, name):
    return pd.read_csv(lab.out / f"{name}.csv")


def test_the_planned_tests_support_what_was_planted_and_nothing_else(report):
    found = table(report, "planned")[["measure", "method", "participants", "supported"]]
    assert list(found.itertuples(index=False, name=None)) == [
        ("scale:trust", "friedman", 80, True),
        ("scale:trust", "sign", 40, True),
        ("scale:trust", "welch_anova", 120, True),
        ("scale:trust", "pillai", 80, False),
        ("vote_share", "paired_t", 80, True),  # RED obeys as well as Switch
        ("vote_share", "paired_t", 120, False),  # and RL does not
        ("rating", "welch_t", 80, True),
        ("rank", "sign", 40, True),
        ("win_rate", "fisher", 80, False),
        ("win_rate", "sign", 120, True),
        ("scale:mood", "welch_t", 80, False),
        ("scale:mood", "welch_t", 80, True),
    ]


def test_each_interval_holds_the_planted_difference(report):
    found = table(report, "planned").set_index("number")
    truths = {5: 0, 6: 0.3, 7: -planted.RATING_OF_RL_WHEN_TOLD, 9: 0, 10: 0.45, 11: 0}
    for number, truth in truths.items():
        row = found.loc[number]
        assert row.difference == pytest.approx(truth, abs=0.75 * (row.high - row.low)), number
    assert found.holm_p.min() == pytest.approx(len(found) * found.p.min())


def test_scores_reliability_and_odds_are_those_planted(report):
    trust = table(report, "estimates").query("measure == 'scale:trust'").fillna({"group": "mean"})
    assert not trust.duplicated(["conditions", "group"]).any()
    means = trust.set_index(["conditions", "group"]).estimate
    told = means["told", "mean"] - means["plain", "mean"]
    rl = means["told plain", "rl"] - means["told plain", "red"]
    assert (told, rl) == pytest.approx((planted.TRUST_WHEN_TOLD, planted.TRUST_IN_RL), abs=0.3)

    alphas = table(report, "reliability").set_index("executor")
    assert alphas.participants.to_dict() == {"red": 120, "switch": 80, "rl": 120}
    # Pooling conditions adds their difference to the variance of trust, which raises alpha.
    assert all(planted.ALPHA - 0.1 < alpha < planted.ALPHA + 0.15 for alpha in alphas.alpha)

    odds = table(report, "win_model").query("conditions == 'told plain'").set_index("level")
    for level, truth in {"switch": 1, "rl": (0.3 / 0.7) / (0.75 / 0.25), "plain": 1}.items():
        width = math.log(odds.high[level] / odds.low[level])
        assert abs(math.log(odds.odds_ratio[level] / truth)) < 0.75 * width
    assert odds.p["rl"] < 0.001


def test_unplanned_tests_of_conditions_are_apart_and_find_the_planted_interaction(report):
    found = table(report, "between_groups").set_index(["measure", "compares"]).p
    assert "scale:trust" not in found
    assert found["rating", "interaction"] < 0.001 < found["vote_share", "interaction"]


def test_the_report_validates_and_puts_the_planned_results_first(report):
    assert frictionless.validate(report.out / "datapackage.json").valid
    methods = (report.out / "methods.md").read_text()
    before, _, exploratory = methods.partition("### Exploratory")
    claim = (
        "Voted followed: RED − Switch in conditions told and plain, equivalent within ±10 points"
    )
    assert f"5. {claim}: **equivalent**. Difference" in before
    assert "Holm's correction covers the 12 planned tests" in before
    assert "By executor, in condition few:" in exploratory and "Cronbach's alpha" in exploratory
    assert (report.out / "planned.tex").read_text().isascii()
    assert {path.name for path in report.out.glob("rank_shares.*.pdf")} == {
        "rank_shares.told.pdf",
        "rank_shares.few.pdf",
    }


def test_the_preregistration_has_the_hash_of_the_published_design(report):
    published = (report.out / "design.json").read_bytes()
    assert hashlib.sha256(published).hexdigest() in (report.out / "preregistration.md").read_text()
    assert json.loads(published)["contrasts"][0]["margin"] == 0.1


def test_the_preregistration_changes_with_the_design_and_with_nothing_else(new_lab):
    def stored():
        with lab.database.read() as session:
            return session.get(Study, lab.study.id)

    codes = {"completed": "SECRET"}
    lab = new_lab(executors=["red", "bc"], completion_codes=codes, reaction_seconds=2.5)
    assert "**Draft.**" in preregistration(stored())
    assert "| Reaction time | 2.5 s |" in preregistration(stored())
    move(lab, StudyStatus.OPEN)
    frozen, hashed = preregistration(stored()), design_hash(stored())
    assert "was frozen at" in frozen and stored().checkpoints["red"] in frozen
    lab.add(6)
    lab.execute(update(Study).values(design=stored().design | {"checkpoints": {"red": "/moved"}}))
    assert preregistration(stored()) == frozen
    lab.run("report")
    assert not [file.name for file in lab.out.iterdir() if b"SECRET" in file.read_bytes()]
    assert hashed in (lab.out / "methods.md").read_text()
    lab.execute(update(Study).values(design=stored().design | {"primary_outcome": "rating"}))
    assert design_hash(stored()) != hashed


@pytest.mark.parametrize(
    ("other", "given", "stated"),
    [
        ("models/talker.toml", None, "4 s"),
        ("models/talker.toml", 0, None),
        ("models/mine.safetensors", None, None),
        ("bc", None, None),
        ("local", None, "4 s if `local` is a chat model or a stateful plug-in, else none"),
    ],
)
def test_the_default_reaction_time_is_stated(other, given, stated):
    settings = design_summary(Design(title="T", executors=["red", other], reaction_seconds=given))[
        1
    ]
    found = [line for line in settings.splitlines() if "Reaction time" in line]
    assert found == ([f"| Reaction time | {stated} |"] if stated else [])


def test_a_study_without_ranking_ratings_or_practice_mentions_none_of_them(new_lab):
    lab = planted_lab(new_lab, planted.BETWEEN, 20)
    text = written(lab)
    assert "Win rate: condition told − condition plain: **significant**" in text
    assert "Of the 40 not excluded, 40 finished a game with every executor of their" in text
    text = (text + preregistration(lab.study)).lower()
    for absent in ("rank", " rating", "rated ", "practice", "williams", "friedman", "position"):
        assert absent not in text.replace("generated", ""), absent


def test_a_contrast_needs_only_its_own_executors_and_a_small_group_is_not_tested(new_lab):
    lab = planted_lab(new_lab, planted.MIXED, 5)
    with lab.database.read() as session:
        first = session.query(Participant.id).filter_by(condition="told").first().id
    lab.execute(delete(Game).filter_by(participant_id=first, executor="rl"))
    planned = analysis_of(lab).planned
    assert planned[4].found.participants == 10  # RED and Switch
    assert planned[5].found.participants == 14  # RED and RL
    assert planned[6].found.reason.startswith("Condition told: Only 4 participants")
    assert (planned[6].holm_p, planned[6].holds) == (None, False)


def test_pilots_of_an_earlier_design_count_in_no_condition(new_lab):
    lab = planted_lab(new_lab, planted.MIXED, 5)
    lab.execute(update(Participant).filter_by(condition="plain").values(condition="gone"))
    assert analysis_of(lab).planned[4].found.participants == 5
    assert "No condition counts the 5 participants" in written(lab)
