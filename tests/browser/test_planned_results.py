"""The planned tests on the dashboard."""

import hashlib
import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.test_results import sign_in, wait_for_findings
from tests.webapp.export import planted
from webapp.study.catalogue import create_study
from webapp.study.design import Design


@pytest.mark.parametrize(
    ("design", "claim", "figures"),
    [
        (planted.MIXED, "equivalent within ±15", 8),
        (planted.BETWEEN, "Win rate: condition told − condition plain", 4),
    ],
    ids=["mixed", "between"],
)
def test_planned_results_come_first_and_their_power_and_preregistration_are_on_offer(
    page, server, check_accessibility, tmp_path, design, claim, figures
):
    slug = f"s{secrets.token_hex(4)}"
    with server.database.write() as session:
        study = create_study(session, slug, Design(title="Planted", **design), "test")
        planted.plant(session, study, 20)

    sign_in(page, server, f"/studies/{slug}/results")
    wait_for_findings(page)
    expect(page.locator("#findings h2").first).to_have_text("Planned tests")
    last = page.locator("[data-planned]").last
    expect(last).to_contain_text(claim)
    expect(last.locator(".badge.good")).to_be_visible()
    expect(page.get_by_text("The results below are exploratory")).to_be_visible()
    expect(page.locator("#reliability")).to_contain_text("trust")
    assert bool(page.locator("[data-measure=rank]").count()) == design.get("ranking", True)
    expect(page.locator("figure img")).to_have_count(figures)
    page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth > 0)")
    check_accessibility(page)
    page.screenshot(path=tmp_path / "results.png", full_page=True)

    page.get_by_role("link", name="Design", exact=True).click()
    expect(page.locator("#power")).to_contain_text(claim)
    page.screenshot(path=tmp_path / "design.png", full_page=True)
    downloaded = []
    for name in ("Download the draft preregistration", "design that it hashes"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        downloaded.append(download.value.path().read_bytes())
    assert hashlib.sha256(downloaded[1]).hexdigest().encode() in downloaded[0]
