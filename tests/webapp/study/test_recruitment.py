import html
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import requests
from sqlalchemy import update

from tests.webapp.visitors import Visitor, go_idle, participants, rows
from webapp.play.client import GameClient, PlayError
from webapp.storage.models import Participant, Recruitment, UsedId

RETURN = "https://app.prolific.com/submissions/complete?cc="
CHECK = {"id": "check", "text": "Type the word blue.", "kind": "text", "expected": "blue"}
CODES = {"completed": "DONE", "no_consent": "NOPE", "failed_check": "OOPS"}
QUICK = {"scored_games": 0, "questions": []}


@pytest.fixture(scope="module")
def prolific(researcher):
    return researcher.new_study(
        recruitment="prolific",
        scored_games=0,
        questions=[CHECK, CHECK | {"id": "again"}],
        completion_codes=CODES,
    )


def from_prolific(server, slug, pid, **how):
    return Visitor(server, slug, PROLIFIC_PID=pid, STUDY_ID="st1", SESSION_ID="se1", **how)


def invitations(researcher, count):
    slug = researcher.new_study(recruitment="invitation")
    researcher.post(f"/studies/{slug}/invitations", count=count)
    links = researcher.get(f"/studies/{slug}/invitations.txt").text.split()
    return slug, [link.partition("?invite=")[2] for link in links]


def test_a_draft_or_closed_study_admits_nobody_but_starters_may_finish(server, researcher):
    slug = researcher.new_study("draft")
    assert "has not opened yet" in Visitor(server, slug).text
    researcher.post(f"/studies/{slug}/status", status="open")
    starter, late = Visitor(server, slug).submit("consent"), Visitor(server, slug)
    researcher.post(f"/studies/{slug}/status", status="closed")
    assert (late.submit("consent").status, "has closed" in late.text) == (403, True)
    assert [person.id for person in participants(server, slug)] == [starter.record.id]
    assert starter.go_to("finished").record.finished_at


def test_an_invitation_admits_one_person_even_in_a_race(server, researcher):
    slug, (code,) = invitations(researcher, 1)
    assert Visitor(server, slug).status == Visitor(server, slug, invite="made-up").status == 403
    rivals = [Visitor(server, slug, invite=code) for _ in range(5)]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda rival: rival.submit("consent"), rivals))

    (winner,) = [rival for rival in rivals if rival.step == "game"]
    assert winner.open(invite=code).step == "game"
    assert "has been used" in Visitor(server, slug, invite=code).text
    assert len(participants(server, slug)) == 1


def test_an_invitation_opens_only_its_own_study(server, researcher):
    _, (code,) = invitations(researcher, 1)
    assert (
        Visitor(server, researcher.new_study(recruitment="invitation"), invite=code).status == 403
    )


def test_a_used_invitation_shows_nothing_of_the_record_that_the_browser_holds(server, researcher):
    slug, (mine, theirs) = invitations(researcher, 2)
    Visitor(server, slug, invite=theirs).submit("consent")
    lab = Visitor(server, slug, invite=mine).go_to("rating")
    person = lab.record
    for path in ("", "/declined", "/withdraw", "/withdrawn", "/resume"):
        assert person.erasure_code not in lab.open(path, invite=theirs).text
        assert lab.step is None
    assert (lab.open(invite=theirs).status, "has been used" in lab.text) == (403, True)
    assert lab.open(invite=mine).step == "rating"

    home = Visitor(server, slug, invite=mine).submit("resume", code=person.erasure_code)
    assert home.step == home.open(invite=mine).step == "rating"


