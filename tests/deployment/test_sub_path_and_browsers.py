"""A site at /lab/play behind nginx, in real Firefox and WebKit, for bots, and for a researcher."""

import json
import re
from types import SimpleNamespace

import pytest
import requests

from tests.browser.screens import FAULTS
from tests.conftest import Server
from tests.deployment import browsers, services
from tests.deployment.browsers import ALT, ENTER, UP
from tests.webapp.visitors import Researcher, csrf_token, participants, rows, run
from webapp.storage.models import Command, Game, Vote

PATH = "/lab/play"
STATUS = '[data-part="status"]'
TOGETHER = [".play-field", ".play-entry:last-child [value=yes]", "#command"]
COLOURS = """() => {
  const canvas = document.querySelector(".battlefield-units");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Set(new Uint32Array(data.buffer)).size > 50;
}"""
WATCH_ERRORS = """() => {
  window.errors = [];
  addEventListener("error", (event) => errors.push(event.message));
  addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Stands where a `Server` would. nginx passes on nothing outside the sub-path."""
    folder, port = tmp_path_factory.mktemp("site"), services.free_port()
    url = f"https://127.0.0.1:{port}{PATH}"
    server = Server(folder, "--public-url", f"{url}/", "--speed", "5").start()
    try:
        nginx, conf = services.nginx(folder, port, [server.port] * 2), folder / "nginx.conf"
        assert "location / {" in conf.read_text()
        conf.write_text(conf.read_text().replace("location / {", f"location {PATH}/ {{"))
        with nginx, pytest.MonkeyPatch.context() as patch:
            for name in ("REQUESTS_CA_BUNDLE", "WEBSOCKET_CLIENT_CA_BUNDLE"):
                patch.setenv(name, str(folder / "fullchain.pem"))
            headers = dict(requests.utils.default_headers(), Referer=f"{url}/")
            patch.setattr(requests.sessions, "default_headers", headers.copy)
            yield SimpleNamespace(url=url, database=server.database, password=server.password)
    finally:
        server.kill()


def test_links_cookies_signing_in_and_bots_keep_to_the_sub_path(site):
    http = requests.Session()
    login = http.get(f"{site.url}/admin/studies/demo/recruit")
    form = {"csrf_token": csrf_token(login), "name": "admin", "password": site.password}
    recruit = http.post(login.url, form)
    assert recruit.url == f"{site.url}/admin/studies/demo/recruit"
    assert f"{site.url}/s/demo" in recruit.text
    for page in (recruit, *(http.get(site.url + path) for path in ("/", "/s/demo", "/nowhere"))):
        links = re.findall(r'(?:href|src|action)="(/[^"]*)"', page.text)
        assert links and all(link.startswith(f"{PATH}/") for link in links), page.url
    assert {cookie.path for cookie in http.cookies} == {PATH}

    link = f"{site.url}/s/{Researcher(site).new_study(scored_games=0)}"
    bots = json.loads(run("bots", link, "--participants", 1, "--game-seconds", 0, "--json").stdout)
    assert (bots["completed"], bots["errors"]) == (1, 0)


def play(browser, name):
    """A command, its effect on the field, a vote, a reload and two layouts."""
    browser.wait_for_text(STATUS, "Ready")
    browser.click("#command")
    browser.type(f"+build a barrack{ENTER}half")
    browser.wait_for_text('[data-state="current"]', "+build a barrack")
    browser.goto(browser.evaluate("() => location.href"))
    browser.wait_for_text(STATUS, "Your turn")
    browser.evaluate(WATCH_ERRORS)
    assert browser.evaluate("() => document.querySelector('#command').value") == "half"
    browser.click("#command")
    browser.type(ENTER)
    browser.wait_for_text('[data-state="current"]', "half")
    browser.type(UP, holding=ALT)
    browser.wait_for("() => document.querySelector('[data-saved=true]') !== null")
    browser.wait_for(COLOURS)
    for width, height in ((500, 800), (1280, 800)):
        browser.resize(width, height)
        browser.wait_for(f"(...given) => ({FAULTS})(given).length === 0", TOGETHER, 0.55)
        browser.photograph(f"{name}-{width}")
    assert browser.evaluate("() => errors") == []


def resign(browser):
    browser.click('[data-part="resign"]')
    browser.click('dialog [value="resign"]')
    browser.wait_for_text("#result-headline", "Defeat")
    browser.click('[data-part="continue"]')


@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_a_whole_study_in_another_browser(site, tmp_path, name):
    slug = Researcher(site).new_study(scored_games=0, pace="step")
    with getattr(browsers, name)(tmp_path) as browser:
        browser.resize(1280, 800)
        browser.goto(f"{site.url}/s/{slug}")
        browser.wait_for_text('[data-check="connection"]', "connection ")
        browser.click('[name="agree"]')
        browser.click("[data-needs-check]")
        play(browser, name)
        for _ in range(2):
            resign(browser)
            browser.click('[name="obedience"][value="4"]')
            browser.click('[data-step="rating"] .primary')
        browser.click('[data-step="ranking"] .primary')
        browser.click('[name="answer.strategy_experience"]')
        browser.click('[name="answer.enjoyment"][value="5"]')
        browser.click('[data-step="questions"] .primary')
        browser.wait_for_text("h1", "Thank you")

    (person,) = participants(site, slug)
    games = rows(site, Game, Game.participant_id == person.id)
    assert person.finished_at and [game.reason for game in games] == ["resigned"] * 2
    (played,) = (game.id for game in games if game.number == 1)
    said, votes = (rows(site, table, table.game_id == played) for table in (Command, Vote))
    assert {each.number: each.text for each in said} == {1: "+build a barrack", 2: "half"}
    assert [(vote.command_number, vote.followed) for vote in votes] == [(2, True)]
