"""A marker in every field that a person can fill, searched for wherever records end up."""

import re
import secrets
import subprocess

import pytest
from sqlalchemy import select

from tests.conftest import POSTGRES, wait_until
from tests.webapp.visitors import ANSWERS, Researcher, Visitor, rows, run
from webapp.core.settings import Settings
from webapp.play.client import GameClient, start_free_game
from webapp.storage.backup import take_safety_copy
from webapp.storage.columns import Base
from webapp.storage.database import Database
from webapp.storage.models import Game

LINK = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
PUBLISHED = ("command", "note", "answer", "wrong try", "after a game")
TYPED = {"text": "t", "kind": "text"}
PAGES = [
    {"id": "check", "kind": "check", "questions": [TYPED | {"id": "c", "expected": "yes"}]},
    {"id": "each", "when": "after_game", "questions": [TYPED | {"id": "g", "required": False}]},
]
FIELDS = (*LINK, *PUBLISHED, "tutorial", "free play", "exclusion", "restoration", "last exclusion")


def found_in(folder, markers):
    """Read by another process: closing a file here would drop this one's SQLite locks."""
    patterns = [f"-e{marker}" for marker in markers.values()]
    hits = subprocess.run(["grep", "-rahoiF", *patterns, folder], capture_output=True, text=True)
    assert hits.returncode in (0, 1), hits.stderr
    return {field for field, marker in markers.items() if marker in hits.stdout.lower()}


def tables_naming(folder, ids):
    """Replays are compressed, so no search of the bytes would find a marker in one."""
    database = Database(Settings(data=folder).database_url)
    with database.read() as session:
        tables = Base.metadata.tables.items()
        held = {name: str(session.execute(select(table)).all()) for name, table in tables}
    database.close()
    return {name for name, cells in held.items() if any(row in cells for row in ids)}


def take_part(server, researcher, slug, markers):
    visitor = Visitor(server, slug, **{name: markers[name] for name in LINK}).go_to("check")
    for attempt in (markers["wrong try"], "yes"):
        visitor.submit("answers", **{"answer.c": attempt})
    visitor.play(markers["tutorial"]).play(f"attack {markers['command']}")
    visitor.submit("rating", obedience="2", note=markers["note"])
    visitor.submit("answers", **{"answer.g": markers["after a game"]})
    visitor.go_to("ranking").go_to("questions")
    visitor.submit("answers", **ANSWERS | {"answer.comments": markers["answer"]})
    page = f"/studies/{slug}/participants/{visitor.record.id}"
    for decision, field in zip(("exclude", "restore", "exclude"), FIELDS[-3:], strict=True):
        researcher.post(f"{page}/{decision}", reason=markers[field]).raise_for_status()
    free = start_free_game(server.url, visitor.http, "/play", opponent="idle")
    with GameClient(server.url, visitor.http, free) as game:
        game.command(markers["free play"])
        game.resign()
    return visitor, free


@pytest.mark.skipif(bool(POSTGRES), reason="it searches SQLite's files and backups")
def test_no_marker_outlives_an_erasure_and_a_bystander_loses_none(start_server, tmp_path):
    server = start_server("--speed", "10")
    researcher = Researcher(server)
    codes = {"completed": "DONE"}
    slug = researcher.new_study(
        tutorial=True, scored_games=0, recruitment="prolific", completion_codes=codes, pages=PAGES
    )
    theirs, others = ({field: f"f{secrets.token_hex(12)[1:]}" for field in FIELDS} for _ in "ab")
    take_part(server, researcher, slug, others)
    visitor, free = take_part(server, researcher, slug, theirs)
    person = visitor.record
    ids = [person.id, free, *(g.id for g in rows(server, Game, Game.participant_id == person.id))]
    run("backup", *server.storage, "--out", tmp_path / "backup")
    safety_copy = take_safety_copy(Settings(data=server.data), "migration")
    assert found_in(safety_copy, theirs) == found_in(tmp_path / "backup", theirs) == set(FIELDS)
    assert {"frame_chunks", "page_visits"} <= tables_naming(server.data, ids)

    token = re.search(r'name="csrf_token" value="([^"]+)', visitor.open("/withdraw").text)[1]
    visitor.submit("withdraw", code=person.erasure_code)
    visitor.http.post(f"{server.url}/play/erase", {"csrf_token": token}).raise_for_status()

    for command in ("export", "report"):
        out = ("--out", tmp_path / command, "--include-recruiter-ids")
        run(command, *server.storage, "--study", slug, *out)
        assert found_in(tmp_path / command, theirs) == set()
        assert found_in(tmp_path / command, others) >= {*LINK, *PUBLISHED}
    run("restore", tmp_path / "backup", "--data", tmp_path / "restored")
    wait_until(lambda: not found_in(server.data, theirs))
    for folder in (server.data, tmp_path / "restored"):
        assert (found_in(folder, theirs), found_in(folder, others)) == (set(), set(FIELDS))
        assert tables_naming(folder, ids) == {"audit_entries"}
    assert not any(marker in server.output for marker in theirs.values())
