"""A running game's events, turned into rows, and into the log entries that follow their commit."""

import json
import logging
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from pydantic_core import to_json

from game_server.live import events
from game_server.live.measures import Measures
from webapp.games.spec import Match, Reading
from webapp.play import history
from webapp.play.autopilot import AutopilotTime
from webapp.play.result import result_entry
from webapp.play.workers.protocol import Announce, Begin, End, Report, Save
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
    """Listens to one room, on a worker's clock thread.

    Nothing is stored until the player begins. So a break or a restart before then leaves the game's
    row waiting, and the next visit opens the same game.
    """

    def __init__(
        self,
        game: Game,
        tell: Callable[[Report], None],
        match: Match,
        autopilot: AutopilotTime,
        provenance: dict[str, Any],
    ) -> None:
        self.order_id: str | None = None  # the client's, of the order that the player now gives
        self._game = game
        self._tell = tell
        self._provenance = provenance
        self._held_back: list[Save] | None = []  # None once the game has begun
        self._match, self._autopilot = match, autopilot
        self._frame_json = match.frame_json or (lambda fog: to_json(match.game.frame(fog)))
        self._orders = 0
        self._in_force: int | None = None
        self._whole = b"null"  # the newest frame without fog
        self._holds: frozenset[events.Hold] = frozenset()
        self._seen, self._unfogged = FrameBuffer(fog=True), FrameBuffer(fog=False)

    def note(self, event: events.Event, measures: Measures) -> None:
        match event:
            case events.Shown():
                self._show(event, measures)
            case events.Begun():
                self._begin()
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
        self._tell(Begin(started))
        for save in held_back:
            self._tell(save)

    def _submit(self, save: Save) -> None:
        if self._held_back is None:
            self._tell(save)
            return
        # The scripted commander's first command must show before the player can begin.
        self._held_back.append(save._replace(entry=None))
        if save.entry:
            self._tell(Announce(save.entry))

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
        self._submit(Save(Command, row, history.command_entry(row)))

    def _reply(self, event: events.Replied) -> None:
        if self._game.participant_id is None or self._game.replies:
            row = {"command_number": event.command, "tick": event.tick, "text": event.text}
            self._submit(Save(Reply, row, history.reply_entry(row)))

    def _order(self, event: events.OrderGiven) -> None:
        self._orders += 1
        row = {
            "number": self._orders,
            "tick": event.tick,
            "command_number": self._in_force,
            # Not `asdict`, whose deep copy costs as much as a frame.
            "given": {each.name: getattr(event.order, each.name) for each in fields(event.order)},  # type: ignore[arg-type]
            "description": event.order.describe(),
        }
        entry = history.order_entry(row) | ({"id": self.order_id} if self.order_id else {})
        self._submit(Save(Order, row, entry))

    def _show(self, event: events.Shown, measures: Measures) -> None:
        # Encoded once, for the socket and the replay alike.
        frame = self._frame_json(True)
        # Before its first decision, a command may not have reached the game yet.
        waits = self._match.waits(frame) if event.decided == self._in_force else ()
        holds, decided = sorted(event.holds), event.decided
        state = {"frame": frame.decode(), "holds": holds, "decided": decided, "waits": waits}
        self._tell((state, int(measures.played_ticks), measures.clock_ratio))
        self._seen.add(event.tick, frame)
        if event.whole:
            self._whole = self._frame_json(False)
            self._unfogged.add(event.tick, self._whole)
        due = len(self._seen.frames) >= CHUNK_FRAMES or event.holds != self._holds
        if due and self._held_back is None:
            self._save_progress(event.tick, measures)
        self._holds = event.holds

    def _end(self, event: events.Ended, measures: Measures) -> None:
        if self._held_back is not None:
            self._tell(End(None, measures))
            return
        outcome = Outcome(event.outcome) if event.outcome else None
        reason = Reason(event.reason) if event.reason else None
        status = GameStatus.FINISHED if outcome else GameStatus.INTERRUPTED
        changes = {
            "status": status,
            "outcome": outcome,
            "reason": reason,
            "finished_at": now(),
            "executor_failed": event.executor_failed,
        }
        result = None
        try:
            self._save_progress(event.tick, measures)
            result = result_entry(self._game, outcome, reason, event.tick, json.loads(self._whole))
        finally:  # the room must be freed, whatever is wrong with its game
            self._tell(End(Save(Game, changes, result), measures))

    def _save_progress(self, tick: int, measures: Measures) -> None:
        for buffer in (self._seen, self._unfogged):
            if buffer.frames:
                self._submit(Save(FrameChunk, buffer.cut()))
        changes: dict[str, Any] = {name: getattr(measures, name) for name in MEASURED}
        changes["autopilot_ticks"] += self._autopilot.ticks_in_words(tick)
        self._submit(Save(Game, {**changes, "ticks": tick}))
