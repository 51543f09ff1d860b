"""The methods summary and the table's caption say only what happened."""

from datetime import timedelta

import pytest
from sqlalchemy import delete, insert, select, update

from webapp.analysis.cohort import Cohort
from webapp.analysis.latex import latex_table
from webapp.analysis.queries import read_analysis
from webapp.core.refusal import Refusal
from webapp.export.methods import methods
from webapp.storage.columns import now
from webapp.storage.models import (
    Command,
    DesignVersion,
    Game,
    Participant,
    Ranking,
    Rating,
    Recruitment,
    Study,
    Vote,
)
from webapp.storage.states import ParticipantKind, StudyStatus
from webapp.study import exclusions
from webapp.study.catalogue import change_status
from webapp.study.design import Exclusions
from webapp.study.erasure import erase
from webapp.study.exclusion_categories import with_category

BARE = {"executors": ("red", "bc"), "scored_games": 0, "tutorial": False, "questions": ()}
CHECK = {"id": "check", "text": "Choose 2", "expected": "2"}


def written(lab, consent=False):
    """The methods, and then the LaTeX table."""
    with lab.database.read() as session:
        analysis = read_analysis(session, Cohort(lab.study.id, ParticipantKind.HUMAN))
        text = methods(session, session.get(Study, lab.study.id), analysis, now(), {})
    return (text if consent else text.partition("## Consent text")[0]) + latex_table(analysis)


def decide(lab, change, person, reason):
    with lab.database.write() as session:
        change(session, session.get(Participant, person), reason, "ada")


def break_a_rule(lab, person):
    with lab.database.write() as session:
        rules = Exclusions(min_commands=99)
        exclusions.apply_rules(session, rules, session.get(Participant, person))


def move(lab, *statuses):
    for status in statuses:
        change_status(lab.database, lab.settings, lab.study.slug, status, "ada")


@pytest.fixture(scope="module")
def bare(new_lab):
    """Three people finish a study with two executors and nothing optional. Nobody votes."""
    lab = new_lab(**BARE)
    lab.add(3, commands=0)
    return written(lab).lower()


def ended(**ending):
    return lambda lab: lab.execute(update(Game).filter_by(kind="scored", number=3).values(ending))


def more(people, kind=ParticipantKind.HUMAN, commands=0):
    return lambda lab: lab.add(people, kind, commands)


def marked(problem):
    return lambda lab: lab.execute(update(Participant).values(id_problem=problem))


def nothing(_lab):
    pass


SCORED = {"scored_games": 1}
THREE = {"executors": ("red", "bc", "rl")}
# What is said, the design that it needs, and what must happen for it to be true.
FEATURES = [
    ("attention check", {"questions": [CHECK]}, nothing),
    ("fewer than 4 commands", {"exclusions": {"min_commands": 4}}, nothing),
    ("away from games", {"exclusions": {"max_absent_minutes": 4}}, nothing),
    ("tutorial", {"tutorial": True}, nothing),
    ("as the executor", {"demonstration_games": 1}, nothing),
    ("scored", SCORED, nothing),
    ("win rates", SCORED, nothing),
    ("resigned", SCORED, ended(outcome="loss", reason="resigned")),
    ("abandoned", SCORED, ended(outcome="loss", reason="abandoned")),
    ("time limit", SCORED, ended(outcome="draw", reason="time")),
    ("interrupted", SCORED, ended(outcome=None, reason=None, status="interrupted")),
    ("normal speed", {}, lambda lab: lab.execute(update(Game).values(speed=4))),
    ("votes", {}, more(1, commands=9)),
    ("1 pilot", {}, more(1, ParticipantKind.PILOT)),
    ("1 bot", {}, more(1, ParticipantKind.BOT)),
    ("bootstrap", {}, more(9)),
    ("binomial (clopper", {}, more(9)),
    ("sign test", {}, more(9)),
    ("wilcoxon", {}, more(9)),
    ("friedman", THREE, more(9)),
    ("holm", THREE, more(9)),
    ("plackett", THREE, more(20)),
    ("jackknives", THREE, more(40)),
    ("random permutations", {"executors": ("red", "bc", "rl", "irl", "joint", "switch")}, more(9)),
    ("large-sample", THREE, more(100)),
    ("frozen", {}, lambda lab: move(lab, StudyStatus.OPEN)),
    ("began before", {}, lambda lab: move(lab, StudyStatus.OPEN)),
    ("closed the study", {}, lambda lab: move(lab, StudyStatus.OPEN, StudyStatus.CLOSED)),
    ("reopened", {}, lambda lab: move(lab, *map(StudyStatus, ("open", "closed", "open")))),
    ("withdrew", {}, lambda lab: erase(lab.database, lab.people()[0], "participant", print)),
    ("erased by a researcher", {}, lambda lab: erase(lab.database, lab.people()[0], "ada", print)),
    ("of an earlier record", {}, marked("repeated")),
    ("no real prolific id", {}, marked("placeholder")),
    ("excluded. rule", {}, lambda lab: break_a_rule(lab, lab.people()[0])),
]


