import re

from playwright.sync_api import expect

from tests.webapp.visitors import Visitor


def test_a_researcher_designs_opens_recruits_watches_and_excludes_without_code(
    server, page, expected_errors, check_accessibility
):
    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def visit(name):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.get_by_role("link", name=name, exact=True)).to_have_attribute(
            "aria-current", "page"
        )
        page.wait_for_load_state()
        check_accessibility(page)

    page.goto(f"{server.url}/admin")
    check_accessibility(page)
    page.get_by_label("Password").fill(server.password)
    press("Sign in")
    for name in ("Log", "Accounts", "Studies"):
        visit(name)
    page.get_by_label("Title").fill("Made <in> the dashboard")
    page.get_by_label("Link name").fill("By-Hand")
    press("Create study")
    expect(page.locator("#duration")).to_have_text("41 min")
    page.wait_for_load_state()
    check_accessibility(page)
    power_before = page.locator("#power").inner_text()

    page.get_by_role("checkbox", name="joint").uncheck()
    expect(page.get_by_role("button", name="Open the study")).to_be_disabled()
    page.get_by_label("Begin with the tutorial").uncheck()
    page.get_by_label("Scored games").fill("0")
    page.get_by_label("Target size", exact=True).fill("12")
    page.get_by_label("Who may start").select_option("invitation")
    press("Remove question 3")
    expect(page.get_by_role("button", name="Add a question", exact=True)).to_be_focused()
    press("Add a question")
    question = page.get_by_role("group", name="Question 3")
    question.get_by_label("Wording").fill("Which hand do you type with?")
    question.get_by_label("Name in the data").fill("hand")
    question.get_by_label("Answered by").select_option("choice")
    question.get_by_text("More options").click()
    question.get_by_label("Needs an answer").uncheck()
    question.get_by_label("Options", exact=True).fill("Left")
    expected_errors.append("status of 400")
    press("Save design")
    expect(page.get_by_role("alert")).to_contain_text(
        "Question 3, Options: a choice needs at least two"
    )
    question.get_by_label("Options", exact=True).fill("Left\nRight")
    press("Save design")
    expect(page.locator("#duration")).to_have_text("11 min")
    assert page.locator("#power").inner_text() != power_before

    press("Preview")
    expect(page.get_by_role("heading", level=1)).to_have_text("Made <in> the dashboard")
    expect(page.get_by_text("3 executors")).to_be_visible()
    page.go_back()
    page.get_by_label("Freeze the saved design").check()
    press("Open the study")
    page.get_by_label("How many").fill("2")
    press("Make links")
    expect(page.get_by_text("0 used, 2 unused")).to_be_visible()
    code = re.search(r"/s/by-hand\?invite=(\w+)", page.inner_text("main"))[1]
    visit("Recruit")

    visit("Watch")
    expect(page.get_by_text("Nobody is taking the study")).to_be_visible()
    volunteer = Visitor(server, "by-hand", invite=code).go_to("game")
    with volunteer.connect() as game:
        game.command("build a stable")
        game.send("hold", {"reason": "pause", "on": True})
        page.get_by_role("link", name="Spectate").wait_for()  # the page was not reloaded
        game.resign()
    assert "Which hand do you type with?" in volunteer.open().go_to("questions").text
    volunteer.take_step()
    expect(page.locator("#finished")).to_have_text("1")

    visit("Participants")
    page.get_by_role("link", name=volunteer.record.id[:9]).click()
    expect(page.get_by_role("cell", name="build a stable")).to_be_visible()
    check_accessibility(page)
    page.get_by_label("Reason").fill("A colleague")
    press("Exclude participant")
    expect(page.get_by_text("Excluded by admin")).to_be_visible()
    visit("Watch")
    expect(page.locator("#finished")).to_have_text("0")

    visit("Design")
    expect(page.get_by_label("Title")).to_be_disabled()
