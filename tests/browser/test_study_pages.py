"""Every kind of question, answered in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.webapp.visitors import participants, rows
from webapp.storage.models import Answer

AGREEMENT = ["Strongly disagree", "Disagree", "Somewhat disagree", "Neither"]
AGREEMENT += ["Somewhat agree", "Agree", "Strongly agree"]
QUESTIONS = [
    {"id": "likely", "text": "How likely?", "points": 11, "first": 0, "prefer_not_to_say": True},
    {
        "id": "grid",
        "text": "How far do you agree?",
        "kind": "grid",
        "points": 7,
        "labels": AGREEMENT,
        "items": [{"id": "quick", "text": "I type quickly."}, {"id": "calm", "text": "I am calm."}],
    },
    {"id": "effort", "text": "How hard?", "kind": "slider"},
    {"id": "untouched", "text": "How loud?", "kind": "slider", "required": False},
    {"id": "age", "text": "Your age", "kind": "number", "min": 18, "prefer_not_to_say": True},
    {"id": "used", "text": "Which?", "kind": "several", "options": ["Chess", "Go", "Cards"]},
]
CHECK = {"id": "who", "text": "Who moves?", "kind": "choice", "options": ["Me", "The executor"]}
PAGES = [
    {
        "id": "check",
        "kind": "check",
        "text": "The **executor** moves your units.",
        "questions": [CHECK | {"expected": "The executor", "explanation": "You only type."}],
    },
    {"id": "about", "questions": QUESTIONS},
    {"id": "ready", "title": "Ready", "text": "Go."},
]


@pytest.mark.parametrize(
    ("width", "scripts"), [(1280, True), (390, True), (1280, False)], ids=["wide", "phone", "plain"]
)
def test_every_kind_of_question_can_be_answered(
    server, researcher, new_page, check_accessibility, tmp_path, width, scripts
):
    slug = researcher.new_study(pages=PAGES)
    page = new_page(viewport={"width": width, "height": 900}, java_script_enabled=scripts)
    page.goto(f"{server.url}/s/{slug}")
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Start the study").click()

    page.get_by_label("Me", exact=True).check()
    page.get_by_role("button", name="Check my answers").click()
    expect(page.get_by_text("You only type.")).to_be_visible()
    page.screenshot(path=tmp_path / "check.png")
    if scripts:
        check_accessibility(page)
    page.get_by_label("The executor").check()
    page.get_by_role("button", name="Check my answers").click()

    page.get_by_role("radio", name="10 Very much").check()
    for row, point in (("I type quickly.", "6 Agree"), ("I am calm.", "4 Neither")):
        page.get_by_role("radiogroup", name=row).get_by_role("radio", name=point).check()
    page.get_by_label("Your age").fill("40")
    page.get_by_role("checkbox", name="Prefer not to say").check()
    page.get_by_label("Go", exact=True).check()
    page.get_by_label("Chess").check()
    effort = page.get_by_role("spinbutton", name="How hard?")
    if scripts:
        expect(page.get_by_label("Your age")).to_be_empty()
        expect(effort).to_be_empty()
        page.get_by_role("slider", name="How hard?").click()
        page.reload()
        expect(page.get_by_label("Chess")).to_be_checked()
        check_accessibility(page)
        assert page.evaluate("document.documentElement.scrollWidth") == width
    else:
        effort.fill("50")
    page.screenshot(path=tmp_path / "questions.png", full_page=True)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("heading", name="Ready")).to_be_visible()

    (person,) = participants(server, slug)
    stored = rows(server, Answer, Answer.participant_id == person.id, Answer.page == "about")
    assert {row.question: None if row.declined else row.value for row in stored} == {
        "likely": "10",
        "quick": "6",
        "calm": "4",
        "effort": "50",
        "untouched": "",
        "age": None,
        "used": "Chess\nGo",
    }
