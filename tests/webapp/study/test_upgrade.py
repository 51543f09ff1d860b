"""A database of schema 0001 may hold what is now refused. All of it stays, and is marked."""

import sqlite3
from contextlib import closing

from sqlalchemy import select

from tests.webapp.storage.test_released import RELEASED
from webapp.admin.flags import find_flags
from webapp.storage.models import Answer, DesignVersion, Participant, Study, UsedId
from webapp.storage.schema import open_database
from webapp.study.prolific import id_digest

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
