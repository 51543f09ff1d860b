"""A player at the game page."""

import re

from playwright.sync_api import expect

from webapp.storage.models import Command, Game, Vote

# Sends a button's form, and gives the address to which that leads.
SUBMIT = """async (button) => {
  const body = new URLSearchParams(new FormData(button.form, button));
  return (await fetch(button.form.action, { method: "POST", body })).url;
}"""


class Player:
    def __init__(self, page, server, url=None):
        """`url` is that of a proxy in front of the server."""
        self.page, self.server, self.url = page, server, url or server.url
        self.box = page.get_by_role("textbox", name="Command", exact=True)
        self.entries = page.locator(".play-entry")

    def start(self, executor="RED", opponent="Sandbox", pace="Pause while I type", seed=1):
        return self.start_by("Start game", executor, opponent, pace, seed=seed)

    def start_by(self, button, *choices, seed, status="Ready"):
        """Go through the front page. The seed is fixed before the game's script can join."""
        self.page.goto(self.url)
        for name in choices:
            self.page.get_by_text(name, exact=True).check()
        address = self.page.get_by_role("button", name=button, exact=True).evaluate(SUBMIT)
        with self.server.database.write() as session:
            session.get(Game, address.rpartition("/")[2]).seed = seed
        self.page.goto(address)
        return self.expect_status(status)

    @property
    def game_id(self):
        return self.page.locator(".play").get_attribute("data-game-id")

    @property
    def tick(self):
        return int(self.page.locator(".play").get_attribute("data-tick"))

    @property
    def row(self):
        game_id = self.game_id
        with self.server.database.read() as session:
            return session.get(Game, game_id)

    @property
    def commands(self):
        game_id = self.game_id
        with self.server.database.read() as session:
            return session.query(Command).filter_by(game_id=game_id).order_by("number").all()

    @property
    def votes(self):
        """By the command's number."""
        own = {"game_id": self.game_id}
        with self.server.database.read() as session:
            return {v.command_number: v.followed for v in session.query(Vote).filter_by(**own)}

    def part(self, name):
        return self.page.locator(f'[data-part="{name}"]')

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def say(self, text):
        """Type wherever the focus is, and wait until the command is saved."""
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        self.expect_in_force(text)

    def resign(self):
        self.press("Resign")
        self.press("Yes, resign")
        expect(self.page.get_by_role("heading", name="Defeat")).to_be_focused()

    def name_units(self):
        """Go through the field with the arrow keys, and return the names that are read out.

        The tooltip will not do: it changes at the next draw, which may come several keys later.
        """
        field = self.page.get_by_role("application")
        field.focus()
        names = []
        for _ in range(100):
            heard = field.locator("[aria-live]").text_content()
            name, number, total = re.fullmatch(r"(.+?), in the .* (\d+) of (\d+)", heard).groups()
            names.append(name)
            if number == total:
                return names
            self.page.keyboard.press("ArrowRight")
        raise AssertionError(f"The arrow keys never reached the last unit: {names}")

    def expect_in_force(self, text):
        expect(self.part("in-force")).to_have_text(text)

    def expect_status(self, status):
        expect(self.part("status")).to_have_text(status)
        return self

    def wait_for_tick(self, tick):
        self.page.wait_for_function(
            "(tick) => document.querySelector('.play').dataset.tick >= tick", arg=tick
        )
