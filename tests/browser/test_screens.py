"""The layouts, by geometry. Each test takes one page through many screens."""

import pytest
from playwright.sync_api import expect

from tests.browser.playing import Player
from tests.browser.screens import FAULTS, KEYBOARD_UP, MOUSE, TOUCH, faults_on
from tests.browser.test_study import open_as
from tests.conftest import wait_until
from tests.webapp.visitors import Visitor

FIELD = ".play-field"
LAST = ".play-entry:last-child"
TOGETHER = (
    FIELD,
    f"{LAST} .play-entry-text",
    f"{LAST} [value=yes]",
    f"{LAST} [value=no]",
    "#command",
)
CONTROLS = ('[data-part="resign"]', ".play-stats", "h1")
PHONE = {"width": 360, "height": 640}


@pytest.fixture
def phone(new_page):
    return new_page(viewport=PHONE, has_touch=True, is_mobile=True, reduced_motion="reduce")


def give(player, *commands):
    for text in commands:
        player.box.fill(text)
        player.box.press("Enter")
        player.expect_in_force(text)


def test_a_study_game_on_touch_screens(phone, server, researcher, check_accessibility):
    visitor = Visitor(server, researcher.new_study(pace="step")).go_to("game")
    player = Player(open_as(visitor, phone), server).expect_status("Ready")
    faults = faults_on(phone, [(360, 560), (640, 360)], "opening", ["#command", *CONTROLS])
    # A step runs from its command's tick, so each must end before the next command.
    for step, text in enumerate(("w" * 200, "send all peasants to mine"), 1):
        give(player, text)
        player.wait_for_tick(50 * step)
    give(player, "build a barrack and a stable, then train spearmen " * 4)
    for step in range(3, 8):
        player.wait_for_tick(50 * step)
        player.box.press("Enter")
    faults += faults_on(phone, KEYBOARD_UP, "keyboard", TOGETHER)
    player.box.blur()
    faults += faults_on(phone, TOUCH, "touch", TOGETHER + CONTROLS)
    examples = [f".play-examples :nth-child({number})" for number in range(1, 11)]
    faults += faults_on(phone, [(390, 844)], "examples", [*TOGETHER, *examples], 0.9)

    phone.set_viewport_size(PHONE)
    check_accessibility(phone)
    player.press("Examples")
    faults += faults_on(phone, [(360, 560), (640, 360)], "sheet", examples)
    phone.get_by_role("button", name="scout the map").tap()
    expect(player.part("examples")).to_be_hidden()
    player.press("Guide")
    faults += faults_on(phone, [(360, 640)], "guide", ['[data-stock="peasant"]', "#command"])
    player.press("Log")
    faults += faults_on(phone, [(360, 640)], "log", [".play-entry:nth-child(2) [value=no]"], 0)
    player.press("Log")

    # Safari's keyboard leaves the page its size, and covers the lower part.
    player.box.focus()
    phone.evaluate("""() => {
      const covered = { height: { value: 320 }, offsetTop: { value: 200 } };
      Object.defineProperties(visualViewport, covered);
      visualViewport.dispatchEvent(new Event("resize"));
      return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    }""")
    faults += phone.evaluate(FAULTS, [TOGETHER, 0.55])
    phone.reload()
    player.resign()
    ending = ('[data-part="continue"]', *TOGETHER[1:4])
    faults += faults_on(phone, [(360, 560), (640, 360)], "result", ending)
    phone.goto(f"{server.url}/replay/{player.game_id}?tick=200")
    expect(phone.get_by_role("slider")).to_be_enabled()
    watching = (FIELD, '[data-part="scrubber"]', '[data-part="toggle"]')
    faults += faults_on(phone, TOUCH, "replay", watching)
    assert faults == []


