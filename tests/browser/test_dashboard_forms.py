"""The dashboard's forms under Back, a second researcher and an ended session."""

import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from tests.webapp.visitors import Visitor, rows
from webapp.storage.models import Game, Participant, Study


def sign_in(page, server):
    page.get_by_label("Password").fill(server.password)
    page.get_by_role("button", name="Sign in").click()


@pytest.fixture
def design_page(server, researcher, new_page):
    slug = researcher.new_study("draft", executors=["rl", "red"], recruitment="invitation")

    def opened(**options):
        page = new_page(**options)
        page.goto(f"{server.url}/admin/studies/{slug}/design")
        sign_in(page, server)
        page.get_by_label("Target size", exact=True).wait_for()
        return page

    opened.stored = lambda: rows(server, Study, Study.slug == slug)[0]
    return opened


def save(page, target):
    page.get_by_label("Target size", exact=True).fill(target)
    with page.expect_navigation():
        page.get_by_role("button", name="Save design").click()


@pytest.mark.parametrize("scripts", [True, False])
def test_after_back_a_study_opens_only_with_the_design_on_the_screen(
    design_page, expected_errors, scripts
):
    expected_errors.append("status of 409")
    page = design_page(java_script_enabled=scripts)
    save(page, "12")
    save(page, "20")
    page.go_back()
    page.go_back()
    page.wait_for_load_state()
    on_screen = page.get_by_label("Target size", exact=True).input_value()
    page.get_by_label("Freeze the saved design").check()
    if (button := page.get_by_role("button", name="Open the study")).is_enabled():
        with page.expect_navigation():
            button.click()
    assert design_page.stored().status == ("open" if on_screen == "20" else "draft")


def test_the_later_researcher_sees_what_differs_and_a_mistake_is_marked_at_its_field(
    design_page, expected_errors, check_accessibility
):
    expected_errors.append("status of 40[09]")
    first, second = design_page(), design_page()
    save(first, "12")
    save(second, "20")
    expect(second.locator("#differences dl")).to_have_text("Target size12")
    check_accessibility(second)

    second.get_by_label("Opponents").fill("hard")
    save(second, "20")
    expect(second.get_by_label("Opponents")).to_be_focused()
    expect(second.get_by_label("Opponents")).to_have_accessible_description(
        re.compile("^Opponents: unknown player")
    )
    check_accessibility(second)


def test_a_design_survives_the_end_of_its_session(design_page, server):
    page = design_page()
    page.get_by_label("Consent text").fill("Two lines\nof “work”")
    page.context.clear_cookies()
    save(page, "20")
    sign_in(page, server)
    expect(page.get_by_label("Consent text")).to_have_value("Two lines\nof “work”")
    save(page, "20")
    assert design_page.stored().design["consent"] == "Two lines\nof “work”"


def test_the_participants_tables_fit_with_long_words_and_many_flags(server, researcher, page):
    slug = researcher.new_study()
    person = Visitor(server, slug).go_to("game").play("x" * 200).record
    researcher.post(f"/studies/{slug}/participants/{person.id}/exclude", reason="y" * 300)
    with server.database.write() as session:
        record = session.get_one(Participant, person.id)
        record.failed_check, record.step = True, "demonstration"
        record.executors = " ".join(f"{n}".rjust(40, "m") for n in range(8))
        for game in session.scalars(select(Game).filter_by(participant_id=person.id)):
            game.absent_seconds, game.clock_ratio, game.reason = 100, 0.5, "abandoned"
    page.goto(f"{server.url}/admin/studies/{slug}/participants")
    sign_in(page, server)
    for label in ("Participants", "Commands of game 1"):
        table = page.get_by_role("region", name=label)
        table.wait_for()
        page.wait_for_load_state()
        assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.goto(f"{server.url}/admin/studies/{slug}/participants/{person.id}")
