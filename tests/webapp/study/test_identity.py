"""One person has one record and nobody reaches another's, whatever people do in whatever order.

A small model says what each action must lead to, and a real server has to agree with it.
"""

import re
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import select

from tests.conftest import Server
from tests.webapp.visitors import Researcher, Visitor, go_idle, participants
from webapp.storage.models import (
    Answer,
    Game,
    PageVisit,
    Participant,
    Ranking,
    Rating,
    Recruitment,
    Study,
)

TARGET = 2
LINKS = 8
CODES = {"completed": "CODE-DONE", "no_consent": "CODE-NOPE", "failed_check": "CODE-OOPS"}
CHECKS = [{"id": name, "text": "Type blue.", "kind": "text", "expected": "blue"} for name in "ab"]
PAGES = [
    {"id": "rules", "kind": "check", "questions": [CHECKS[0] | {"id": "c"}]},
    {"id": "each", "when": "after_executor", "questions": [{"id": "d", "text": "Good?"}]},
]
CONDITIONS = [{"id": "plain"}, {"id": "told", "instructions": "Read this."}]
FORMS = {"instructions": "read", "check": "answers", "questions": "answers"}

browsers = st.integers(0, 3)
links = st.integers(0, LINKS - 1)
picks = st.integers(0, 100)


@dataclass(eq=False)
class Person:
    id: str
    code: str
    link: int
    bot: bool
    condition: str
    idle: bool = False
    finished: bool = False
    wrong: int = 0

    @property
    def counts(self):
        return not (self.bot or self.wrong)


