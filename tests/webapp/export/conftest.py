"""A database file that holds made-up participants, and the export commands run against it."""

import csv

import pytest
from sqlalchemy import select

from tests.webapp.visitors import run
from webapp.bench.population import populate
from webapp.cli.options import create_database
from webapp.core.settings import Settings
from webapp.storage.models import Game, Participant
from webapp.storage.states import ParticipantKind
from webapp.study.catalogue import create_study
from webapp.study.design import Design


class Lab:
    def __init__(self, folder, **design):
        self.settings = Settings(data=folder / "data")
        self.database = create_database(self.settings)
        self.out = folder / "out"
        with self.database.write() as session:
            self.study = create_study(session, "trial", Design(**{"title": "Trial"} | design), "t")

    def add(self, participants, kind=ParticipantKind.HUMAN, commands=2):
        with self.database.write() as session:
            populate(session, self.study, participants, commands, kind)

    def execute(self, *statements):
        with self.database.write() as session:
            for statement in statements:
                session.execute(statement)

    def people(self):
        with self.database.read() as session:
            return session.scalars(select(Participant.id).order_by(Participant.created_at)).all()

    def games(self, person):
        with self.database.read() as session:
            own = select(Game).where(Game.participant_id == person)
            return session.scalars(own.order_by(Game.number)).all()

    def run(self, command, *options, status=0):
        place = ["--data", self.settings.data, "--study", "trial", "--out", self.out]
        return run(command, *place, *options, status=status)

    def rows(self, table):
        with (self.out / f"{table}.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def new_lab(tmp_path_factory):
    labs = []

    def new(**design):
        labs.append(Lab(tmp_path_factory.mktemp("lab"), **design))
        return labs[-1]

    yield new
    for made in labs:
        made.database.close()


@pytest.fixture
def lab(new_lab):
    return new_lab()
