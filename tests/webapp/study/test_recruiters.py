"""Recruiters other than Prolific, and bonuses. No test follows a link back."""

import html
import io
import re
import zipfile

import pytest
from sqlalchemy import select

from tests.webapp.visitors import Visitor, participants, read_zipped_tables
from webapp.core.refusal import Refusal
from webapp.storage.models import Game
from webapp.study.design import parse_design

QUICK = {"practice_games": 0, "scored_games": 1, "rating": False, "questions": []}
CREDIT = "https://school.example/webstudy_credit.aspx?experiment_id=12&credit_token=4e48secret"
SONA = {"recruitment": "sona", "recruiter": {"return_url": f"{CREDIT}&survey_code=XXXX"}}
REDIRECT = "https://connect.example/participant/project/AB12/complete"
PANEL = {"name": "<Panel>", "id_parameter": "Pid", "return_url": "https://p.example/{id}?s={code}"}
BONUS = {"per_win": 0.1, "cap": 0.25, "currency": "£"}


def way_back(visitor):
    found = re.search(r'href="([^"]+)">Return to ([^<]+)', visitor.text)
    return found and tuple(map(html.unescape, found.groups()))


def win(server, visitor, count, kind="scored"):
    own = select(Game).filter_by(participant_id=visitor.record.id, kind=kind)
    with server.database.write() as session:
        for game in session.scalars(own.limit(count)):
            game.outcome = "win"


def test_sona_credits_each_finisher_under_their_own_code_and_publishes_neither(server, researcher):
    slug = researcher.new_study(target_size=1, **SONA, **QUICK)
    assert "?survey_code=%SURVEY_CODE%" in researcher.get(f"/studies/{slug}/recruit").text
    assert "open this study from SONA" in Visitor(server, slug, PROLIFIC_PID="abc").text
    assert "link is incomplete" in Visitor(server, slug, survey_code="%SURVEY_CODE%").text
    shy = Visitor(server, slug, survey_code="111").open("/declined", survey_code="111")
    assert (way_back(shy), "contact the researcher" in shy.text) == (None, True)

    student = Visitor(server, slug, survey_code="7654321")
    assert "We keep your SONA survey code" in student.text
    student.go_to("finished")
    assert way_back(student) == (f"{CREDIT}&survey_code=7654321", "SONA")
    assert not any("4e48secret" in page.response.text for page in student.pages[:-1])
    assert "already begun" in Visitor(server, slug, survey_code="7654321").text
    assert Visitor(server, slug, survey_code="222").step == "consent"  # SONA counts the places

    with zipfile.ZipFile(
        io.BytesIO(researcher.get(f"/studies/{slug}/report.zip").content)
    ) as files:
        texts = {name: files.read(name) for name in files.namelist()}
    assert any(b"Your SONA survey code" in text for text in texts.values())
    assert [name for name, text in texts.items() if re.search(rb"4e48secret|\b7654321", text)] == []

    student.open("/withdraw").submit("withdraw", code=student.record.erasure_code)
    assert way_back(student) == (f"{CREDIT}&survey_code=7654321", "SONA")


def test_connects_three_ids_are_kept_and_a_leaver_is_not_sent_to_its_redirect(server, researcher):
    slug = researcher.new_study(recruitment="cloudresearch", recruiter={"return_url": REDIRECT})
    leaver = Visitor(server, slug, participantId="A1", assignmentId="0123456789ab", projectId="C3")
    leaver.go_to("game")
    archive = researcher.get(f"/studies/{slug}/data.zip", include_recruiter_ids=1).content
    (ids,) = read_zipped_tables(io.BytesIO(archive))["recruiter_ids"]
    assert list(ids.values())[-3:] == ["A1", "C3", "0123456789ab"]
    leaver.open("/withdraw").submit("withdraw", code=leaver.record.erasure_code)
    assert (participants(server, slug), way_back(leaver)) == ([], None)


def test_any_recruiter_gets_back_its_id_and_the_code_for_the_outcome(server, researcher):
    codes = {"completed": "all done", "no_consent": "no"}
    slug = researcher.new_study(
        recruitment="other", recruiter=PANEL, completion_codes=codes, target_size=1, **QUICK
    )
    shy = Visitor(server, slug).open("/declined", pid="shy")
    assert way_back(shy) == ("https://p.example/shy?s=no", "<Panel>")
    keen = Visitor(server, slug, PID="a+B=").go_to("finished")
    assert way_back(keen) == ("https://p.example/a%2BB%3D?s=all%20done", "<Panel>")
    assert "has closed" in Visitor(server, slug, pid="late").text