@pytest.mark.parametrize(("words", "design", "happen"), FEATURES, ids=[f[0] for f in FEATURES])
def test_a_feature_is_mentioned_only_by_a_study_that_has_it(bare, new_lab, words, design, happen):
    assert words not in bare
    lab = new_lab(**BARE | design)
    lab.add(3, commands=0)
    happen(lab)
    assert words in written(lab).lower()


def test_a_check_that_excludes_nobody_is_no_rule(new_lab):
    lab = new_lab(**BARE | {"questions": [CHECK], "exclusions": {"failed_check": False}})
    assert "The design has no exclusion rule." in written(lab)


def test_a_prolific_study_is_not_said_to_stop_at_its_size(bare, new_lab):
    lab = new_lab(**BARE, recruitment="prolific", completion_codes={"completed": "C"})
    assert "| planned stopping | at that size |" in bare
    assert "| Planned stopping | by the researcher |" in written(lab)


def test_the_design_and_consent_are_those_that_the_participants_had(new_lab):
    lab = new_lab(**BARE, consent="Newest terms", seed=3)
    lab.add(3)
    first, second, _ = lab.people()
    for number, consent in enumerate(("Old terms", "Newer terms"), 1):
        design = lab.study.design | {"consent": consent, "seed": number}
        lab.execute(
            insert(DesignVersion).values(study_id=lab.study.id, number=number, design=design)
        )
    lab.execute(update(Participant).values(design_version=1))
    text = written(lab, consent=True)
    assert "| Scenario seed | 1 |" in text and "Old terms" in text
    assert not any(words in text for words in ("New", "versions of", "not recorded", "Prolific"))

    ids = {"prolific_pid": "p", "prolific_study_id": "", "prolific_session_id": ""}
    lab.execute(
        update(Participant).filter_by(id=first).values(design_version=None),
        update(Participant).filter_by(id=second).values(design_version=2),
        insert(Recruitment).values(participant_id=second, **ids),
    )
    text = written(lab, consent=True)
    for expected in (
        "took 2 versions of the design, and version 2 is described here",
        "not recorded for 1 participant",
        "In version 1:\n\n    Old terms\n\nIn version 2:\n\n    Newer terms",
        "Your Prolific id.",
    ):
        assert expected in text


def test_a_study_that_nobody_took_describes_no_analysis(lab):
    text = written(lab)
    assert "| Consented | 0 |" in text
    assert not any(word in text for word in ("## Analysis", "## Results", "interval", "Friedman"))


def test_each_figure_has_its_own_n_and_the_flow_shows_who_left_where(new_lab):
    lab = new_lab(**BARE | SCORED | {"exclusions": {"min_commands": 1}})
    lab.add(9, commands=20)
    idle, early, late, present, silent, *_ = lab.people()
    unfinished = {idle: "practice", early: "practice", late: "scored", present: "scored"}
    lab.execute(
        *(
            update(Participant).filter_by(id=person).values(finished_at=None, step=step)
            for person, step in unfinished.items()
        ),
        update(Participant).filter_by(id=present).values(last_seen_at=now() - timedelta(minutes=1)),
        delete(Ranking).where(Ranking.participant_id.in_([idle, early])),
        delete(Game).filter_by(participant_id=idle),
        delete(Game).where(Game.participant_id == early, Game.number > 1),
        delete(Game).where(Game.participant_id.in_([late, present]), Game.number > 3),
        delete(Vote).where(Vote.game_id.in_(select(Game.id).filter_by(participant_id=silent))),
    )
    text = written(lab)
    for expected in (
        "| Consented | 9 |\n| Left before their first game | 1 |\n| Left in a practice game | 1 |\n"
        "| Left in a scored game | 1 |\n| Still taking part, in a scored game | 1 |\n"
        "| Finished, and not excluded | 5 |",
        "At least one outcome counts 7 participants.",
        "They were not applied to the 4 who did not finish.",
        "Of the 9 not excluded, 7 finished a game with every executor, and 7 ranked them.",
        "| Win rate | 5 |",
        "| Voted followed | 6 |",
        r"Participants & 7 & 5 & 6 & 7 \\",
    ):
        assert expected in text
    lab.execute(delete(Rating))
    assert "Ratings" in text and "Ratings" not in written(lab)