@pytest.mark.parametrize(
    ("answers", "code", "excluded"),
    [((" Blue ", "blue."), "DONE", False), (("blue", "red"), "DONE", True), ("no", "OOPS", True)],
)
def test_prolific_gets_the_failure_code_only_for_two_failed_checks_and_after_saving(
    server, prolific, answers, code, excluded
):
    pid = f"p{code}{excluded}"
    visitor = from_prolific(server, prolific, pid).go_to("questions")
    assert not any(RETURN in page.response.text for page in visitor.pages)
    visitor.submit("answers", **dict(zip(("answer.check", "answer.again"), answers, strict=True)))

    assert f'href="{RETURN}{code}"' in visitor.text
    assert visitor.code("completion") == code
    person = visitor.record
    assert person.finished_at
    assert person.exclusion == ("Rule: failed an attention check" if excluded else None)
    (ids,) = rows(server, Recruitment, Recruitment.participant_id == person.id)
    assert (ids.prolific_pid, ids.prolific_study_id, ids.prolific_session_id) == (pid, "st1", "se1")


def test_declining_returns_to_prolific_with_the_no_consent_code(server, prolific):
    visitor = from_prolific(server, prolific, "shy")
    assert f"/s/{prolific}/declined?PROLIFIC_PID=shy&amp;" in visitor.text
    assert f"{RETURN}NOPE" in visitor.open("/declined", PROLIFIC_PID="shy").text
    assert "from Prolific" in Visitor(server, prolific).text


def test_a_prolific_id_has_one_record_which_only_its_code_moves(server, researcher):
    slug = researcher.new_study(recruitment="prolific", completion_codes=CODES)
    first, racer = (from_prolific(server, slug, "twice") for _ in range(2))
    first.go_to("rating")
    assert racer.submit("consent").status == 403
    second = from_prolific(server, slug, " TWICE ")
    assert (second.status, "already begun" in second.text) == (403, True)
    assert second.submit("resume", code="AAAA-AAAA-AAAA-AAAA").status == 400

    code = first.open("/withdraw").code("resume")
    assert code in researcher.get(f"/studies/{slug}/participants/{first.record.id}").text
    assert second.submit("resume", code=code.lower()).step == "rating"
    assert first.open(PROLIFIC_PID="twice").status == 403
    assert second.go_to("finished").code("completion") == "DONE"
    assert len(participants(server, slug)) == 1


def test_a_running_game_follows_its_participant_to_another_browser(server, researcher):
    slug = researcher.new_study(pace="step")
    first = Visitor(server, slug).go_to("game")
    with first.connect() as old:
        old.command("attack")
        second = Visitor(server, slug).open("/resume")
        with second.submit("resume", code=first.record.erasure_code).connect() as new:
            assert new.command("retreat")["number"] == 2
            with pytest.raises(PlayError, match="another browser"), first.connect():
                pass
            new.resign()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("PROLIFIC_PID={{%PROLIFIC_PID%}}&SESSION_ID={{%SESSION_ID%}}", "link is incomplete"),
        ("PROLIFIC_PID=%7B%7B%25PROLIFIC_PID%25%7D%7D", "link is incomplete"),
        ("prolific_pid=${e://Field/PID}", "link is incomplete"),
        ("PROLIFIC_PID=undefined", "link is incomplete"),
        (f"PROLIFIC_PID={'5a' * 12}&SESSION_ID=0k3x9qw7m2zp", "Prolific&#39;s preview"),
    ],
)
def test_a_placeholder_or_prolifics_preview_makes_no_record(server, researcher, query, cause):
    slug = researcher.new_study(recruitment="prolific", completion_codes=CODES)
    visitor = from_prolific(server, slug, "real")
    form = visitor.page.forms["consent"]
    form.action = f"{visitor.url}/consent?{query}"
    assert cause in visitor.submit("consent", form).text
    assert participants(server, slug) == []


def test_bots_and_unpaid_pilots_get_no_code_and_use_up_no_id(server, researcher):
    slug = researcher.new_study("pilot", recruitment="prolific", completion_codes=CODES, **QUICK)
    colleague = Visitor(server, slug).go_to("finished")
    researcher.post(f"/studies/{slug}/status", status="open")
    bot = from_prolific(server, slug, "sly", bot=1)
    bot.open("/declined", bot=1).open(bot=1, PROLIFIC_PID="sly").go_to("finished")
    code = bot.code("erasure")
    assert "erased" in bot.open("/withdraw").submit("withdraw", code=code).text
    for page in bot.pages + colleague.pages:
        assert not re.search(r"\b(DONE|NOPE|OOPS)\b", page.response.text)
    assert from_prolific(server, slug, "sly").step == "consent"