def test_a_bonus_is_promised_shown_capped_and_listed_for_finishers_only(server, researcher):
    codes = {"completed": "DONE"}
    slug = researcher.new_study(
        recruitment="prolific", completion_codes=codes, bonus=BONUS, **QUICK | {"scored_games": 2}
    )
    people = {}
    for pid, wins in {"all": 4, "two": 2, "zero": 0}.items():
        person = people[pid] = Visitor(server, slug, PROLIFIC_PID=pid)
        assert "£0.10 for each scored game that you win, up to £0.25 in all" in person.text
        win(server, person.go_to("finished"), wins)
    win(server, Visitor(server, slug, PROLIFIC_PID="unfinished").go_to("ranking"), 4)
    excluded = f"/studies/{slug}/participants/{people['two'].record.id}/exclude"
    assert researcher.post(excluded, reason="A colleague").ok

    assert "is <b>£0.20</b>" in people["two"].open().text
    assert researcher.get(f"/studies/{slug}/bonuses-human.txt").text == "all,0.25\ntwo,0.20\n"
    assert "2 earned <b>£0.45</b>" in researcher.get(f"/studies/{slug}/recruit").text


def test_a_pilot_gets_the_bonus_they_agreed_to_and_none_for_practice(server, researcher):
    slug = researcher.new_study("pilot", bonus=BONUS, rating=False, questions=[])
    pilot, reader = Visitor(server, slug).go_to("finished"), Visitor(server, slug)
    win(server, pilot, 1)
    win(server, pilot, 2, "practice")
    assert researcher.post(f"/studies/{slug}/design", **{"bonus.per_win": "0,20"}).ok
    assert "This page changed" in reader.submit("consent").text
    assert researcher.get(f"/studies/{slug}/bonuses-pilot.txt").text == f"{pilot.record.id},0.10\n"
    assert researcher.get(f"/studies/{slug}/bonuses-human.txt").text == ""
    assert f"quote <code>{pilot.record.id}" in pilot.open().text


@pytest.mark.parametrize("ending", ["", "&survey_code=XXXX", "&survey_code=${e://Field/id}"])
def test_sonas_url_is_taken_with_any_placeholder_or_none(ending):
    design = parse_design(SONA | {"title": "T", "recruiter": {"return_url": f" {CREDIT}{ending} "}})
    assert design.recruited_by.way_back("42", "", finished=True) == f"{CREDIT}&survey_code=42"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"recruitment": "SONA"}, "recruiter.return_url: SONA needs its client-side"),
        ({"recruitment": "cloudresearch"}, "recruiter.return_url: Connect needs"),
        ({"recruitment": "other"}, "recruiter.id_parameter: name the link's"),
        ({"recruiter": {"return_url": "javascript:alert(1)"}}, "recruiter.return_url: should be"),
        ({"recruiter": {"id_parameter": "?pid="}}, "recruiter.id_parameter: should be only"),
        ({"recruiter": {"id_parameter": "Bot"}}, "recruiter.id_parameter: 'Bot' already means"),
        ({"recruitment": "other", "recruiter": PANEL}, "completion_codes.completed: the return"),
        (
            {
                "recruitment": "other",
                "recruiter": PANEL | {"return_url": "https://p.example/{pid}"},
            },
            "recruiter.return_url: write {id} or {code}, not {pid}",
        ),
        ({"bonus": BONUS, "scored_games": 0}, "bonus.per_win: a bonus needs 1 or more scored"),
        ({"bonus": BONUS | {"per_win": 0.125}}, "bonus.per_win: should have at most two decimal"),
        ({"bonus": BONUS | {"per_win": float("nan")}}, "bonus.per_win: should be"),
        ({"bonus": BONUS | {"cap": 0.05}}, "bonus.cap: should be at least"),
        ({"bonus": {"per_win": 1}}, "bonus.currency: say which"),
        ({"bonus": {"cap": 1}}, "bonus.per_win: a cap needs"),
    ],
)
def test_a_design_that_could_not_pay_people_is_refused_at_its_field(fields, message):
    with pytest.raises(Refusal, match=f"^{re.escape(message)}"):
        parse_design({"title": "T"} | fields)


def test_a_pasted_command_is_exported_as_such(server, researcher):
    slug = researcher.new_study(**QUICK)
    with Visitor(server, slug).go_to("game").connect() as game:
        for source in ("typed", "pasted", "picked"):
            game.command("attack", source)
        game.resign()
    archive = researcher.get(f"/studies/{slug}/data.zip").content
    commands = read_zipped_tables(io.BytesIO(archive))["commands"]
    assert [row["source"] for row in commands] == ["typed", "pasted", "picked"]
