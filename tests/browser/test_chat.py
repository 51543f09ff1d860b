"""A chat model as the player sees it: slow, talking, and down."""

from playwright.sync_api import expect
from werkzeug import Response

from tests.browser.playing import Player
from tests.chat_server import answer
from tests.webapp.visitors import Researcher, Visitor

REPLY = "<img src=x> & **mining**"


def test_the_page_says_that_it_is_thinking_shows_replies_as_text_and_offers_a_way_out(
    page, start_server, chat_server, tmp_path, monkeypatch, check_accessibility
):
    def slowly(body):
        chat_server.released.wait()
        return answer("send all peasants to mine", REPLY)

    files = [chat_server.file(tmp_path / f"{name}.toml", free_play=True) for name in "ab"]
    monkeypatch.setenv("GROUNDED_EXECUTORS", f"talker={files[0]}")
    chat_server.answers = [slowly, Response("gone", 404)]
    server = start_server()
    player = Player(page, server).start("talker")
    player.say("get us some money")
    player.expect_status("Thinking")
    chat_server.released.set()
    expect(player.entries.first).to_contain_text("<img src=x> & mining")
    expect(player.entries.first).to_contain_text("mine gold")
    player.say("attack")
    expect(player.entries.last).to_contain_text("No answer came")

    researcher = Researcher(server)
    design = {"reaction_seconds": 0, "completion_codes": {"completed": "PAID"}}
    slug = researcher.new_study(executors=list(map(str, files)), **design)
    visitor = Visitor(server, slug).go_to("game")
    for _ in range(3):
        with visitor.connect() as game:
            game.command("attack")
            game.wait_until(lambda: game.result)
        visitor.open()
    cookies = [{"name": c.name, "value": c.value, "url": server.url} for c in visitor.http.cookies]
    page.context.add_cookies(cookies)
    page.goto(visitor.url)
    check_accessibility(page)
    player.press("Finish here")
    expect(page.locator("#completion-code")).to_have_text("PAID")