def test_prolific_counts_its_own_places_until_a_researcher_closes_the_study(server, researcher):
    slug = researcher.new_study(
        recruitment="prolific", completion_codes=CODES, target_size=1, **QUICK
    )
    for pid in ("one", "two"):
        assert from_prolific(server, slug, pid).go_to("finished").code("completion") == "DONE"
    researcher.post(f"/studies/{slug}/status", status="closed")
    assert "return your submission" in from_prolific(server, slug, "three").text


def test_the_code_stays_after_a_withdrawal_and_the_id_cannot_start_again(server, prolific):
    visitor = from_prolific(server, prolific, "leaver").go_to("rating").open("/withdraw")
    form = visitor.page.forms["withdraw"]
    assert visitor.submit("withdraw").code("completion") == "NOPE"
    assert "NOPE" in visitor.http.get(visitor.page.response.url).text
    assert visitor.submit("withdraw", form).code("completion") == "NOPE"
    assert visitor.open(PROLIFIC_PID="leaver").code("completion") == "NOPE"
    assert visitor.open(PROLIFIC_PID="next").step == "consent"
    assert from_prolific(server, prolific, "leaver").status == 403


def test_closing_leaves_no_trace_of_an_erased_id_and_the_others_stay_used(server, researcher):
    slug = researcher.new_study(recruitment="prolific", completion_codes=CODES, **QUICK)
    stayer = from_prolific(server, slug, "Stayer").submit("consent")
    own = UsedId.study_id == stayer.record.study_id
    from_prolific(server, slug, "gone").submit("consent").open("/withdraw").submit("withdraw")
    assert len(rows(server, UsedId, own)) == 2
    researcher.post(f"/studies/{slug}/status", status="closed")
    assert not rows(server, UsedId, own)
    researcher.post(f"/studies/{slug}/status", status="open")
    assert from_prolific(server, slug, "stayer").status == 403
    assert from_prolific(server, slug, "gone").step == "consent"


def test_whoever_comes_from_prolific_is_told_that_their_id_is_kept(server, researcher, prolific):
    assert "We keep your Prolific id" in from_prolific(server, prolific, "reader").text
    slug = researcher.new_study(consent="Our own words.")
    assert "We keep your Prolific id" in from_prolific(server, slug, "reader").text
    assert "Prolific" not in Visitor(server, slug).text


def test_blocked_cookies_are_named_and_the_way_back_keeps_the_link(server, prolific):
    visitor = from_prolific(server, prolific, "careful")
    form = visitor.page.forms["consent"]
    refused = requests.post(form.action, form.fields)
    assert "blocking cookies" in refused.text
    way_back = html.unescape(re.search(r'href="([^"]+)">Back to the study', refused.text)[1])
    assert server.url + way_back == visitor.page.response.url


def test_starters_hold_places_until_they_go_idle(server, researcher):
    slug = researcher.new_study(target_size=2, **QUICK)
    crowd = [Visitor(server, slug) for _ in range(12)]
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda visitor: visitor.submit("consent"), crowd))
    idler, stayer = [visitor for visitor in crowd if visitor.step == "game"]
    assert sum("full for now" in visitor.text for visitor in crowd) == 10

    go_idle(server, idler.record)
    newcomer = Visitor(server, slug).submit("consent")
    assert newcomer.step == "game"
    with idler.connect() as game:  # from the page that they left open
        game.command("attack")
        assert idler.open().step == "lapsed"
        game.resign()
    newcomer.open("/withdraw").submit("withdraw")
    assert idler.open().step == "rating"
    assert "full for now" in Visitor(server, slug).text
    for visitor in (idler, stayer):
        visitor.go_to("finished")
    assert "has closed" in Visitor(server, slug).text


