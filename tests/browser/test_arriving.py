"""What a volunteer brings: a slow line, an old browser, a recruiter's frame, another script."""

from playwright.sync_api import expect

from tests.browser.line import ERRORS, Line
from tests.browser.playing import Player
from tests.browser.screens import faults_on
from tests.browser.test_study import open_as
from tests.webapp.visitors import Visitor, participants, rows
from webapp.storage.models import Command, Game, Rating, Vote


def test_a_whole_study_at_300_ms_with_dropped_connections(
    new_page, server, researcher, expected_errors
):
    expected_errors.extend(ERRORS)
    slug, page = (
        researcher.new_study(scored_games=0, pace="step"),
        new_page(reduced_motion="reduce"),
    )
    player = Player(page, server)
    start = page.get_by_role("button", name="Start the study")
    with Line(server, delay=0.3) as line:
        line.up = False
        page.goto(f"{line.url}/s/{slug}")
        expect(page.get_by_role("status")).to_contain_text("cannot reach the server")
        expect(start).to_be_disabled()
        line.mend()
        page.get_by_role("checkbox").check()
        start.click()

        for websockets in ("pass", "refuse"):
            player.expect_status("Ready")
            line.websockets = websockets
            for text in ("mine", "scout"):
                page.keyboard.type(f"{text}\n")
                line.drop()
                player.expect_in_force(text)
                page.keyboard.press("Alt+ArrowUp")
                line.drop()
            expect(page.locator('[data-saved="true"]')).to_have_count(2)
            player.resign()
            line.cut()
            player.entries.first.get_by_role("button", name="Not followed").click()
            if websockets == "pass":  # going on waits for the vote
                page.get_by_role("link", name="Continue").click()
                expect(player.part("saving")).to_be_visible()
            else:  # a reload leads to the rating, whose page sends it
                page.reload()
            line.mend()
            page.get_by_role("radio", name="3").check()
            page.wait_for_function(
                "() => !Object.keys(sessionStorage).some((k) => /^play/.test(k))"
            )
            player.press("Continue")
        player.press("Confirm this ranking")
        page.get_by_role("radio", name="Never").check()
        page.get_by_role("radio", name="3").check()
        player.press("Finish the study")
        expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
        page.wait_for_load_state("networkidle")  # before the line goes

    (person,) = participants(server, slug)
    games = sorted(rows(server, Game, Game.participant_id == person.id), key=lambda g: g.number)
    assert (len(games), games[1].long_polling) == (2, True)
    for game in games:
        said, votes, ratings = (
            rows(server, t, t.game_id == game.id) for t in (Command, Vote, Rating)
        )
        assert {each.number: each.text for each in said} == {1: "mine", 2: "scout"}
        assert {each.command_number: each.followed for each in votes} == {1: False, 2: True}
        assert [each.obedience for each in ratings] == [3]


def test_an_old_browser_is_told_before_consent(page, server):
    page.goto(f"{server.url}/s/demo")
    expect(page.get_by_role("status")).to_contain_text("connection ")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.add_init_script("delete Array.prototype.toSorted")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("This browser is too old")
    expect(page.get_by_role("button", name="Start the study")).to_be_disabled()


def test_a_game_whose_script_does_not_arrive_says_so(page, server, expected_errors):
    expected_errors.append("log.js")
    page.route("**/js/play/log.js", lambda route: route.abort())
    Player(page, server).start_by("Start game", seed=1, status="Connecting")
    expect(page.get_by_text("Part of this page did not arrive")).to_be_visible()


def test_a_recruiters_frame_gets_a_link_to_a_new_window(page, server):
    link = f"{server.url}/s/demo?source=a%26b"
    page.set_content(f'<iframe src="{link}" width="800" height="600"></iframe>')
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_role("link", name="Open in a new window").click()
    expect(opened.value.get_by_role("button", name="Start the study")).to_be_visible()
    assert opened.value.url == link


def test_right_to_left_text_runs_that_way_and_a_wide_table_scrolls_by_itself(
    page, server, researcher, check_accessibility
):
    table = "|" + " column |" * 20 + "\n|" + "---:|" * 20 + "\n|" + " 1 |" * 20
    slug = researcher.new_study(
        scored_games=0,
        title="دراسة اللعب",
        consent=f"אני מסכים!\n\n- البند الأول\n\nIn English.\n\n{table}\n\n    {'code' * 60}",
        questions=[{"id": "why", "text": "لماذا؟", "kind": "text"}],
    )
    page.goto(f"{server.url}/s/{slug}")
    direction = "(node) => getComputedStyle(node).direction"
    texts = [page.get_by_text(text) for text in ("دراسة", "אני מסכים", "البند", "In English.")]
    assert [text.evaluate(direction) for text in texts] == ["rtl", "rtl", "rtl", "ltr"]
    assert faults_on(page, [(320, 640)], "consent") == []
    assert page.locator(".table-scroll").evaluate("(box) => box.scrollWidth > box.clientWidth")
    check_accessibility(page)

    open_as(Visitor(server, slug).go_to("questions"), page)
    answer = page.get_by_label("لماذا")
    answer.fill("כי כן")
    assert [each.evaluate(direction) for each in (answer, page.get_by_text("لماذا"))] == ["rtl"] * 2
    assert faults_on(page, [(320, 640)], "questions") == []
