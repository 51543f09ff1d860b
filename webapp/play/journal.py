"""A running game's events, turned into rows and, once those are saved, into log entries."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from pydantic_core import to_json

from game_server.live import events
from game_server.live.measures import Measures
from game_server.live.protocols import Frame
from webapp.games.spec import Match, Reading
from webapp.play import history
from webapp.play.autopilot import AutopilotTime
from webapp.play.feed import Feed
from webapp.play.recorder import Write
from webapp.play.result import result_entry
from webapp.storage.columns import now
from webapp.storage.models import Command, FrameChunk, Game, Order, Reply
from webapp.storage.states import GameStatus, Outcome, Reason, Source

log = logging.getLogger(__name__)

CHUNK_FRAMES = 10
MEASURED = (
    "autopilot_ticks",
    "clock_ratio",
    "decisions",
    "late_decisions",
    "overruns",
    "inference_ms",
    "paused_seconds",
    "absences",
    "absent_seconds",
)


class FrameBuffer:
    """The frames of one view that are not yet in a chunk."""

    def __init__(self, fog: bool) -> None:
        self.frames: list[bytes] = []
        self._fog = fog
        self._chunks = 0
        self._first_tick = self._last_tick = -1
        self._last_frame = b""

    def add(self, tick: int, frame: bytes) -> None:
        # An order changes a frame without a tick passing.
        if frame != self._last_frame:
            if not self.frames:
                self._first_tick = tick
            self.frames.append(frame)
            self._last_tick, self._last_frame = tick, frame

    def cut(self) -> dict[str, Any]:
        """Start a new chunk, and return the old one's row."""
        self._chunks += 1
        frames, self.frames = self.frames, []
        return {
            "fog": self._fog,
            "number": self._chunks,
            "first_tick": self._first_tick,
            "last_tick": self._last_tick,
            "data": history.pack_frames(frames),
        }


class Journal:
    """Listens to one room, on the clock thread.

    Nothing is stored until the player begins. So a break or a restart before then leaves the game's
    row waiting, and the next visit opens the same game.
    """

    def __init__(
        self,
        game: Game,
        feed: Feed,
        submit: Callable[[Write], None],
        match: Match,
        autopilot: AutopilotTime,
        provenance: dict[str, Any],
        on_end: Callable[[], None],
    ) -> None:
        self.commands_saved = 0
        self.order_id: str | None = None  # the client's, of the order that the player now gives
        self._game = game
        self._feed = feed
        self._record = submit
        self._provenance = provenance
        self._held_back: list[Write] | None = []  # None once the game has begun
        self._match, self._autopilot = match, autopilot
        self._on_end = on_end
        self._orders = 0
        self._in_force: int | None = None
        self._whole: Frame | None = None
        self._holds: frozenset[events.Hold] = frozenset()
        self._seen, self._unfogged = FrameBuffer(fog=True), FrameBuffer(fog=False)

    def note(self, event: events.Event, measures: Measures) -> None:
        match event:
            case events.Begun():
                self._begin()
            case events.Shown():
                self._show(event, measures)
            case events.OrderGiven():
                self._order(event)
            case events.CommandGiven():
                self._command(event)
            case events.Replied():
                self._reply(event)
            case events.DecisionMissed():
                log.warning("Game %s: no decision in time at tick %d", self._game.id, event.tick)
            case events.Ended():
                self._end(event, measures)

    def _begin(self) -> None:
        held_back, self._held_back = self._held_back or [], None
        started = {"status": GameStatus.RUNNING, "started_at": now(), **self._provenance}
        for write in (Write(self._game.id, Game, started), *held_back):
            self._record(write)

    def _submit(self, write: Write) -> None:
        if self._held_back is None:
            self._record(write)
            return
        # The scripted commander's first command must show before the player can begin.
        self._held_back.append(replace(write, then=None))
        if write.then:
            write.then()

    def _command(self, event: events.CommandGiven) -> None:
        text = event.command.text
        self._in_force = None if text is None else event.number
        self._match.note_command(text)
        reading = Reading() if text is None else self._match.read(text)
        row = {
            "number": event.number,
            "client_id": event.command.id,
            "tick": event.tick,
            "text": text,
            "source": Source(event.command.source),
            "recognised": None if text is None else self._match.recognises(text),
            "read_back": "\n".join(reading.lines if self._game.read_back else ()) or None,
            "not_understood": "\n".join(reading.not_understood) or None,
            "hands_over": None if text is None else reading.hands_over,
            "created_at": now(),
        }

        def announce() -> None:
            self.commands_saved = event.number
            self._feed.append(history.command_entry(row))

        self._submit(Write(self._game.id, Command, row, announce))

    def _reply(self, event: events.Replied) -> None:
        if self._game.participant_id is None or self._game.replies:
            row = {"command_number": event.command, "tick": event.tick, "text": event.text}
            announce = partial(self._feed.append, history.reply_entry(row))
            self._submit(Write(self._game.id, Reply, row, announce))

    def _order(self, event: events.OrderGiven) -> None:
        self._orders += 1
        row = {
            "number": self._orders,
            "tick": event.tick,
            "command_number": self._in_force,
            "given": asdict(event.order),  # type: ignore[call-overload]
            "description": event.order.describe(),
        }
        entry = history.order_entry(row) | ({"id": self.order_id} if self.order_id else {})
        announce = partial(self._feed.append, entry)
        self._submit(Write(self._game.id, Order, row, announce))

    def _show(self, event: events.Shown, measures: Measures) -> None:
        # Encoded once, for the socket and the replay alike.
        frame = to_json(event.frame)
        state = {"frame": frame.decode(), "holds": sorted(event.holds), "decided": event.decided}
        # Before its first decision, a command may not have reached the game yet.
        decided = event.decided == self._in_force
        self._feed.show(state | {"waits": self._match.waits(event.frame) if decided else ()})
        self._seen.add(event.tick, frame)
        if event.whole:
            self._whole = event.whole
            self._unfogged.add(event.tick, to_json(event.whole))
        due = len(self._seen.frames) >= CHUNK_FRAMES or event.holds != self._holds
        if due and self._held_back is None:
            self._save_progress(event.tick, measures)
        self._holds = event.holds

    def _end(self, event: events.Ended, measures: Measures) -> None:
        if self._held_back is not None:
            self._on_end()
            return
        self._save_progress(event.tick, measures)
        outcome = Outcome(event.outcome) if event.outcome else None
        reason = Reason(event.reason) if event.reason else None
        status = GameStatus.FINISHED if outcome else GameStatus.INTERRUPTED
        changes = {"status": status, "outcome": outcome, "reason": reason, "finished_at": now()}
        changes["executor_failed"] = event.executor_failed

        def announce() -> None:
            try:
                self._feed.append(
                    result_entry(self._game, outcome, reason, event.tick, self._whole)
                )
            finally:
                self._on_end()

        self._submit(Write(self._game.id, Game, changes, announce))

    def _save_progress(self, tick: int, measures: Measures) -> None:
        for buffer in (self._seen, self._unfogged):
            if buffer.frames:
                self._submit(Write(self._game.id, FrameChunk, buffer.cut()))
        changes: dict[str, Any] = {name: getattr(measures, name) for name in MEASURED}
        changes["autopilot_ticks"] += self._autopilot.ticks_in_words(tick)
        self._submit(Write(self._game.id, Game, {**changes, "ticks": tick}))
