"""Rehearse, from the Design page to the figures."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_results import sign_in


@pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no scripts"])
def test_the_page_follows_a_rehearsal_to_its_figures_and_the_power_uses_them(
    new_page, server, researcher, check_accessibility, tmp_path, scripts
):
    slug = researcher.new_study("draft", opponents=["raid:random"], seed=80 + scripts)
    page = new_page(java_script_enabled=scripts)
    sign_in(page, server, f"/studies/{slug}/design")
    expect(page.locator("#rehearsal")).to_contain_text("Not rehearsed")
    page.get_by_role("link", name="Choose how many games").click()
    page.get_by_label("Games for each executor").fill("2")
    page.get_by_role("button", name="Rehearse").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("max", "12")
    page.screenshot(path=tmp_path / "running.png")
    expect(page.locator("[data-executor=rl]")).to_contain_text("of 2)", timeout=600_000)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    if scripts:
        check_accessibility(page)
    page.screenshot(path=tmp_path / "figures.png", full_page=True)

    page.get_by_role("link", name="saved design").click()
    expect(page.locator("#power")).to_contain_text("Wins as in the rehearsal")
    expect(page.get_by_role("link", name="See the rehearsal's figures")).to_be_visible()
    page.locator("aside").screenshot(path=tmp_path / "design.png")
