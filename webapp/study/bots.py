"""Simulated volunteers. They know a study only by its pages and its socket, as a browser does.

Their commands, votes, ratings and rankings are drawn at random: they test a study, not executors.
"""

import json
import random
from collections import Counter
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin

import requests

from webapp.core.refusal import Refusal
from webapp.play.client import GameClient, PlayError, new_session
from webapp.study.html_form import Form
from webapp.study.steps.registry import FINISHED, STEP_KINDS

TIMEOUT_SECONDS = 120
COMMANDS_PER_GAME = 3
STEP_SECONDS = 0.05  # between a bot's Enters at the step-by-step pace


class StudyPage(HTMLParser):
    """A page's forms, by the last part of their address, and its game if it has one."""

    def __init__(self, response: requests.Response) -> None:
        super().__init__()
        self.response = response
        self.forms: dict[str, Form] = {}
        self.game_id: str | None = None
        self.config: dict[str, Any] = {}  # of the game
        self.step = ""
        self.message = ""  # the lead paragraph, which on an error page is the cause
        self._form = Form("")
        self._in_lead = False
        self.feed(response.text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self.game_id = given.get("data-game-id", self.game_id)
        self.config |= json.loads(given.get("data-config", "{}"))
        self.step = given.get("data-step", self.step)
        self._in_lead = given.get("class") == "lead" or given.get("role") == "alert"
        if tag == "form" and "action" in given:
            self._form = Form(urljoin(self.response.url, given["action"]))
            self.forms[given["action"].partition("?")[0].rpartition("/")[2]] = self._form
        elif tag in ("input", "textarea") and "name" in given:
            self._form.add_input(given)

    def handle_data(self, data: str) -> None:
        if self._in_lead and not self.message:
            self.message = data.strip()


class Bot:
    """`counts` holds the rows that the server has acknowledged so far.

    Its `errors` are the games that were interrupted.
    """

    def __init__(self, url: str, seed: str, game_seconds: float) -> None:
        self.url, self.game_seconds = url, game_seconds
        self.random = random.Random(seed)
        self.http = new_session()
        self.counts: Counter[str] = Counter()

    def open_link(self) -> StudyPage:
        return _checked(self.http.get(self.url, params={"bot": 1}, timeout=TIMEOUT_SECONDS))

    def take_study(self) -> None:
        with self.http:
            page = self.open_link()
            while page.step != FINISHED:
                page = self._take_step(page)
        self.counts["completed"] += 1

    def _take_step(self, page: StudyPage) -> StudyPage:
        if page.game_id:
            self.counts["games"] += 1
            with GameClient(urljoin(page.response.url, ".."), self.http, page.game_id) as game:
                if page.config["manual"]:  # a bot cannot be the executor, and gives up
                    game.resign()
                    self.counts["commands"] += sum(e["kind"] == "command" for e in game.entries)
                else:
                    self._play(game, page.config["examples"])
                self.counts["errors"] += bool(game.result and not game.result["outcome"])
            return self.open_link()
        if kind := STEP_KINDS.get(page.step):
            form = page.forms[kind.actions[0]]
            sent = kind.bot_answers(form, self.random)
        elif "consent" in page.forms:
            form = page.forms["consent"]
            sent = form.fields
        else:
            raise Refusal(f"{self.url} is not a study's link, which ends in /s/SLUG")
        # Behind TLS the server wants to see where a form came from, as any browser would say.
        headers = {"Referer": page.response.url}
        following = _checked(
            self.http.post(form.action, sent, headers=headers, timeout=TIMEOUT_SECONDS)
        )
        self.counts["rankings"] += len(sent.get("order", ()))
        return following

    def _play(self, game: GameClient, examples: list[str]) -> None:
        try:
            for text in self.random.choices(examples, k=COMMANDS_PER_GAME):
                command = game.command(text, self.random.choice(("typed", "picked")))
                self.counts["commands"] += 1
                game.vote(command["number"], self.random.random() < 0.5)
                self.counts["votes"] += 1
                _await_answer(game, command["number"])
                self._watch(game, self.game_seconds / COMMANDS_PER_GAME)
        except PlayError as error:
            if error.code not in ("over", "votes_closed"):
                raise
        game.resign()

    def _watch(self, game: GameClient, seconds: float) -> None:
        for _ in range(max(1, round(seconds / STEP_SECONDS))):
            if game.result:
                return
            if "step" in game.holds:
                game.send("go_on")
            game.wait(min(seconds, STEP_SECONDS))


def _await_answer(game: GameClient, command: int) -> None:
    """For as long as the server does: a slow executor's deadline may be minutes."""
    while "thinking" in game.holds and game.state["decided"] < command and not game.result:
        game.wait(STEP_SECONDS)


def _checked(response: requests.Response) -> StudyPage:
    page = StudyPage(response)
    if not response.ok:
        address = response.url.partition("?")[0]
        raise Refusal(f"{address} answered {response.status_code}. {page.message}".strip())
    return page