def test_a_finishers_erasure_code_is_not_left_for_the_next_person(server, researcher):
    lab = Visitor(server, researcher.new_study(completion_codes=CODES, **QUICK)).go_to("finished")
    person = lab.record
    assert lab.code("erasure") == person.erasure_code
    assert person.erasure_code not in lab.open("/withdraw").text
    with server.database.write() as session:
        earlier = person.finished_at - timedelta(hours=2)
        session.execute(update(Participant).filter_by(id=person.id).values(finished_at=earlier))
    assert (lab.open().code("erasure"), lab.code("completion")) == (None, "DONE")


def test_another_persons_link_in_the_same_browser_asks_who_is_there(server, prolific):
    first = from_prolific(server, prolific, "first").go_to("rating")
    second = from_prolific(server, prolific, "second", http=first.http)
    assert "Someone has already begun" in second.text
    person = second.submit("next").submit("consent").record
    assert person.id != first.record.id
    assert rows(server, Recruitment, Recruitment.participant_id == person.id)[0].prolific_pid == (
        "second"
    )


def test_people_in_turn_at_one_computer_stay_apart(server, researcher):
    slug = researcher.new_study()
    lab = Visitor(server, slug).go_to("rating")
    first, first_rating = lab.record, lab.page.forms["rating"]
    first_game = lab.take_step().page.game_id
    assert "not finished" in lab.open("/withdraw").submit("next").text
    code, hand_over = lab.code("resume"), lab.page.forms["next"]
    assert lab.open().step == "game"
    assert lab.submit("next", hand_over).step == "consent"

    lab.go_to("rating").submit("rating", first_rating, obedience="1")
    assert lab.step == "rating"
    assert lab.record.id != first.id
    assert len(participants(server, slug)) == 2
    with (
        pytest.raises(PlayError, match="another browser"),
        GameClient(server.url, lab.http, first_game),
    ):
        pass

    assert "Someone else is part-way" in lab.open("/resume").submit("resume", code=code).text
    assert lab.submit("resume").page.game_id == first_game


def test_the_newest_of_two_tabs_is_in_control(server, researcher):
    visitor = Visitor(server, researcher.new_study()).go_to("game")
    with visitor.connect() as old, visitor.open().connect() as new:
        old.wait_until(lambda: old.replaced)
        with pytest.raises(PlayError, match="another tab"):
            old.command("retreat")
        assert new.command("attack")["number"] == 1
        new.resign()


def test_too_few_commands_exclude_a_finisher_by_the_frozen_rule(server, researcher):
    slug = researcher.new_study(scored_games=0, questions=[], exclusions={"min_commands": 2})
    terse = Visitor(server, slug).go_to("game").play().go_to("finished")
    assert terse.record.exclusion == "Rule: gave fewer than 2 commands"
    assert Visitor(server, slug).go_to("finished").record.exclusion is None


def test_the_finisher_who_makes_up_the_target_closes_the_study(server, researcher):
    slug = researcher.new_study(scored_games=0, questions=[], target_size=2)
    bot, excluded = (Visitor(server, slug, bot=n).go_to("ranking") for n in (1, 0))
    page = f"/studies/{slug}/participants/{excluded.record.id}"
    researcher.post(f"{page}/exclude", reason="A tester")
    first = Visitor(server, slug).go_to("ranking")
    for visitor in (bot, excluded, first):
        visitor.take_step()
    second = Visitor(server, slug).go_to("ranking")
    second.take_step()
    assert "has closed" in Visitor(server, slug).text

    researcher.post(f"/studies/{slug}/participants/{first.record.id}/exclude", reason="Another")
    researcher.post(f"/studies/{slug}/status", status="open")
    researcher.post(f"{page}/restore", reason="No tester after all")
    assert "has closed" in Visitor(server, slug).text

    researcher.post(f"/studies/{slug}/status", status="open")
    Visitor(server, slug).go_to("finished")
    assert Visitor(server, slug).step == "consent"
