"""Databases and study files of the first release. `released/` holds files that it exported."""

import hashlib
import json
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from tests.agent.policy.test_released import RELEASED as WEIGHTS
from tests.webapp.storage.test_released import RELEASED
from tests.webapp.visitors import Visitor, read_csv, run
from webapp.admin.flags import find_flags
from webapp.play.client import new_session
from webapp.storage.models import Answer, DesignVersion, Participant, Study, UsedId
from webapp.storage.schema import open_database
from webapp.study.recruiters.recruiter import id_digest
from webapp.web.identity import COOKIE

IDS = {"first": "AB12", "second": "ab12", "other": "cd34", "unfilled": "{{%PROLIFIC_PID%}}"}


def add(connection, person, kind, when):
    connection.execute(
        "INSERT INTO participants (id, study_id, owner, kind, order_row, executors, step, turn, "
        "erasure_code, failed_check, created_at, last_seen_at) "
        "VALUES (:id, 2, :id, :kind, 0, 'red rl', 'questions', 1, :id, 0, :when, :when)",
        {"id": person, "kind": kind, "when": when},
    )


def test_duplicates_are_marked_and_only_known_wordings_are_filled_in(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "grounded.sqlite")) as connection, connection:
        connection.executescript((RELEASED[0] / "database.sql").read_text("utf-8"))
        for day, (person, prolific_id) in enumerate(IDS.items(), 1):
            add(connection, person, "human", f"2099-01-0{day} 00:00:00.000000")
            connection.execute(
                "INSERT INTO recruitments VALUES (?, ?, '', '')", (person, prolific_id)
            )
        before_the_edit, edited = "2001-01-01 00:00:00.000000", "2002-01-01 00:00:00.000000"
        add(connection, "pilot", "pilot", before_the_edit)
        (question,) = connection.execute("SELECT min(question) FROM answers").fetchone()
        connection.execute(
            "INSERT INTO answers VALUES ('pilot', ?, 'kept', ?)", (question, before_the_edit)
        )
        connection.execute(
            "INSERT INTO audit_entries VALUES (NULL, 'admin', 'edit', 'kept', '', ?)", (edited,)
        )
        (count,) = connection.execute("SELECT count(*) FROM participants").fetchone()

    with closing(open_database(f"sqlite:///{file}")) as database, database.read() as session:
        people = {person.id: person for person in session.scalars(select(Participant))}
        assert len(people) == count
        assert [people[name].id_problem for name in IDS] == [None, "repeated", None, "placeholder"]
        assert not any(people[name].exclusion for name in IDS)
        flags = find_flags(session, list(IDS))
        assert flags["second"] == ["repeated Prolific id"]
        assert (flags["other"], flags["unfilled"]) == ([], ["no real Prolific id"])
        assert session.get(UsedId, (2, id_digest("kept", "Ab12")))

        design = session.get(Study, 2).design
        assert (people["pilot"].design_version, people["first"].design_version) == (None, 1)
        assert session.get(DesignVersion, (2, 1)).design == design
        wordings = {question["id"]: question["text"] for question in design["questions"]}
        answers = session.scalars(select(Answer)).all()
        assert len(answers) > 1
        for answer in answers:
            known = answer.participant_id != "pilot"
            assert answer.wording == (wordings[answer.question] if known else None)


def half_way(folder, cookie):
    """The released data folder, with its participant put back before the first scored game."""
    weights = WEIGHTS.read_bytes()
    sha256, owner = (hashlib.sha256(each).hexdigest() for each in (weights, cookie.encode()))
    (folder / "checkpoints").mkdir(parents=True)
    (folder / f"checkpoints/{sha256}.safetensors").write_bytes(weights)
    with closing(sqlite3.connect(folder / "grounded.sqlite")) as connection:
        connection.executescript((RELEASED[0] / "database.sql").read_text("utf-8"))
        connection.executescript(f"""
            PRAGMA foreign_keys = ON;
            DELETE FROM studies WHERE slug = 'demo';
            UPDATE studies SET checkpoints = '{json.dumps({"red": sha256, "bc": sha256})}';
            DELETE FROM answers;
            DELETE FROM games WHERE kind = 'scored';
            UPDATE games SET owner = '{owner}';
            UPDATE participants SET owner = '{owner}', kind = 'human', step = 'ranking',
                finished_at = NULL;
            DELETE FROM rankings;
        """)
    return sha256


def test_an_open_study_goes_on_in_the_browser_that_began_it(start_server, tmp_path):
    sha256 = half_way(tmp_path / "data", "an-old-cookie")
    server, browser = start_server(shared=(tmp_path / "data", None)), new_session()
    browser.cookies.set(COOKIE, "an-old-cookie")
    visitor = Visitor(server, "kept", browser)
    assert visitor.step == "ranking"
    visitor.take_step().play(None)  # autopilot was allowed when the study opened
    visitor.go_to("finished")
    assert Visitor(server, "kept").go_to("game").record.executors == "bc red"

    run("report", *server.storage, "--study", "kept", "--out", tmp_path)
    then, now = (read_csv((each / "games.csv").read_bytes()) for each in (RELEASED[0], tmp_path))
    schedule = ("game_kind", "executor", "seed", "opponent", "status")
    assert [[game[key] for key in schedule] for game in now[:4]] == [
        [game[key] for key in schedule] for game in then
    ]
    assert [game["checkpoint_sha256"] for game in now[2:4]] == [sha256] * 2
    assert "| Finished, and not excluded | 1 |" in (tmp_path / "methods.md").read_text("utf-8")


def holds(now, then):
    if isinstance(then, dict):
        return all(holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (then.strip() if isinstance(then, str) else then)


@pytest.mark.parametrize("name", ["prolific", "babyai"])
def test_a_released_study_file_imports_with_every_value(name, tmp_path):
    file = Path(__file__).with_name("released") / f"{name}.toml"
    run("study", "import", file, "--data", tmp_path)
    url = f"sqlite:///{tmp_path}/grounded.sqlite"
    with closing(open_database(url)) as database, database.read() as session:
        study = session.scalars(select(Study).filter_by(slug=name)).one()
    assert holds(study.design | {"slug": name}, tomllib.loads(file.read_text("utf-8")))
