"""The tutorial, replays and the weight of a first visit."""

from playwright.sync_api import expect

from tests.browser.playing import Player
from webapp.games.minirts.tutorial import LESSONS

FITS = """() => {
  const { scrollWidth, scrollHeight } = document.documentElement;
  return [scrollWidth <= innerWidth, scrollHeight <= innerHeight];
}"""
LOADED = """() => [...performance.getEntriesByType("navigation"),
  ...performance.getEntriesByType("resource")].reduce((sum, e) => sum + e.transferSize, 0)"""


def open_tutorial(page, server):
    player = Player(page, server)
    page.goto(server.url)
    player.press("Play the tutorial")
    return player.expect_status("Ready")


def test_the_tutorial_is_completed_by_giving_its_commands(new_page, server, check_accessibility):
    player = open_tutorial(new_page(reduced_motion="reduce"), server)
    expect(player.page.get_by_role("heading", level=1)).to_contain_text("Practice partner")
    check_accessibility(player.page)
    assert player.page.evaluate(FITS) == [True, True]
    for number, lesson in enumerate(LESSONS, 1):
        expect(player.part("lesson-count")).to_have_text(f"Step {number} of 5")
        if number % 2:
            player.page.keyboard.type(f" {lesson.command.upper()}!\n")
        else:
            player.press(lesson.command)
    expect(player.page.get_by_role("heading", name="Tutorial complete")).to_be_focused()
    expect(player.part("army")).to_have_text("3")
    expect(player.entries.last).to_be_in_viewport(ratio=0.9)
    assert (player.row.outcome, player.row.reason) == ("win", "completed")


def test_a_stalled_lesson_offers_a_hint_and_a_way_on(new_page, server):
    page = new_page(reduced_motion="reduce")
    page.clock.install()
    player = open_tutorial(page, server)
    expect(player.part("lesson-hint")).to_be_hidden()
    page.clock.fast_forward(30_000)
    expect(player.part("lesson-hint")).to_contain_text("Click the command below")
    player.press("Skip this step")
    expect(player.part("lesson-count")).to_have_text("Step 2 of 5")


def test_a_shared_replay_plays_scrubs_and_marks_the_commands(new_page, server, check_accessibility):
    player = Player(new_page(reduced_motion="reduce"), server).start(pace="Step by step")
    for step, text in enumerate(("mine", "scout", "retreat", "attack"), 1):
        player.say(text)
        player.wait_for_tick(50 * step)
    player.resign()
    player.page.get_by_role("link", name="Replay").click()
    link = player.page.get_by_label("Link to this replay").input_value()

    friend = Player(new_page(reduced_motion="reduce"), server)
    friend.page.goto(f"{link}?tick=60")
    friend.expect_in_force("scout")
    check_accessibility(friend.page)
    friend.press("0:02 retreat")
    expect(friend.part("position")).to_have_text("0:02 / 0:04")
    expect(friend.part("time")).to_have_text("4:14")
    friend.entries.nth(1).click()
    expect(friend.part("position")).to_have_text("0:01 / 0:04")
    friend.page.get_by_role("button", name="attack", exact=True).press("Enter")
    friend.expect_in_force("attack")
    friend.page.get_by_role("slider").fill("0")
    friend.expect_in_force("mine")
    friend.page.get_by_label("Speed").select_option("8")
    friend.press("Play")
    expect(friend.part("position")).to_have_text("0:04 / 0:04")
    expect(friend.part("toggle")).to_have_text("Play")
    expect(friend.page.locator('[data-state="current"]')).to_contain_text("attack")


def test_an_admin_spectates_a_running_game_with_the_fog_lifted(new_page, server):
    player = Player(new_page(reduced_motion="reduce"), server).start(pace="Step by step")
    admin = Player(new_page(reduced_motion="reduce"), server)
    admin.page.goto(f"{server.url}/admin")
    admin.page.get_by_label("Password").fill(server.password)
    with admin.page.expect_navigation():
        admin.page.keyboard.press("Enter")
    admin.page.goto(f"{server.url}/replay/{player.game_id}?fog=0")
    admin.expect_status("Live")
    player.say("scout")
    admin.expect_in_force("scout")
    player.wait_for_tick(50)
    expect(admin.page.get_by_role("slider")).to_be_enabled()
    assert "Enemy town hall" in admin.name_units()
    assert "Enemy town hall" not in player.name_units()
    player.resign()
    admin.expect_status("Defeat")


def test_a_first_visit_loads_under_300_kb(page, server):
    """The page-weight benchmark: `pytest -s` prints the figure."""
    page.goto(server.url, wait_until="networkidle")
    front = page.evaluate(LOADED)
    player = Player(page, server)
    player.press("Start game")
    player.expect_status("Ready")
    page.wait_for_load_state("networkidle")
    game = page.evaluate(LOADED)
    print(f"\nFront page {front / 1000:.0f} kB, then the game {game / 1000:.0f} kB")
    assert 50_000 < front + game < 300_000


def test_a_spanish_study_loads_under_300_kb_too(page, server, researcher):
    """Each of its pages carries the catalogue."""
    slug = researcher.new_study(language="es", pace="step")
    page.goto(f"{server.url}/s/{slug}", wait_until="networkidle")
    consent = page.evaluate(LOADED)
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Empezar el estudio").click()
    expect(page.locator('[data-part="resign"]')).to_be_enabled()
    page.wait_for_load_state("networkidle")
    game = page.evaluate(LOADED)
    print(f"\nSpanish consent page {consent / 1000:.0f} kB, then the game {game / 1000:.0f} kB")
    assert 50_000 < consent + game < 300_000
