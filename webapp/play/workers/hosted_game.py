"""One game in a worker: its room, and what each of its player's requests does there."""

import time
from collections.abc import Callable
from functools import partial

from agent.demonstrations.human import HumanGame
from game_server.live.events import Command, Event
from game_server.live.room import Room
from webapp.games.minirts.tutorial import Tutorial
from webapp.play import messages
from webapp.play.autopilot import AUTOPILOT_OFF, AutopilotTime, autopilot_limit
from webapp.play.demonstration import Demonstration
from webapp.play.journal import Journal
from webapp.play.setup import Setup
from webapp.play.workers import protocol
from webapp.storage.models import Game
from webapp.storage.states import Outcome, Pace, Reason


class HostedGame:
    """Once made, it belongs to the clock thread."""

    def __init__(self, row: Game, setup: Setup, tell: Callable[[protocol.Report], None]) -> None:
        match = setup.match
        self._tell = tell
        limit = autopilot_limit(row)
        self._autopilot = autopilot = AutopilotTime(limit, match.read)
        self._journal = Journal(row, tell, match, autopilot, setup.provenance)
        self.room = Room(
            match.game,
            setup.executor,
            setup.timing,
            match.no_order,
            self._report,
            time.monotonic(),
            row.pace == Pace.STEP and setup.executor is not None,
            match.needs_command
            if limit is None
            else lambda: match.needs_command() or autopilot.is_used_up(match.game.tick),
            setup.listener,
        )
        self._demonstration: Demonstration | None = None
        self.opening: Callable[[], None] = lambda: None  # for the room's first turn
        if isinstance(match.game, HumanGame):
            self._demonstration = Demonstration(self.room, match.game)
            self.opening = partial(self._demonstration.finish_command, 0)

    def act(self, request: protocol.Request) -> None:
        room = self.room
        match request:
            case messages.Say() if self._autopilot.forbids(request.text):
                self._tell(protocol.Refuse("no_autopilot", AUTOPILOT_OFF, request))
            case messages.Say():
                room.command(Command(request.id, request.text, request.source))
            case protocol.SetHold():
                room.hold(request.hold, request.on)
            case protocol.GoOn():
                room.go_on()
            case protocol.Resign():
                room.resign(Outcome.LOSS, Reason.RESIGNED)
            case protocol.Interrupt() if not (request.only_unbegun and room.begun):
                room.end(None, None)
            case messages.GiveOrder() if self._demonstration:
                self._journal.order_id = request.id
                if why_not := self._demonstration.order(request):
                    self._tell(protocol.Refuse("cannot", why_not, request))
            case messages.FinishCommand() if self._demonstration:
                self._demonstration.finish_command(request.command)
            case messages.SkipLesson() if isinstance(room.game, Tutorial):
                room.game.skip(request.lesson)
                room.go_on()

    def _report(self, event: Event) -> None:
        self._autopilot.note(event)
        self._journal.note(event, self.room.measures)
