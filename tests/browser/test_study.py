import re

import pytest
from playwright.sync_api import expect

from tests.webapp.visitors import Visitor, read_zipped_tables, rows
from webapp.storage.models import Ranking

TYPED = 'Build a "barrack", 快点 🏰'
UP, DOWN = "Alt+ArrowUp", "Alt+ArrowDown"


def tab_to(page, target, key="Tab"):
    expect(target).to_be_visible()
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press(key)
    raise AssertionError(f"{key} never reaches {target}")


def activate(page, name, role="button"):
    tab_to(page, page.get_by_role(role, name=name, exact=True))
    page.keyboard.press("Enter")


def choose(page, group, steps):
    """Take the option `steps` arrow presses after the first."""
    tab_to(page, page.locator(f'[name="{group}"]').first)
    page.keyboard.press("Space")
    for _ in range(steps):
        page.keyboard.press("ArrowRight")


def give_up(page, button, confirmation):
    expect(page.get_by_role("button", name=button, exact=True)).to_be_enabled()
    activate(page, button)
    activate(page, confirmation)
    activate(page, "Continue", "link")


def play(page, text, votes):
    """Returns the game's id and label."""
    expect(page.get_by_role("button", name="Resign", exact=True)).to_be_enabled()
    game_id = page.locator("[data-game-id]").get_attribute("data-game-id")
    label = re.search(r"Executor \w", page.get_by_role("heading", level=1).inner_text())[0]
    expect(page.get_by_role("textbox", name="Command")).to_be_focused()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")
    expect(page.locator(".play-entry[data-state=current]")).to_contain_text(text)
    page.keyboard.press("Escape")  # pauses, so that the game cannot end by itself
    for key in votes:
        page.keyboard.press(key)
        expect(page.locator(".play-vote[data-saved=true]")).to_be_visible()
    give_up(page, "Resign", "Yes, resign")
    return game_id, label


def ranked_labels(page):
    return page.locator(".ranking h2").all_inner_texts()