def test_time_on_autopilot_is_given_by_executor_and_stage(new_lab):
    lab = new_lab(**BARE | SCORED)
    lab.add(2)
    lab.execute(
        update(Game).values(ticks=100, autopilot_ticks=0),
        update(Game).filter_by(executor="red", kind="practice").values(autopilot_ticks=25),
        update(Game).filter_by(executor="bc", kind="scored").values(autopilot_ticks=50),
    )
    text = written(lab).replace(" no interval", "")
    assert "| Practice time on autopilot | 2 | 25.0% | 0.0% |" in text
    assert "| Scored time on autopilot | 2 | 0.0% | 50.0% |" in text
    assert "hand over" not in text  # nothing says how these commands were read

    with_red = Command.game_id.in_(select(Game.id).filter_by(executor="red", kind="scored"))
    lab.execute(update(Command).values(hands_over=with_red & (Command.number == 1)))
    assert "| Commands that hand over | 2 | 25.0% | 0.0% |" in written(lab).replace(
        " no interval", ""
    )
    lab.run("export")
    assert sum(row["hands_over"] == "true" for row in lab.rows("commands")) == 2


@pytest.mark.parametrize(
    ("fields", "autopilot", "read_back"),
    [
        ({}, "off: the game waits for a command", "no"),
        ({"autopilot": "25%", "read_back": True}, "for at most 25% of the time played", "yes"),
    ],
)
def test_the_methods_state_autopilot_and_the_read_back(new_lab, fields, autopilot, read_back):
    text = written(new_lab(**BARE | SCORED | fields))
    assert f"| Autopilot in scored games | {autopilot} |" in text
    assert f"| Players are shown how a command was read | {read_back} |" in text


def test_the_caption_names_and_marks_exact_intervals(new_lab):
    lab = new_lab(**BARE | SCORED)
    lab.add(8, commands=0)
    table = written(lab).partition(r"\begin{table}")[2]
    assert r"exact binomial (Clopper--Pearson)" in table
    (row,) = (line for line in table.splitlines() if line.startswith("RED"))
    assert ["dagger" in cell for cell in row.split("&")] == [False, False, True, False, False]


def test_overrides_are_listed_and_no_researchers_note_is_published(new_lab):
    lab = new_lab(**BARE)
    lab.add(5)
    restored, ruled, categorised, uncategorised, lookalike = lab.people()
    break_a_rule(lab, restored)
    decide(lab, exclusions.restore, restored, "Zebedee wrote in")
    break_a_rule(lab, ruled)
    decide(lab, exclusions.exclude, categorised, with_category("Not eligible", "Zebedee is 12"))
    decide(lab, exclusions.exclude, uncategorised, "Zebedee is my cousin")
    decide(lab, exclusions.exclude, lookalike, "Rule: Zebedee")
    lab.run("report")
    assert not [file.name for file in lab.out.iterdir() if b"Zebedee" in file.read_bytes()]
    rule = "Rule: gave fewer than 99 commands"
    assert [row["exclusion_reason"] for row in lab.rows("participants")] == [
        "",
        rule,
        "Not eligible",
        *["Researcher's decision"] * 2,
    ]
    text = (lab.out / "methods.md").read_text()
    assert "Researchers reversed 1 exclusion:" in text
    assert f"| `{restored}` | {rule} | " in text
    with pytest.raises(Refusal):
        with_category("Zebedee", "")