def test_a_free_game_and_its_replay_with_a_mouse_and_zoomed_in(new_page, server):
    page = new_page(reduced_motion="reduce")
    player = Player(page, server).start(pace="Step by step")
    give(player, "w" * 200, "send all peasants to mine")
    faults = faults_on(page, MOUSE, "mouse", TOGETHER + CONTROLS)
    page.evaluate("document.documentElement.dir = 'rtl'")
    faults += faults_on(page, [(360, 640), (1280, 720)], "rtl", TOGETHER + CONTROLS)
    player.resign()
    page.get_by_role("link", name="Replay").click()
    expect(page.get_by_role("slider")).to_be_enabled()
    watching = (FIELD, '[data-part="scrubber"]', '[data-part="copy"]')
    faults += faults_on(page, [(360, 640), (640, 360), (1024, 768)], "free-replay", watching)
    page.goto(server.url)
    assert faults + faults_on(page, [(320, 512), (640, 360), (1024, 768)], "home") == []


def test_babyai_and_the_tutorial_on_touch_screens(phone, server):
    player = Player(phone, server).start_by("Instruct CERLLA", seed=7)
    give(player, "pick up something red that is not a ball")
    player.expect_status("Your turn")
    faults = faults_on(phone, KEYBOARD_UP[::3], "babyai-keyboard", TOGETHER)
    player.box.blur()
    faults += faults_on(phone, TOUCH, "babyai", TOGETHER + CONTROLS)

    phone.goto(server.url)
    player.press("Play the tutorial")
    player.expect_status("Ready")
    give(player, "hello")
    player.box.fill("s")  # which pauses the game
    lesson = (*TOGETHER, '[data-part="lesson-command"]')
    faults += faults_on(phone, KEYBOARD_UP[:2], "tutorial-keyboard", lesson, 0.4)
    player.box.blur()
    faults += faults_on(phone, TOUCH[:4], "tutorial", lesson + CONTROLS, 0.5)
    assert faults == []


@pytest.mark.parametrize("touch", [True, False])
def test_the_executors_seat(new_page, calm_server, touch):
    page = new_page(has_touch=touch, is_mobile=touch, reduced_motion="reduce")
    player = Player(page, calm_server).start_by("Be the executor", seed=1, status="Your turn")
    expect(player.entries).to_have_count(1)
    seat = (FIELD, '[data-part="in-force"]', '[data-part="done"]', '[data-group="idle"]', *CONTROLS)
    faults = faults_on(page, TOUCH[1:4:2] if touch else MOUSE[3:4], "seat-opening", seat)
    player.press("Done, next command")
    expect(player.entries).to_have_count(2)
    seat += ('[data-what="catapult"]', '[data-what="workshop"]')
    faults += faults_on(page, TOUCH[1:] if touch else MOUSE[1:], f"seat-{touch}", seat)
    assert faults == []


def test_on_a_phone_figures_are_enlarged_and_the_field_zooms_in_on_the_hall(phone, server):
    player = Player(phone, server).start(pace="Step by step")
    peasant = """async () => {
      const { sizeOf } = await import("/static/js/battlefield/sprites.js");
      return sizeOf("peasant") * document.querySelector(".battlefield-terrain").offsetWidth / 32;
    }"""
    wait_until(lambda: phone.evaluate(peasant) >= 20)
    player.press("Zoom")
    wait_until(lambda: phone.evaluate(peasant) >= 28)
    assert faults_on(phone, [(360, 640)], "zoomed", ["#command"]) == []
    window = player.part("field").bounding_box()
    phone.get_by_role("application").focus()
    for _ in player.name_units():  # each unit is brought into view with its tooltip
        phone.keyboard.press("ArrowRight")
        phone.evaluate("new Promise(requestAnimationFrame)")
        tip = phone.get_by_role("tooltip").bounding_box()
        assert window["x"] - 1 <= tip["x"] <= window["x"] + window["width"] - tip["width"] + 1
        assert window["y"] - 1 <= tip["y"] <= window["y"] + window["height"] - tip["height"] + 1