def test_a_volunteer_finishes_by_keyboard_alone_and_the_csv_holds_what_they_sent(
    calm_server, new_page, check_accessibility
):
    server = calm_server  # at ten times the speed, a raid ends a game in seconds
    page = new_page(reduced_motion="reduce")
    page.goto(f"{server.url}/s/demo")
    check_accessibility(page)
    tab_to(page, page.get_by_role("checkbox"))
    page.keyboard.press("Space")
    activate(page, "Start the study")

    expect(page.get_by_role("heading", level=1)).to_contain_text("Practice partner")
    expect(page.get_by_role("navigation", name="Study")).to_contain_text("About 41 min left")
    give_up(page, "Skip the tutorial", "Yes, skip it")

    sent = {}
    for number in range(12):
        if number == 4:
            expect(page.get_by_role("heading", name="Who listened best?")).to_be_visible()
            expect(page.locator('[data-label="Executor B"]')).to_contain_text("note 1")
            page.wait_for_load_state()
            check_accessibility(page)
            *others, last = ranked_labels(page)
            activate(page, f"Move {last} up")
            page.keyboard.press("ArrowUp")
            page.keyboard.press("Enter")
            expect(page.get_by_role("status")).to_have_text(f"{last} is now number 1 of 4.")
            ranking = [last, *others]
            activate(page, "Confirm this ranking")

        text, votes = f"{TYPED} {number}", [[UP], [DOWN], [UP, DOWN]][number % 3]
        game_id, label = play(page, text, votes)
        expect(page.get_by_role("heading", level=1)).to_contain_text(f"How well did {label}")
        if number == 0:
            check_accessibility(page)
            page.go_back()
            expect(page.get_by_role("heading", level=1)).to_contain_text("How well did")
        choose(page, "obedience", number % 5)
        page.keyboard.press("Tab")
        page.keyboard.insert_text(f"note {number}")
        activate(page, "Continue")
        kind = "practice" if number < 4 else "scored"
        followed = str(votes == [UP]).lower()
        sent[game_id] = (kind, label, text, followed, str(number % 5 + 1), f"note {number}")

    expect(page.get_by_role("heading", name="Nearly done")).to_be_visible()
    check_accessibility(page)
    choose(page, "answer.strategy_experience", 1)
    choose(page, "answer.enjoyment", 4)
    activate(page, "Finish the study")
    expect(page.get_by_role("heading", name="Thank you, commander")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("link", name="withdraw").press("Enter")
    expect(page.get_by_label("Erasure code")).to_be_empty()
    check_accessibility(page)

    tables = download_csv(new_page(), server)
    games, commands, votes, ratings = (
        {row["game_id"]: row for row in tables[name] if row["game_id"] in sent}
        for name in ("games", "commands", "votes", "ratings")
    )
    assert sent == {
        key: (
            *(game["game_kind"], game["label"], commands[key]["text"]),
            *(votes[key]["followed"].lower(), ratings[key]["obedience"], ratings[key]["note"]),
        )
        for key, game in games.items()
    }
    assert {(game["outcome"], game["reason"]) for game in games.values()} == {("loss", "resigned")}
    (person,) = {game["participant_id"] for game in games.values()}
    executors = {game["label"]: game["executor"] for game in games.values()}
    assert [
        (row["rank"], row["executor"])
        for row in tables["rankings"]
        if row["participant_id"] == person
    ] == [(str(rank), executors[label]) for rank, label in enumerate(ranking, 1)]
    assert {
        row["question"]: row["answer"]
        for row in tables["questionnaires"]
        if row["participant_id"] == person
    } == {"strategy_experience": "Now and then", "enjoyment": "5", "comments": ""}


def download_csv(page, server):
    page.goto(f"{server.url}/admin/studies/demo/results")
    page.get_by_label("Password").fill(server.password)
    page.get_by_role("button", name="Sign in").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV only").click()
    return read_zipped_tables(download.value.path())


def open_as(visitor, page):
    cookies = visitor.http.cookies
    page.context.add_cookies(
        [{"name": c.name, "value": c.value, "url": visitor.server.url} for c in cookies]
    )
    page.goto(visitor.url)
    return page


def test_drafts_outlast_a_reload_and_another_game_but_not_the_study(server, researcher, new_page):
    visitor = Visitor(server, researcher.new_study(scored_games=0)).go_to("rating")
    page = open_as(visitor, new_page())
    choose(page, "obedience", 3)
    page.get_by_label("A note").fill("half a thought")
    page.reload()
    expect(page.get_by_label("A note")).to_have_value("half a thought")
    expect(page.locator("[name=obedience]:checked")).to_have_value("4")

    visitor.take_step().go_to("rating")
    page.reload()
    expect(page.get_by_label("A note")).to_be_empty()

    visitor.go_to("ranking")
    page.reload()
    first, second = ranked_labels(page)
    page.get_by_role("button", name=f"Move {second} up").click()
    page.reload()
    assert ranked_labels(page) == [second, first]
    page.get_by_role("button", name=f"Play again with {first}").click()
    expect(page.locator("[data-game-id]")).to_be_attached()
    page.goto("about:blank")
    visitor.open().go_to("ranking")
    page.goto(visitor.url)
    assert ranked_labels(page) == [second, first]

    page.get_by_role("button", name="Confirm this ranking").click()
    page.get_by_label("Was anything confusing").fill("private")
    page.reload()
    expect(page.get_by_label("Was anything confusing")).to_have_value("private")
    visitor.open().go_to("finished")
    page.reload()
    assert page.evaluate("Object.keys(sessionStorage).filter((key) => /^study/.test(key))") == []


def test_a_study_handed_over_part_way_goes_on_with_its_resume_code(
    server, researcher, new_page, check_accessibility
):
    page = open_as(Visitor(server, researcher.new_study()).go_to("rating"), new_page())
    page.get_by_role("link", name="Leave").click()
    page.get_by_role("button", name="Next participant").click()
    code = page.locator("#resume-code").inner_text()
    check_accessibility(page)
    page.get_by_role("button", name="I have the code").click()
    page.get_by_role("link", name="go on here").click()
    page.get_by_label("Resume code").fill(code)
    check_accessibility(page)
    page.get_by_role("button", name="Go on in this browser").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("How well did")


@pytest.mark.parametrize("width", [1280, 390])
def test_the_ranking_can_be_dragged_and_fits_the_screen(server, researcher, new_page, width):
    slug = researcher.new_study(executors=["red", "rl", "bc"], scored_games=0)
    visitor = Visitor(server, slug).go_to("ranking")
    page = open_as(visitor, new_page(viewport={"width": width, "height": 900}))
    assert page.evaluate("document.documentElement.scrollWidth") == width

    first, second, third = ranked_labels(page)
    grips = page.locator(".grip")
    grips.first.drag_to(grips.last)
    assert ranked_labels(page) == [second, third, first]
    page.get_by_role("button", name="Confirm this ranking").click()
    expect(page.get_by_role("heading", name="Nearly done")).to_be_visible()
    saved = rows(server, Ranking, Ranking.participant_id == visitor.record.id)
    assert {row.label: row.rank for row in saved} == {second: 1, third: 2, first: 3}
