"""One game in the web process: its player's socket, its log, and its room in a worker."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from game_server.live.events import Hold
from webapp.core.texts import N_
from webapp.play import history, messages, votes
from webapp.play.cluster.roster import Progress
from webapp.play.feed import Entry, Feed, Sender
from webapp.play.messages import RateLimit, Refused
from webapp.play.recorder import Condition, Recorder, Write
from webapp.play.result import result_entry
from webapp.play.workers import protocol
from webapp.play.workers.pool import GameWorker
from webapp.storage.columns import now
from webapp.storage.models import Game, Vote
from webapp.storage.states import GameKind, GameStatus, Pace
from webapp.web import metrics

log = logging.getLogger(__name__)

_NOT_THE_PLAYERS = {Hold.THINKING, Hold.STORAGE}  # a game that stands for these is not idle


class GameSession:
    """Has no room while it waits in the queue, or if its game was over when it was made."""

    def __init__(
        self, game: Game, entries: list[Entry], recorder: Recorder, sender: Sender
    ) -> None:
        self.game = game
        self.over = game.status in history.OVER  # and saved as such
        self.place = 0  # in the queue, from 1
        self.feed = Feed(sender, entries, self._note_presence)
        # Of its room, as last heard.
        self.begun = False
        self.ending = False  # it has ended, or has been told to
        self.lost = False  # with its worker
        self.idle_since: float | None = None  # on the monotonic clock

        self._recorder = recorder
        self._shown: protocol.Show = ({"holds": [Hold.START]}, 0, None)
        self._room: tuple[GameWorker, int] | None = None
        self._on_end: Callable[[bool], None] = lambda _broken: None
        self._ended = self._discarded = False
        self._orders = 0
        self._lock = threading.RLock()  # never held while the feed's is taken
        self._holds = dict.fromkeys((Hold.HIDDEN, Hold.TYPING, Hold.DISCONNECTED), False)
        self._ids = {(entry["kind"], entry["id"]) for entry in entries if "id" in entry}
        self._commands = self._commands_saved = sum(each["kind"] == "command" for each in entries)
        self._rate_limit = RateLimit(messages.COMMANDS_PER_WINDOW)

    @property
    def is_free(self) -> bool:
        return self.game.participant_id is None

    @property
    def progress(self) -> Progress:
        state, tick, clock_ratio = self._shown
        return Progress(tick, clock_ratio, bool(state["holds"]))

    def open(
        self, worker: GameWorker, opening: protocol.Open, on_end: Callable[[bool], None]
    ) -> bool:
        """Start the game's room, unless that worker has just ended.

        `on_end` is told whether the room failed to open. It runs once all is saved.
        """
        with self._lock:
            self._on_end = on_end
            if (number := worker.reserve(self)) is None:
                return False
            self._room = worker, number
            self._send(opening)
            for hold, on in (*self._holds.items(), (Hold.STORAGE, self._recorder.troubled)):
                self._send(protocol.SetHold(hold, on))
        return True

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
            self._require_room()
            if self._commands >= messages.MAX_COMMANDS:
                raise Refused(
                    "too_many", N_("A game takes up to {n} commands.", n=messages.MAX_COMMANDS)
                )
            self._rate_limit.spend()
            self._ids.add(("command", message.id))
            self._commands += 1
            self._send(message)

    def vote(self, message: messages.CastVote) -> None:
        """The latest vote on a command stands. They are taken after the game, until they close."""
        self._require_commander()
        with self._lock:
            if ("vote", message.id) in self._ids:
                return
            if not 1 <= message.command <= self._commands_saved:
                raise Refused("no_command", "This game has no such command to vote on.")
            self._ids.add(("vote", message.id))
            row = {
                "command_number": message.command,
                "client_id": message.id,
                "followed": message.followed,
            }
            announce = partial(self.feed.append, history.vote_entry(row))
            condition = None
            if self.game.participant_id and (self._room is None or self._ended):
                still_open = partial(votes.are_open, game_id=self.game.id)
                condition = Condition(still_open, partial(self._refuse_vote, message.id))
            self._submit(Write(self.game.id, Vote, row, announce, condition))

    def order(self, message: messages.GiveOrder) -> None:
        self._require_room()
        self._require_demonstration()
        with self._lock:
            if ("order", message.id) in self._ids:
                return
            if self._orders >= messages.MAX_ORDERS:
                raise Refused(
                    "too_many", N_("A game takes up to {n} orders.", n=messages.MAX_ORDERS)
                )
            self._orders += 1
            if message.id:
                self._ids.add(("order", message.id))
            self._send(message)

    def finish_command(self, message: messages.FinishCommand) -> None:
        self._require_room()
        self._require_demonstration()
        with self._lock:
            self._rate_limit.spend()
            self._send(message)

    def hold(self, message: messages.SetHold) -> None:
        hold = Hold(message.reason)
        if hold == Hold.TYPING and self.game.pace != Pace.TYPING:
            return
        self.set_hold(hold, message.on)

    def set_hold(self, hold: Hold, on: bool) -> None:
        with self._lock:
            if hold in self._holds:
                self._holds[hold] = on
            self._send(protocol.SetHold(hold, on))

    def go_on(self) -> None:
        self._require_room()
        self._send(protocol.GoOn())

    def skip_lesson(self, message: messages.SkipLesson) -> None:
        self._require_room()
        if self.game.kind != GameKind.TUTORIAL:
            raise Refused("no_lesson", "Only the tutorial has steps to skip.")
        self._send(message)

    def resign(self) -> None:
        self._require_room()
        self._send(protocol.Resign())

    def resign_if_begun(self) -> bool:
        """Otherwise nothing of it will be written."""
        with self._lock:
            if self.begun:
                self._send(protocol.Resign())
            else:
                self._discarded = True
            return self.begun

    def interrupt(self, only_unbegun: bool = False) -> None:
        with self._lock:
            if not (only_unbegun and self.begun):
                self.ending = True
                self._send(protocol.Interrupt(only_unbegun))

    def discard(self) -> None:
        """End the room and write nothing more."""
        self._discarded = True
        self.interrupt()

    def receive(self, report: protocol.Report) -> None:
        match report:
            case protocol.Save():
                announce = partial(self._announce, report.entry) if report.entry else None
                self._submit(Write(self.game.id, report.table, report.values, announce))
            case tuple():  # a Show, so it must come after Save, which is a tuple too
                self._show(report)
            case protocol.Begin():
                with self._lock:
                    self.begun, self.ending, self.idle_since = True, False, None
                    self._submit(Write(self.game.id, Game, report.changes))
            case protocol.Announce():
                self._announce(report.entry)
            case protocol.Refuse():
                self._refuse(report)
            case protocol.Broken():
                self._on_end(True)
            case protocol.End():
                if report.last:
                    measures = report.measures
                    metrics.LATE_DECISIONS.inc(late := measures.late_decisions)
                    facts = {"clock_ratio": measures.clock_ratio, "late_decisions": late}
                    log.info("Game ended", extra={"game": self.game.id, **facts})
                self._end(report.last)

    def lose_room(self) -> None:
        """A game that has begun is interrupted. Any other is untouched, and can be joined again."""
        self.lost = True
        changes = {"status": GameStatus.INTERRUPTED, "finished_at": now()}
        result = result_entry(self.game, None, None, self.progress.tick, None)
        self._end(protocol.Save(Game, changes, result) if self.begun else None)

    def _show(self, report: protocol.Show) -> None:
        self._shown, state = report, report[0]
        if _NOT_THE_PLAYERS.issuperset(state["holds"]):
            self.idle_since = None
        elif self.idle_since is None:
            self.idle_since = time.monotonic()
        self.feed.show(state)

    def _announce(self, entry: Entry) -> None:
        if entry["kind"] == "command":
            self._commands_saved = entry["number"]
        self.feed.append(entry)

    def _end(self, last: protocol.Save | None) -> None:
        self._ended = self.ending = True
        if last is None:
            self._on_end(False)
            return

        def announce() -> None:
            if last.entry:
                self.feed.append(last.entry)
            self._on_end(False)

        self._submit(Write(self.game.id, Game, last.values, announce))

    def _refuse(self, report: protocol.Refuse) -> None:
        """The refusal may be lost on its way, and then the message comes again."""
        is_command = isinstance(report.request, messages.Say)
        with self._lock:
            self._ids.discard(("command" if is_command else "order", report.request.id))
            self._commands -= is_command
        metrics.REFUSALS.labels(report.code).inc()
        self.feed.refuse(report.code, report.words, report.request.id)

    def _refuse_vote(self, client_id: str) -> None:
        with self._lock:
            self._ids.discard(("vote", client_id))
        self.feed.refuse("votes_closed", votes.CLOSED, client_id)

    def _require_room(self) -> None:
        if self.over or (self._ended and self.begun):
            raise Refused("over", N_("This game is over."))
        if self._room is None:
            raise Refused("queued", N_("Your game has not started yet. You are in the queue."))

    def _require_commander(self) -> None:
        if self.game.kind == GameKind.DEMONSTRATION:
            raise Refused("wrong_role", "In this game you give orders, not commands or votes.")

    def _require_demonstration(self) -> None:
        if self.game.kind != GameKind.DEMONSTRATION:
            raise Refused("wrong_role", "In this game you give commands, not orders.")

    def _send(self, request: protocol.Request) -> None:
        if self._room and not self._ended:
            worker, number = self._room
            worker.send(number, request)

    def _submit(self, write: Write) -> None:
        if not self._discarded:
            self._recorder.submit(write)

    def _note_presence(self, present: bool) -> None:
        self.set_hold(Hold.DISCONNECTED, not present)
