"""The second game, freely and in a study."""

import io
import re

from playwright.sync_api import expect

from tests.browser.playing import Player
from tests.webapp.visitors import read_zipped_tables


def test_free_play_shows_the_reading_and_the_values_and_says_what_it_cannot_do(
    page, server, check_accessibility
):
    player = Player(page, server).start_by("Instruct CERLLA", seed=7)
    things = page.get_by_role("list", name="Objects in the room").get_by_role("listitem")
    names = things.all_inner_texts()
    assert [name for name in names if "red" in name] == ["red box", "red ball"]

    player.say("a green ball")
    expect(player.entries.last).to_contain_text("finds nothing in the room that fits")
    player.say("the orange ball")
    expect(player.entries.last).to_contain_text("cannot read “orange”")
    player.say("something red, but not the sphere")
    expect(player.part("expression")).to_contain_text("red and not ball")
    expect(player.entries.last).to_contain_text("picks up the red box")
    player.expect_status("Your turn")
    expect(page.locator(".room-thing.picked")).to_have_text("red box")
    expect(page.locator('.room-cell:not([data-value=""])')).to_have_count(36 - 5)
    check_accessibility(page)

    player.press("Leave")
    player.press("Yes, leave")
    page.get_by_role("link", name="Replay").click()
    expect(
        page.get_by_role("group", name="Commands on the timeline").get_by_role("button")
    ).to_have_count(3)
    page.get_by_role("slider").press("End")
    expect(page.locator(".room-thing.picked")).to_have_text("red box")
    page.goto(server.url)
    expect(page.get_by_role("cell", name="A BabyAI room")).to_be_visible()


def test_a_blind_study_of_cerlla_and_the_baseline_reaches_the_export(
    page, server, researcher, check_accessibility
):
    researcher.post("/studies", title="Robots", slug="robots", source=":babyai").raise_for_status()
    assert 'value="cerlla" checked' in researcher.get("/studies/robots/design").text
    slug = researcher.new_study(world="BabyAI", executors=["cerlla", "dqn"], practice_games=1)
    heard = []
    page.on("websocket", lambda socket: socket.on("framereceived", heard.append))
    page.goto(f"{server.url}/s/{slug}")
    page.get_by_role("checkbox").check()
    player, sent = Player(page, server), {}
    player.press("Start the study")
    for number in range(4):
        if number == 2:
            player.press("Confirm this ranking")
        player.expect_status("Ready")
        heard.append(page.content())
        aim = player.part("aim").inner_text()
        expect(page.locator(".room-thing.target")).to_have_text(aim)
        player.say("pick up the pink one")
        expect(player.entries.last).to_contain_text("cannot read “pink”")
        expect(player.part("steps")).to_have_text("100")
        player.say(f"pick up the {aim}")
        expect(player.part("result")).to_be_visible()
        won = f"The robot picked up the {aim}." in player.part("result").inner_text()
        vote = "Followed" if won else "Not followed"
        player.entries.last.get_by_role("button", name=vote, exact=True).click()
        expect(page.locator('[data-saved="true"]')).to_be_visible()
        check_accessibility(page) if number == 0 else None
        sent[player.game_id] = ("win" if won else "loss", str(won).lower())
        page.get_by_role("link", name="Continue").click()
        page.get_by_role("radio", name="3").check()
        player.press("Continue")
    page.get_by_role("radio", name="3").check()
    player.press("Finish the study")
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert not re.search("cerlla|dqn|reads it as", "".join(heard), re.IGNORECASE)

    download = researcher.get(f"/studies/{slug}/report.zip")
    tables = read_zipped_tables(io.BytesIO(download.content))
    votes = {row["game_id"]: row["followed"].lower() for row in tables["votes"]}
    games = tables["games"]
    assert {row["game_id"]: (row["outcome"], votes[row["game_id"]]) for row in games} == sent
    assert {row["outcome"] for row in games if row["executor"] == "cerlla"} == {"win"}
    assert {row["executor"] for row in tables["rankings"]} == {"cerlla", "dqn"}
    rates = {r["group"]: r["estimate"] for r in tables["estimates"] if r["measure"] == "win_rate"}
    assert float(rates["cerlla"]) == 1
    page.goto(f"{server.url}/replay/{games[0]['game_id']}")
    expect(page.locator(".room-thing")).to_have_count(5)
