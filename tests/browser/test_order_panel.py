"""A volunteer as the executor, and their game as training data."""

import json

from playwright.sync_api import expect

from agent.demonstrations.dataset import Demonstrations
from game_server.minirts.game import MiniRTS
from game_server.minirts.rules import MAP_SIZE, OrderKind
from tests.agent.demonstrations.learning import bc_loss_before_and_after
from tests.browser.playing import Player
from tests.webapp.visitors import Researcher, Visitor, run


def test_a_game_played_with_the_mouse_is_exported_and_lowers_bcs_loss(
    page, start_server, check_accessibility, tmp_path
):
    server = start_server("--speed", "0.5")
    researcher = Researcher(server)
    slug = researcher.new_study(scored_games=0, demonstration_games=1, opponents=["idle"])
    visitor = Visitor(server, slug).go_to("ranking").take_step()
    cookies = [{"name": c.name, "value": c.value, "url": server.url} for c in visitor.http.cookies]
    page.context.add_cookies(cookies)
    page.goto(visitor.url)
    player = Player(page, server).expect_status("Your turn")
    check_accessibility(page)
    board = page.locator(".battlefield-terrain").bounding_box()
    units = MiniRTS(visitor.game.seed, "idle").frame()["units"]

    def at(x, y):
        cell = board["width"] / MAP_SIZE
        return board["x"] + (x + 0.5) * cell, board["y"] + (y + 0.5) * cell

    def first(type_):
        return next(at(unit["x"], unit["y"]) for unit in units if unit["type"] == type_)

    page.mouse.move(*at(0, 0))
    page.mouse.down()
    page.mouse.move(*at(31, 31), steps=2)
    page.mouse.up()
    expect(player.part("selection")).to_have_text("Selected: 3 peasants")
    page.mouse.click(*first("mine"), button="right")
    expect(player.entries.last).to_contain_text("3 peasants mine gold")
    player.press("Done, next command")
    expect(player.entries).to_have_count(2)
    player.press("Build barrack, 150 gold")
    page.mouse.click(*first("town_hall"))
    expect(player.entries.last).to_contain_text("a peasant builds a barrack")
    page.get_by_role("button", name="Train dragon").click(force=True)
    expect(player.part("refusal")).to_have_text("You need a workshop first.")
    player.press("Train peasant, 50 gold")
    expect(player.entries.last).to_contain_text("trains a peasant")
    said = [command.text for command in player.commands]
    player.press("Finish")
    player.press("Yes, finish")
    page.get_by_role("link", name="Continue").click()
    expect(page.get_by_role("heading", name="Nearly done")).to_be_visible()

    bots = json.loads(
        run("bots", visitor.url, "--participants", 1, "--game-seconds", 0, "--json").stdout
    )
    assert (bots["completed"], bots["games"]) == (1, 3)
    export = ("demos", "export", *server.storage, "--out", tmp_path / "out", "--replace", "--json")
    report = json.loads(run(*export).stdout)
    assert (report["games"], report["orders"]) == (1, 3)
    exported = Demonstrations.read(tmp_path / "out")
    given = exported.labels[exported.labels["order"]["count"] > 0]
    assert given["order"]["kind"].tolist() == [OrderKind.GATHER, OrderKind.BUILD, OrderKind.TRAIN]
    assert [exported.texts[each] for each in given["command"]] == [said[0], said[1], said[1]]
    before, after = bc_loss_before_and_after(tmp_path / "out")
    assert after < before / 2

    researcher.post(f"/studies/{slug}/participants/{visitor.record.id}/exclude", reason="A test")
    assert "excluded people do not count" in run(*export, status=1).stderr
