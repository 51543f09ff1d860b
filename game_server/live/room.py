"""One live game: when it runs, when its executor decides, and how it ends.

A room has no thread and reads no clock. It is told the time, so tests can play it exactly.
"""

import sys
from collections.abc import Callable

import numpy as np

from game_server.live.events import (
    Begun,
    Command,
    CommandGiven,
    DecisionMissed,
    Ended,
    Event,
    Hold,
    OrderGiven,
    Replied,
    Shown,
    WordsKept,
)
from game_server.live.inference import Question
from game_server.live.listening import Hearing, in_force_after
from game_server.live.measures import Measures
from game_server.live.protocols import Answer, Executor, Game, Listener, Timing
from game_server.live.reactions import Reaction, Reactions

MAX_MISSED_SLOWLY = 3  # decisions in a row, where the game stands still for each
ABSENT = frozenset({Hold.HIDDEN, Hold.DISCONNECTED})


class Room:
    """Each turn is `catch_up`, then any of the player's actions or an `answer`, then `settle`.

    With no executor nothing is asked, and the player gives the orders. A listener hears each
    command first, and says under which words the executor decides. The game never passes its next
    decision while one is unanswered, so a slow server costs it time and not decisions.
    """

    def __init__(
        self,
        game: Game,
        executor: Executor | None,
        timing: Timing,
        no_order: np.void,
        report: Callable[[Event], None],
        now: float,
        stepwise: bool = False,
        needs_command: Callable[[], bool] = lambda: False,
        listener: Listener | None = None,
    ) -> None:
        self.game = game
        self.listener = listener
        self.outcome: str | None = None
        self.measures = Measures()
        self.begun = False
        self.ended = False
        self.wake_at = now  # nothing happens before this, unless the player acts
        self._executor = executor
        self._timing = timing
        self._no_order = no_order
        self._report = report
        self._now = now
        self._tick = game.tick  # read many times a turn, and only the room advances the game
        self._needs_command = needs_command

        self._holds = frozenset({Hold.START})
        self._still_since = now
        self._owed_ticks = 0.0
        self._step_end = 0 if stepwise else None

        self._command: str | None = None
        self._number = 0
        self._decided = 0
        self._decision_at = sys.maxsize if executor is None else 0
        self._hurry_from = 0
        self._question: Question | None = None
        self._unasked: Question | None = None
        # Since the oldest question without an answer, even if a command has replaced it.
        self._waiting_since: float | None = None
        self._resignation: tuple[str, str] | None = None
        self._missed_in_a_row = 0
        self._raised = False
        self._reactions = Reactions(timing, listener)

        self._shown: Shown | None = None
        self._ordered_unseen = False
        self._frame_at = now
        self._whole_at = 0

    @property
    def holds(self) -> frozenset[Hold]:
        """Every reason for which the game now stands still."""
        holds = self._holds
        if self._reactions.current or (self._timing.patient and self._stalled):
            return holds | {Hold.THINKING}
        if self._needs_command():
            return holds | {Hold.COMMAND}
        if self._step_end is not None and self._tick >= self._step_end:
            return holds | {Hold.STEP}
        return holds

    def begin(self) -> None:
        """Note the player's first act. Pauses and absences count from here."""
        if not self.begun:
            self.begun, self._still_since = True, self._now
            self._holds -= {Hold.START}
            self._report(Begun())

    def command(self, command: Command) -> None:
        """Put a command in force, and run the game if only the player had stopped it."""
        if self._executor is not None:  # otherwise the command is not the player's
            self.begin()
        tick = self._tick
        self._number += 1
        reaction = self._reactions.current
        if reaction and (self._question or reaction.order is not None):
            self._decision_at = tick  # that decision is never given, so it is still owed
        if self._unasked and self._waiting_since == self._unasked.asked_at:
            self._waiting_since = None  # nobody was asked, so nobody will answer
        # An answer on its way was made for the old words, and would be credited to the new.
        self._question = self._unasked = None
        self._reactions.cancel()
        if (
            command.text is None
            or self._executor is None
            or not self._reactions.start(self.game, command.text, self._number, self._now)
        ):
            self._put_in_force(command.text)
        hurried = max(tick, self._hurry_from)
        if hurried < self._decision_at and self._executor is not None:
            self._decision_at = hurried
            self._hurry_from = hurried + self._timing.hurry_ticks
        self._holds -= {Hold.PAUSE}
        if self._step_end is not None:
            self._step_end = tick + self._timing.decision_ticks
        self._report(CommandGiven(self._number, tick, command))

    def take_hearing(self) -> Hearing | None:
        """The command that the listener must now be told, if any. Call it after `settle`."""
        return None if self.ended else self._reactions.take_hearing()

    def heard(self, hearing: Hearing, answer: Answer) -> None:
        """Take the listener's answer, unless a newer command has replaced that one."""
        if not self._reactions.heard(hearing, answer):
            return
        if (words := in_force_after(answer, self._command)) is not None:
            self._put_in_force(words)
        elif self._command is not None:
            self._report(WordsKept(self._command))

    def order(self, order: np.void) -> bool:
        """Give the player's own order now. Returns whether any unit took it."""
        if taken := self._give(order):
            self.begin()
            self._holds -= {Hold.READING}
        return taken

    def hold(self, hold: Hold, on: bool) -> None:
        """Add or lift one reason to stand still."""
        if on:
            if self.begun and hold in ABSENT and not self._holds & ABSENT:
                self.measures.absences += 1
            self._holds |= {hold}
        else:
            self._holds -= {hold}

    def go_on(self) -> None:
        """Start or resume. Step by step, play one more decision; one further may be queued."""
        self.begin()
        self._holds -= {Hold.PAUSE, Hold.READING}
        interval = self._timing.decision_ticks
        if self._step_end is not None and self._step_end <= self._tick + interval:
            self._step_end += interval

    def answer(self, question: Question, order: np.void | None) -> None:
        """Take the executor's answer: None if it raised."""
        if question is not self._question:
            if order is not None:
                self._waiting_since = self._now if self._question else None
            return
        self._raised |= order is None
        if order is None or self._now > question.deadline:
            self._miss()
            return
        self.measures.answers += 1
        self.measures.answer_seconds += self._now - question.asked_at
        self.measures.late_decisions += (
            self._now > question.asked_at + self._timing.deadline_seconds
        )
        self._missed_in_a_row = 0
        self._apply(order)

    def resign(self, outcome: str, reason: str) -> None:
        """End the game in this turn, or if a decision is late, once it is known not to be lost."""
        self._resignation = outcome, reason

    def end(self, outcome: str | None, reason: str | None, executor_failed: bool = False) -> None:
        """End the game. Without an outcome it is interrupted."""
        if self.ended:
            return
        if outcome:
            self.begin()
        if outcome and self._never_answered:  # there is nothing to score
            outcome, reason, executor_failed = None, None, True
        self.ended, self.outcome = True, outcome
        self._tick = self.game.tick  # it may have raised as it advanced
        try:
            self._show(self.holds)
        finally:  # the game may be too broken to draw
            self._report(Ended(self._tick, outcome, reason, executor_failed))

    def excuse(self, seconds: float) -> None:
        """The clock has stood still for this long, which is not the executor's delay."""
        if self._waiting_since is not None:
            self._waiting_since += seconds
        if self._question:
            self._question.asked_at += seconds
            self._question.deadline += seconds
        if reaction := self._reactions.current:
            reaction.until += seconds

    def catch_up(self, now: float) -> None:
        """Play the ticks that fell due since the last turn."""
        elapsed, self._now = now - self._now, now
        if not (holds := self.holds):
            self._still_since = now
            self._play(elapsed * self._timing.ticks_per_second)
            return
        thinking = holds == {Hold.THINKING}  # which is no pause of the player's
        if thinking or Hold.STORAGE in holds:
            self._still_since = now
        if not self.begun or thinking:
            return
        if holds & ABSENT:
            self.measures.absent_seconds += elapsed
        else:
            self.measures.paused_seconds += elapsed

    def settle(self) -> Question | None:
        """Finish the turn. Returns a question for the executor, if one fell due."""
        if self._question and self._waited > self._patience:
            self._miss()
        if reaction := self._reactions.current:
            self._react(reaction)
        if self._executor_failed:
            self.end(None, None, executor_failed=True)
        elif ending := self.game.ending:
            self.end(ending.outcome, ending.reason)
        elif self._resignation and self._waited <= self._timing.deadline_seconds:
            self.end(*self._resignation)
        elif self._now >= self._still_since + self._timing.abandon_seconds:
            # A game that never began was not being lost.
            self.end(*(("loss", "abandoned") if self.begun else (None, None)))
        if self.ended:
            return None

        holds = self.holds
        if not holds:
            self._ask_if_due()
        shown = self._shown
        news = shown is None or shown.holds != holds or shown.decided != self._decided
        if news or (self._ordered_unseen if holds else self._now >= self._frame_at):
            self._show(holds)
        self.wake_at = self._next_wake(running=not holds)
        question, self._unasked = self._unasked, None
        return question

    @property
    def _stalled(self) -> bool:
        return self._question is not None and self._tick >= self._decision_at

    @property
    def _waited(self) -> float:
        since = self._waiting_since
        return 0.0 if self._question is None or since is None else self._now - since

    @property
    def _patience(self) -> float:
        return self._timing.deadline_seconds + self._timing.grace_seconds

    @property
    def _executor_failed(self) -> bool:
        limit = self._timing.max_missed
        if self._timing.patient:
            limit = min(limit, MAX_MISSED_SLOWLY)
        return self._missed_in_a_row >= limit or self._reactions.listener_failed

    @property
    def _never_answered(self) -> bool:
        unanswered = self._raised and not self.measures.answers
        return unanswered or self._reactions.never_heard(self._now)

    def _put_in_force(self, text: str | None) -> None:
        self._command = text
        self.game.set_command(text is not None)

    def _react(self, reaction: Reaction) -> None:
        """Hear the command, decide under it, and let both show once the reaction time is over."""
        if reaction.hearing and self._now > reaction.hearing.deadline:
            self.heard(reaction.hearing, Answer(failure="no answer in time"))
        if reaction.hearing:
            return
        self._ask_if_due()
        if self._question:
            return
        if not reaction.ready:
            reaction.ready = True
            self.measures.overruns += (
                self._timing.reaction_seconds > 0 and self._now > reaction.until
            )
        if self._now < reaction.until:
            return
        self._reactions.finish()
        if (answer := reaction.answer) and (answer.failure or answer.say):
            self._report(Replied(self._number, self._tick, answer.say or None))
        if reaction.order is not None:
            self._apply(reaction.order)

    def _play(self, due_ticks: float) -> None:
        first_tick, held = self._tick, False
        # After a stall the game loses time rather than play on with no decisions.
        self._owed_ticks = min(self._owed_ticks + due_ticks, 2 * self._timing.decision_ticks)
        while self._owed_ticks >= 1 and not held and self.game.ending is None:
            self._ask_if_due()
            if self._stalled:
                break
            self.game.advance(min(int(self._owed_ticks), self._ticks_to_next_stop()))
            before, self._tick = self._tick, self.game.tick
            self._owed_ticks -= self._tick - before
            held = bool(self.holds)
        if held:  # a step ended part-way through the time
            due_ticks -= self._owed_ticks
            self._owed_ticks = 0.0
        self.measures.nominal_ticks += due_ticks
        self.measures.played_ticks = self._tick + self._owed_ticks
        if self._command is None:
            self.measures.autopilot_ticks += self._tick - first_tick

    def _ticks_to_next_stop(self) -> int:
        stop = self._decision_at
        if self._step_end is not None:
            stop = min(stop, self._step_end)
        return min(stop - self._tick, self._timing.decision_ticks)

    def _next_wake(self, running: bool) -> float:
        wake_at = self._still_since + self._timing.abandon_seconds
        if running and self._stalled:
            wake_at = self._frame_at
        elif running:
            ticks = self._ticks_to_next_stop() - self._owed_ticks
            wake_at = min(self._frame_at, self._now + ticks / self._timing.ticks_per_second)
        if reaction := self._reactions.current:
            wake_at = min(wake_at, reaction.wake_at)
        if self._question:
            wake_at = min(wake_at, self._now - self._waited + self._patience)
        return wake_at

    def _ask_if_due(self) -> None:
        due = self._question is None and self._tick >= self._decision_at
        if due and self._executor is not None:
            self._decision_at = self._tick + self._timing.decision_ticks
            if self._waiting_since is None:
                self._waiting_since = self._now
            self._question = self._unasked = Question(
                self._executor,
                self.game.observe(),
                self._command,
                asked_at=self._now,
                deadline=self._now + self._patience,
            )

    def _miss(self) -> None:
        self.measures.missed += 1
        self.measures.late_decisions += 1
        self._missed_in_a_row += 1
        self._report(DecisionMissed(self._tick))
        self._apply(self._no_order)

    def _apply(self, order: np.void) -> None:
        self._question = self._unasked = self._waiting_since = None
        if reaction := self._reactions.current:
            reaction.order = order
            return
        self._decided = self._number
        self._give(order)

    def _give(self, order: np.void) -> bool:
        given = self.game.give(order) if self.game.ending is None else None
        if given:
            self._ordered_unseen = True
            self._report(OrderGiven(self._number, self._tick, given))
        return given is not None

    def _show(self, holds: frozenset[Hold]) -> None:
        self._ordered_unseen = False
        tick = self._tick
        if whole := self.ended or tick >= self._whole_at:
            self._whole_at = tick + self._timing.decision_ticks
        self._shown = Shown(tick, whole, holds, self._decided)
        # Frames keep to a grid, so that a late turn does not lower their rate.
        interval = self._timing.frame_seconds
        on_grid = 0 <= self._now - self._frame_at < interval / 2
        self._frame_at = (self._frame_at if on_grid else self._now) + interval
        self._report(self._shown)
