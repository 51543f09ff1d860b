"""A whole plan, typed in one line and watched."""

import re

from playwright.sync_api import expect

from tests.browser.playing import Player

PLAN = "get to 6 workers, make spearmen, attack when we have 5 and send one guy to scout"
MORE_ORDERS = """(list) => {
  for (const text of [...Array(40).fill("An order"), "The last order"]) {
    list.appendChild(document.createElement("li")).textContent = text;
  }
}"""
IS_ON_TOP = """(line) => {
  const { left, top, height } = line.getBoundingClientRect();
  return document.elementFromPoint(left + 5, top + height / 2) === line;
}"""


def test_a_plan_is_read_back_and_carried_out(page, server, tmp_path):
    player = Player(page, server).start()
    player.say(PLAN)
    lines = player.entries.first.locator('[data-part="reading"] li')
    expect(lines).to_have_count(4)
    expect(lines.first).to_have_text("Train peasants until there are 6")
    for name, count in (("peasant", "^6$"), ("spearman", "^([5-9]|[1-9][0-9])$")):
        expect(page.locator(f'[data-stock="{name}"] [data-count]')).to_have_text(re.compile(count))
    page.screenshot(path=tmp_path / "plan.png")
    expect(page.get_by_role("heading", name="Victory")).to_be_visible()


def test_a_read_back_stays_in_view_while_its_orders_scroll_by(page, server, tmp_path):
    page.set_viewport_size({"width": 1440, "height": 900})
    player = Player(page, server).start()
    player.say(PLAN)
    entry = player.entries.first
    expect(entry.locator('[data-part="orders"] li').first).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    entry.locator('[data-part="orders"]').evaluate(MORE_ORDERS)
    expect(entry.get_by_text("The last order")).to_be_in_viewport(ratio=0.9)
    page.screenshot(path=tmp_path / "read-back.png")
    for line in entry.locator('[data-part="reading"] li').all():
        assert line.evaluate(IS_ON_TOP)
    page.set_viewport_size({"width": 844, "height": 390})  # no room for both: the orders come first
    expect(entry.locator(".fits")).to_have_count(0)
    expect(entry.get_by_text("The last order")).to_be_in_viewport(ratio=0.9)