class Identity(RuleBasedStateMachine):
    def __init__(self, server, researcher, recruitment):
        super().__init__()
        self.server, self.researcher, self.recruitment = server, researcher, recruitment
        self.slug = researcher.new_study(
            recruitment=recruitment,
            target_size=TARGET,
            scored_games=0,
            questions=CHECKS,
            pages=PAGES,
            conditions=CONDITIONS,
            completion_codes=CODES,
        )
        self.admin = f"/studies/{self.slug}"
        self.links = [{}] * LINKS
        if recruitment == "prolific":
            self.links = [{"PROLIFIC_PID": f"person{number}"} for number in range(LINKS)]
        if recruitment == "invitation":
            researcher.post(f"{self.admin}/invitations", count=LINKS)
            made = researcher.get(f"{self.admin}/invitations.txt").text.split()
            self.links = [{"invite": link.partition("=")[2]} for link in made]
        self.browsers = [Visitor(server, self.slug, **self.links[0]) for _ in range(4)]
        self.consent_forms = [browser.page.forms["consent"] for browser in self.browsers]
        self.holders = {}  # by browser
        self.people, self.used_links, self.sent_forms = [], set(), []
        self.open, self.reopened_past_target = True, False
        self.settled = set()

    # The model.

    @property
    def finishers(self):
        return sum(person.finished and person.counts for person in self.people)

    def has_room(self):
        held = sum(person.counts and not person.idle for person in self.people)
        past_target = self.open and self.finishers >= TARGET
        return self.recruitment == "prolific" or held < TARGET or past_target

    def admits(self, link, bot):
        fresh = link not in self.used_links or (bot and self.recruitment == "prolific")
        return self.open and fresh and (bot or self.has_room())

    def comes_back(self, person):
        if person.idle and (person.bot or self.has_room()):
            person.idle = False
        return not person.idle

    def earned(self, person):
        if person.bot:
            return None
        if not person.finished:
            return CODES["no_consent"]
        allowed = 1 if self.recruitment == "prolific" else 0
        return CODES["failed_check" if person.wrong > allowed else "completed"]

    def forget(self, person):
        self.holders = {key: held for key, held in self.holders.items() if held is not person}

    def erased(self, person):
        self.forget(person)
        self.people.remove(person)
        self.settled = {row for row in self.settled if row[0] != person.id}

    def check_page(self, browser, person):
        """The page is `person`'s, or with None nobody's."""
        visitor = self.browsers[browser]
        for other in self.people:
            if other is not person:
                assert other.id not in visitor.text and other.code not in visitor.text
        if person is None:
            assert visitor.step in (None, "consent")
        else:
            assert visitor.step not in (None, "consent")
            assert (visitor.step == "lapsed") == person.idle
            assert (visitor.step == "finished") == person.finished
        if visitor.page.game_id:
            assert visitor.game.participant_id == person.id
        shown = set(re.findall(r"CODE-[A-Z]+", visitor.text))
        if person and person.finished:
            assert shown == {self.earned(person)} - {None}
        elif not visitor.page.response.url.endswith("/withdrawn"):
            assert not shown

    def holder(self, pick):
        browser = sorted(self.holders)[pick % len(self.holders)]
        return browser, self.browsers[browser], self.holders[browser]

    # What people do.

    @initialize()
    def fill_the_places(self):
        for number in range(TARGET):
            self.arrive_and_consent(browser=number, link=number, bot=False)

    @rule(browser=browsers, link=links, bot=st.sampled_from([False] * 5 + [True]))
    def arrive_and_consent(self, browser, link, bot):
        """The form is sent whatever the link showed, as from a tab that was opened earlier."""
        visitor, held = self.browsers[browser], self.holders.get(browser)
        query = self.links[link] | ({"bot": 1} if bot else {})
        nameless = self.recruitment == "open" or (bot and self.recruitment == "prolific")
        person = held if held and (nameless or held.link == link) else None
        if person:
            self.comes_back(person)
        admitted = held is None and self.admits(link, bot)
        assert (visitor.open(**query).step == "consent") == admitted or (
            bot and visitor.page.response.url.endswith("/withdrawn")
        )
        self.check_page(browser, person)

        form = self.consent_forms[browser]
        form.action = f"{visitor.url}/consent?" + "&".join(f"{k}={v}" for k, v in query.items())
        visitor.submit("consent", form)
        if admitted:
            record = visitor.record
            own_link = None if nameless else link
            person = Person(record.id, record.erasure_code, own_link, bot, record.condition)
            self.people.append(person)
            self.holders[browser] = person
            self.used_links |= {person.link} - {None}
        self.check_page(browser, person)

    @precondition(lambda self: self.holders)
    @rule(pick=picks, steps=st.sampled_from([1, 3, 11]), wrong=st.sampled_from([0, 0, 0, 1, 2]))
    def go_on(self, pick, steps, wrong):
        browser, visitor, person = self.holder(pick)
        has_place = self.comes_back(person)
        visitor.open()
        for _ in range(steps):
            self.check_page(browser, person)
            if person.finished or not has_place:
                return
            if visitor.step == "game":
                visitor.play("attack")
                continue
            name = FORMS.get(visitor.step, visitor.step)
            self.sent_forms.append(visitor.page.forms[name])
            answers = {f"answer.{q}": "no" if n < wrong else "Blue" for n, q in enumerate("ab")}
            # The comprehension check is passed at the second try.
            answers |= {"answer.c": "blue" if "Not quite" in visitor.text else "no", "answer.d": 4}
            is_last = 'data-page="questions"' in visitor.text
            assert visitor.submit(name, obedience="3", **answers).status == 200
            if is_last:
                person.finished, person.wrong = True, wrong
                if person.counts and self.finishers == TARGET and self.recruitment != "prolific":
                    self.open = False
        self.check_page(browser, person)

    @precondition(lambda self: self.holders and self.sent_forms)
    @rule(pick=picks, form=picks)
    def go_back_and_send_other_answers(self, pick, form):
        """The form may be their own, or that of someone who used the computer before."""
        browser, visitor, person = self.holder(pick)
        old = self.sent_forms[form % len(self.sent_forms)]
        other = {"obedience": "5", "answer.a": "x", "answer.b": "x", "answer.c": "x", "answer.d": 1}
        other["order"] = old.fields.get("order", [])[::-1]
        other["csrf_token"] = self.consent_forms[browser].fields["csrf_token"]
        before = self.rows()
        self.comes_back(person)
        visitor.submit("", old, **other)
        assert self.rows() == before
        self.check_page(browser, person)

    @precondition(lambda self: self.people)
    @rule(pick=picks)
    def idle(self, pick):
        person = self.people[pick % len(self.people)]
        go_idle(self.server, person)
        person.idle = not person.finished

    @precondition(lambda self: self.holders)
    @rule(pick=picks)
    def hand_over(self, pick):
        browser, visitor, person = self.holder(pick)
        assert (person.code in visitor.open("/withdraw").text) == (not person.finished)
        visitor.submit("next")
        if not person.finished:
            assert visitor.code("resume") == person.code
            visitor.submit("next")
        self.forget(person)
        self.check_page(browser, None)

    @precondition(lambda self: self.people)
    @rule(browser=browsers, pick=picks)
    def resume(self, browser, pick):
        person, held = self.people[pick % len(self.people)], self.holders.get(browser)
        visitor = self.browsers[browser].open("/resume", **self.links[person.link or 0])
        visitor.submit("resume", code=person.code)
        if held and held is not person and not held.finished:
            assert held.code not in visitor.text
            visitor.submit("resume")
        self.forget(person)
        self.holders[browser] = person
        self.comes_back(person)
        self.check_page(browser, person)

    @precondition(lambda self: len(self.people) > 1)
    @rule(browser=browsers, pick=picks, by_researcher=st.booleans())
    def erase(self, browser, pick, by_researcher):
        person = self.people[pick % len(self.people)]
        if by_researcher:
            self.researcher.post(f"{self.admin}/participants/{person.id}/erase").raise_for_status()
        else:
            visitor = self.browsers[browser].open("/withdraw").submit("withdraw", code=person.code)
            assert visitor.code("completion") == self.earned(person)
            assert visitor.open("/withdrawn").code("completion") == self.earned(person)
        self.erased(person)

    @precondition(lambda self: self.people)
    @rule(status=st.sampled_from(["open", "open", "closed"]))
    def close_or_reopen(self, status):
        self.researcher.post(f"{self.admin}/status", status=status).raise_for_status()
        if self.recruitment == "prolific" and not self.open:  # it has forgotten erased people
            self.used_links &= {person.link for person in self.people}
        self.open = status == "open"
        self.reopened_past_target |= self.open and self.finishers >= TARGET

    # What must hold after every step.

    def rows(self):
        """Everything that belongs to a step that is over, each row led by its participant's id."""
        done = (Participant.finished_at, Participant.failed_check, Participant.exclusion)
        queries = [
            select(Participant.id, *done).where(Participant.finished_at.is_not(None)),
            select(Participant.id, Game.id, Game.outcome).join(Game).filter_by(status="finished"),
            select(Participant.id, *Rating.__table__.c)
            .select_from(Participant)
            .join(Game)
            .join(Rating),
            select(Participant.id, *Ranking.__table__.c).join(Ranking),
            select(Participant.id, *Answer.__table__.c).join(Answer),
            select(Participant.id, *PageVisit.__table__.c)
            .join(PageVisit)
            .where(PageVisit.sent_at.is_not(None)),
        ]
        own = Participant.id.in_([person.id for person in self.people])
        with self.server.database.read() as session:
            return {tuple(row) for query in queries for row in session.execute(query.where(own))}

    @invariant()
    def one_record_for_each_person_and_id(self):
        records = participants(self.server, self.slug)
        assert {(r.id, r.condition) for r in records} == {(p.id, p.condition) for p in self.people}
        own = Recruitment.participant_id.in_([record.id for record in records])
        with self.server.database.read() as session:
            ids = session.scalars(select(Recruitment.prolific_pid).where(own)).all()
            status = session.scalar(select(Study.status).filter_by(slug=self.slug))
        assert len(ids) == len(set(ids))
        assert (status == "open") == self.open

    @invariant()
    def places_are_not_oversold(self):
        idle = {person.id for person in self.people if person.idle}
        holders = [
            record
            for record in participants(self.server, self.slug)
            if record.kind == "human" and not record.exclusion and record.id not in idle
        ]
        if self.recruitment != "prolific" and not self.reopened_past_target:
            assert len(holders) <= TARGET

    @invariant()
    def nothing_changes_once_its_step_is_over(self):
        rows = self.rows()
        assert self.settled <= rows
        self.settled = rows


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Not the shared server, whose sign-ups for the hour this would use up."""
    server = Server(tmp_path_factory.mktemp("server"), "--speed", "10")
    try:
        yield server.start(), Researcher(server)
    finally:
        server.kill()


@pytest.mark.parametrize("recruitment", ["open", "invitation", "prolific"])
def test_identity_holds_in_any_order_of_events(site, recruitment):
    run_state_machine_as_test(
        seed(1)(lambda: Identity(*site, recruitment)),
        settings=settings(
            max_examples=8,
            stateful_step_count=30,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
