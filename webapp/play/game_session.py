"""One game on this server: its player's socket, its room and its log."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from agent.demonstrations.human import HumanGame
from game_server.live.clock import Clock
from game_server.live.events import Command, Event, Hold
from game_server.live.room import Room
from webapp.games.minirts.tutorial import Tutorial
from webapp.play import history, messages, votes
from webapp.play.autopilot import AUTOPILOT_OFF, AutopilotTime, autopilot_limit
from webapp.play.demonstration import Demonstration
from webapp.play.feed import Entry, Feed, Sender
from webapp.play.journal import Journal
from webapp.play.messages import RateLimit, Refused
from webapp.play.recorder import Condition, Recorder, Write
from webapp.play.setup import Setup
from webapp.storage.models import Game, Vote
from webapp.storage.states import GameKind, Outcome, Pace, Reason


@dataclass(frozen=True)
class Threads:
    """The three threads that all game sessions share."""

    clock: Clock
    recorder: Recorder
    sender: Sender


class GameSession:
    """Has no room while it waits in the queue, or if its game was over when it was made."""

    def __init__(self, game: Game, entries: list[Entry], threads: Threads) -> None:
        self.game = game
        self.room: Room | None = None
        self.over = game.status in history.OVER  # and saved as such
        self.place = 0  # in the queue, from 1
        self.feed = Feed(threads.sender, entries, self._note_presence)
        self._threads = threads
        self._journal: Journal | None = None
        self._autopilot: AutopilotTime | None = None
        self._demonstration: Demonstration | None = None
        self._orders = 0
        self._discarded = False
        self._lock = threading.Lock()
        self._client_holds = {Hold.HIDDEN: False, Hold.TYPING: False}
        self._ids = {(entry["kind"], entry["id"]) for entry in entries if "id" in entry}
        self._commands = sum(entry["kind"] == "command" for entry in entries)
        self._rate_limit = RateLimit(messages.COMMANDS_PER_WINDOW)

    def open(self, setup: Setup, server: str, on_end: Callable[[], None]) -> None:
        """Start the game's room."""
        provenance = {"server": server, **setup.provenance}
        match = setup.match
        autopilot = self._autopilot = AutopilotTime(autopilot_limit(self.game), match.read)
        journal = self._journal = Journal(
            self.game, self.feed, self._submit, match, autopilot, provenance, on_end
        )

        def report(event: Event) -> None:
            autopilot.note(event)
            journal.note(event, room.measures)

        stepwise = self.game.pace == Pace.STEP and setup.executor is not None
        room = Room(
            setup.match.game,
            setup.executor,
            setup.timing,
            setup.match.no_order,
            report,
            time.monotonic(),
            stepwise,
            lambda: match.needs_command() or autopilot.is_used_up(match.game.tick),
            setup.listener,
        )
        if isinstance(setup.match.game, HumanGame):
            self._demonstration = Demonstration(room, setup.match.game)
            self._threads.clock.post(room, partial(self._demonstration.finish_command, 0))
        self.room = room
        self._threads.clock.add(room)
        for hold, on in self._client_holds.items():
            self.set_hold(hold, on)
        self.set_hold(Hold.STORAGE, self._threads.recorder.troubled)

    def attach(self, sid: str, message: messages.Join) -> None:
        self.hold(messages.SetHold(reason="hidden", on=message.hidden))
        self.hold(messages.SetHold(reason="typing", on=message.typing))
        if message.polling and not self.over:
            self._submit(Write(self.game.id, Game, {"long_polling": True}))
        self.feed.attach(sid)

    def command(self, message: messages.Say) -> None:
        self._require_commander()
        with self._lock:
            if ("command", message.id) in self._ids:
                return  # a retry: the log acknowledges the first
            room = self._running_room()
            if self._commands >= messages.MAX_COMMANDS:
                raise Refused("too_many", f"A game takes up to {messages.MAX_COMMANDS} commands.")
            self._rate_limit.spend()
            if self._autopilot and self._autopilot.forbids(message.text):
                raise Refused("no_autopilot", AUTOPILOT_OFF)
            self._ids.add(("command", message.id))
            self._commands += 1
            command = Command(message.id, message.text, message.source)
            self._threads.clock.post(room, partial(room.command, command))

    def vote(self, message: messages.CastVote) -> None:
        """The latest vote on a command stands. They are taken after the game, until they close."""
        self._require_commander()
        with self._lock:
            if ("vote", message.id) in self._ids:
                return
            saved = self._journal.commands_saved if self._journal else self._commands
            if not 1 <= message.command <= saved:
                raise Refused("no_command", "This game has no such command to vote on.")
            self._ids.add(("vote", message.id))
            row = {
                "command_number": message.command,
                "client_id": message.id,
                "followed": message.followed,
            }
            announce = partial(self.feed.append, history.vote_entry(row))
            condition = None
            if self.game.participant_id and (self.room is None or self.room.ended):
                still_open = partial(votes.are_open, game_id=self.game.id)
                condition = Condition(still_open, partial(self._refuse_vote, message.id))
            self._submit(Write(self.game.id, Vote, row, announce, condition))

    def order(self, message: messages.GiveOrder) -> None:
        room, demonstration = self._running_room(), self._require_demonstration()
        with self._lock:
            if ("order", message.id) in self._ids:
                return
            if self._orders >= messages.MAX_ORDERS:
                raise Refused("too_many", f"A game takes up to {messages.MAX_ORDERS} orders.")
            self._orders += 1
            if message.id:
                self._ids.add(("order", message.id))

        def give() -> None:
            if self._journal:
                self._journal.order_id = message.id
            if why_not := demonstration.order(message):
                with self._lock:  # the refusal may be lost, and then the order comes again
                    self._ids.discard(("order", message.id))
                self.feed.refuse("cannot", why_not, message.id)

        self._threads.clock.post(room, give)

    def finish_command(self, message: messages.FinishCommand) -> None:
        room, demonstration = self._running_room(), self._require_demonstration()
        with self._lock:
            self._rate_limit.spend()
        self._threads.clock.post(room, partial(demonstration.finish_command, message.command))

    def hold(self, message: messages.SetHold) -> None:
        hold = Hold(message.reason)
        if hold == Hold.TYPING and self.game.pace != Pace.TYPING:
            return
        if hold in self._client_holds:
            self._client_holds[hold] = message.on
        self.set_hold(hold, message.on)

    def set_hold(self, hold: Hold, on: bool) -> None:
        if room := self.room:
            self._threads.clock.post(room, partial(room.hold, hold, on))

    def go_on(self) -> None:
        room = self._running_room()
        self._threads.clock.post(room, room.go_on)

    def skip_lesson(self, message: messages.SkipLesson) -> None:
        room = self._running_room()
        if not isinstance(room.game, Tutorial):
            raise Refused("no_lesson", "Only the tutorial has steps to skip.")
        self._threads.clock.post(room, partial(room.game.skip, message.lesson))
        self.go_on()

    def resign(self) -> None:
        room = self._running_room()
        self._threads.clock.post(room, partial(room.end, Outcome.LOSS, Reason.RESIGNED))

    def discard(self) -> None:
        """End the room and write nothing more."""
        self._discarded = True
        if room := self.room:
            self._threads.clock.post(room, partial(room.end, None, None))

    def _refuse_vote(self, client_id: str) -> None:
        with self._lock:
            self._ids.discard(("vote", client_id))
        self.feed.refuse("votes_closed", votes.CLOSED, client_id)

    def _running_room(self) -> Room:
        if self.over or (self.room and self.room.ended):
            raise Refused("over", "This game is over.")
        if self.room is None:
            raise Refused("queued", "Your game has not started yet. You are in the queue.")
        return self.room

    def _require_commander(self) -> None:
        if self.game.kind == GameKind.DEMONSTRATION:
            raise Refused("wrong_role", "In this game you give orders, not commands or votes.")

    def _require_demonstration(self) -> Demonstration:
        if self._demonstration is None:
            raise Refused("wrong_role", "In this game you give commands, not orders.")
        return self._demonstration

    def _submit(self, write: Write) -> None:
        if not self._discarded:
            self._threads.recorder.submit(write)

    def _note_presence(self, present: bool) -> None:
        self.set_hold(Hold.DISCONNECTED, not present)
