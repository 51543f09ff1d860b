"""Opening a study loads its executors, for which no other writer may have to wait."""

import sqlite3
from contextlib import closing

import pytest

from webapp.cli.options import create_database
from webapp.core.settings import Settings
from webapp.storage.states import StudyStatus
from webapp.study import catalogue, checkpoints
from webapp.study.design import Design


@pytest.fixture
def folder(tmp_path):
    """The database and settings of a folder with the draft `trial`."""
    settings = Settings(data=tmp_path / "data")
    with closing(create_database(settings)) as database:
        with database.write() as session:
            catalogue.create_study(session, "trial", Design(title="Trial"), "ada")
        yield database, settings


def while_loading(monkeypatch, action):
    verified_hash = checkpoints.verified_hash
    monkeypatch.setattr(checkpoints, "verified_hash", lambda *at: action() or verified_hash(*at))


def trial(database):
    with database.read() as session:
        return catalogue.require_study(session, "trial")


def test_others_can_write_while_a_study_opens_or_reopens_and_while_the_demo_is_made(
    folder, monkeypatch
):
    database, settings = folder
    writes = []

    def write():
        with closing(sqlite3.connect(settings.database_file, timeout=0)) as rival:
            writes.append(rival.execute("BEGIN IMMEDIATE"))

    while_loading(monkeypatch, write)
    for status in (StudyStatus.OPEN, StudyStatus.CLOSED, StudyStatus.OPEN):
        catalogue.change_status(database, settings, "trial", status, "ada")
        assert trial(database).status == status
    catalogue.create_demo(database, settings)
    assert len(writes) == 3 * len(trial(database).checkpoints) > 0


def test_a_design_that_is_saved_meanwhile_is_not_frozen_with_the_old_executors(folder, monkeypatch):
    database, settings = folder

    def save_another():
        with database.write() as session:
            study = catalogue.require_study(session, "trial")
            catalogue.redesign(session, study, Design(title="T", executors=["bc", "rl"]), "bob")

    while_loading(monkeypatch, save_another)
    with pytest.raises(catalogue.StaleDesign):
        catalogue.change_status(database, settings, "trial", StudyStatus.OPEN, "ada")
    assert (trial(database).status, trial(database).checkpoints) == (StudyStatus.DRAFT, {})
