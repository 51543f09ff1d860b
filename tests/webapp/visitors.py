"""A researcher and a participant who reach a real server over HTTP and WebSocket."""

import csv
import io
import re
import secrets
import zipfile
from datetime import timedelta

import tomlkit
from click.testing import CliRunner
from sqlalchemy import select, update

from webapp.cli import main
from webapp.play.client import GameClient, new_session
from webapp.storage.columns import now
from webapp.storage.models import Game, Participant, Study
from webapp.study.bots import StudyPage

# The shortest study that has every kind of step but the tutorial.
SHORT = {"title": "A short study", "executors": ["red", "rl"], "tutorial": False, "scored_games": 1}
ANSWERS = {"answer.strategy_experience": "Never", "answer.enjoyment": "4"}


def run(*arguments, status=0):
    """Run `grounded` in this process, which spares it seconds of imports."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def csrf_token(response):
    return re.search(r'name="csrf_token" value="([^"]+)"', response.text)[1]


def read_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def read_zipped_tables(file):
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if name.endswith(".csv")]
        return {name.rpartition("/")[2][:-4]: read_csv(archive.read(name)) for name in names}


def rows(server, table, *conditions):
    with server.database.read() as session:
        return session.scalars(select(table).where(*conditions)).all()


def participants(server, slug):
    study = select(Study.id).filter_by(slug=slug).scalar_subquery()
    return rows(server, Participant, Participant.study_id == study)


def go_idle(server, participant):
    with server.database.write() as session:
        own = update(Participant).filter_by(id=participant.id)
        session.execute(own.values(last_seen_at=now() - timedelta(hours=1)))


class Researcher:
    def __init__(self, server, name="admin", password=None):
        self.server, self.http = server, new_session()
        self.token = csrf_token(self.get("/login"))
        self.signed_in = self.post("/login", name=name, password=password or server.password)

    def get(self, path, **query):
        return self.http.get(f"{self.server.url}/admin{path}", params=query)

    def post(self, path, files=None, **form):
        form["csrf_token"] = self.token
        return self.http.post(f"{self.server.url}/admin{path}", form, files=files)

    def new_study(self, status="open", **design):
        """Returns its slug."""
        slug = f"s{secrets.token_hex(4)}"
        file = (f"{slug}.toml", tomlkit.dumps(SHORT | design))
        self.post("/import", files={"file": file}).raise_for_status()
        self.post(f"/studies/{slug}/status", status=status).raise_for_status()
        return slug


class Visitor:
    """One browser at a study's link."""

    def __init__(self, server, slug, http=None, prefix="s", **query):
        self.server, self.http = server, http or new_session()
        self.url = f"{server.url}/{prefix}/{slug}"
        self.pages = []
        self.open(**query)

    @property
    def page(self):
        return self.pages[-1]

    @property
    def text(self):
        return self.page.response.text

    @property
    def status(self):
        return self.page.response.status_code

    @property
    def step(self):
        if self.page.game_id:
            return "game"
        if "consent" in self.page.forms:
            return "consent"
        found = re.search(r'data-step="(\w+)"', self.text)
        return found and found[1]

    @property
    def game(self):
        return rows(self.server, Game, Game.id == self.page.game_id)[0]

    @property
    def record(self):
        """The row of the participant whom this browser last was."""
        for page in reversed(self.pages):
            form = re.search(r'name="client_id" value="(\w+)', page.response.text)
            if page.game_id or form:
                player = select(Game.participant_id).filter_by(id=page.game_id).scalar_subquery()
                own = player if page.game_id else form[1]
                return rows(self.server, Participant, Participant.id == own)[0]
        raise AssertionError("this browser has not been a participant")

    def code(self, name):
        """The completion, resume or erasure code on this page, if it has one."""
        found = re.search(rf'id="{name}-code">([^<]+)', self.text)
        return found and found[1]

    def open(self, path="", **query):
        self.pages.append(StudyPage(self.http.get(self.url + path, params=query)))
        return self

    def submit(self, name, form=None, **fields):
        """Send a form of this page, or an older `form`."""
        form = form or self.page.forms[name]
        self.pages.append(StudyPage(self.http.post(form.action, form.fields | fields)))
        return self

    def connect(self):
        return GameClient(self.server.url, self.http, self.page.game_id)

    def play(self, *commands):
        with self.connect() as game:
            for text in commands:
                game.command(text)
            game.resign()
        return self.open()

    def take_step(self):
        match self.step:
            case "game":
                return self.play("attack")
            case "rating":
                return self.submit("rating", obedience="3")
            case "questions":
                return self.submit("answers", **ANSWERS)
            case "instructions":
                return self.submit("read")
            case "consent" | "ranking":
                return self.submit(self.step)
        raise AssertionError(self.text)

    def go_to(self, step):
        while self.step != step:
            assert self.take_step().status == 200, self.text
        return self
