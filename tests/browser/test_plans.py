"""A whole plan, typed in one line and watched."""

import re

from playwright.sync_api import expect

from tests.browser.playing import Player

PLAN = "get to 6 workers, make spearmen, attack when we have 5 and send one guy to scout"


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
