"""A bot that goes on through every fault as a browser would, and notes what was acknowledged."""

import secrets
import socket
import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, urlsplit

import requests

from webapp.core.refusal import Refusal
from webapp.play.client import Entry, GameClient, PlayError
from webapp.study.bots import COMMANDS_PER_GAME, Bot
from webapp.study.steps.registry import FINISHED

GIVE_UP_SECONDS = 120  # without getting a step further

Fact = tuple[str, ...]  # something that a form gave the server to keep


class PersistentBot(Bot):
    def __init__(self, url: str, seed: str, game_seconds: float) -> None:
        super().__init__(url, seed, game_seconds)
        self.finished = False
        self.logs: dict[str, list[Entry]] = {}  # by game: every entry that it was ever shown
        self.facts: list[Fact] = []  # from every form that the server accepted
        self.last_error = ""
        self._unsaved: dict[str, tuple[str, dict[str, Any]]] = {}  # by game
        self._game: GameClient | None = None
        self.http.hooks["response"].append(self._note_form)

    def take_study(self) -> None:
        moved_at, page = time.monotonic(), None
        with self.http:
            while not self.finished and time.monotonic() < moved_at + GIVE_UP_SECONDS:
                try:
                    page = page or self.open_link()
                    if page.step == FINISHED:
                        self.finished = True
                    else:
                        page = self._take_step(page)
                        moved_at = time.monotonic()
                except (requests.RequestException, PlayError, Refusal) as error:
                    page, self.last_error = None, str(error)
                    time.sleep(0.3)

    def drop_socket(self) -> None:
        """From any thread, with no goodbye."""
        if raw := self._game and self._game.socket.sock:
            with suppress(OSError):
                raw.shutdown(socket.SHUT_RDWR)

    def _note_form(self, response: requests.Response, **_: object) -> None:
        """The redirect is the acknowledgement, even if the page that it leads to never comes."""
        sent = response.request
        if not (response.is_redirect and isinstance(sent.body, str)):
            return
        fields = parse_qs(sent.body)
        match urlsplit(response.url).path.rpartition("/")[2]:
            case "consent":
                self.facts.append(("consent",))
            case "rating":
                self.facts.append(("rating", next(reversed(self.logs)), *fields["obedience"]))
            case "ranking":
                self.facts.append(("ranking", *fields["order"]))
            case "answers":
                self.facts += [
                    ("answer", name.removeprefix("answer."), "\n".join(values))
                    for name, values in fields.items()
                    if name.startswith("answer.")
                ]

    def _play(self, game: GameClient, examples: list[str]) -> None:
        self._game = game
        try:
            if unsaved := self._unsaved.get(game.game_id):
                self._deliver(game, *unsaved)
            while not game.result and (given := _commands(game)) < COMMANDS_PER_GAME:
                self._deliver(game, "command", {"text": self.random.choice(examples)})
                if _commands(game) > given:
                    vote = {"command": given + 1, "followed": self.random.random() < 0.5}
                    self._deliver(game, "vote", vote)
                game.wait(self.game_seconds / COMMANDS_PER_GAME)
            game.resign()
        finally:
            log = self.logs.setdefault(game.game_id, [])
            log += [entry for entry in game.entries if entry not in log]

    def _deliver(self, game: GameClient, event: str, fields: dict[str, Any]) -> None:
        """After a lost connection it is sent again with the same id, saved or not."""
        message = {"id": secrets.token_hex(8), **fields}
        self._unsaved[game.game_id] = event, message

        def is_saved() -> bool:
            return any(entry.get("id") == message["id"] for entry in game.entries)

        game.request(event, message, lambda: is_saved() or game.result)
        del self._unsaved[game.game_id]


def _commands(game: GameClient) -> int:
    return sum(entry["kind"] == "command" for entry in game.entries)
