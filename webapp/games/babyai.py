"""BabyAI in the web application."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from agent.policy.registry import ExecutorError, LoadedExecutor, checkpoint_path
from game_server.live.protocols import Executor, Frame
from webapp.core.texts import N_
from webapp.games.spec import COMMON_CAUSES, Choice, GameSpec, Match, Summary
from webapp.storage.models import Game
from webapp.storage.states import GameKind, Outcome, Pace, Reason

if TYPE_CHECKING:
    from agent.cerlla.reading.screen import Screen


class BabyAISpec(GameSpec):
    name = "babyai"
    title = "BabyAI"

    pitch = (
        "Type “pick up something red that is not a ball”, and watch a robot work out what you mean."
    )
    executors: ClassVar[Mapping[str, Choice]] = {
        "cerlla": Choice("CERLLA", "Composes skills with and, or and not."),
        "dqn": Choice("DQN", "One network for whole sentences."),
    }
    examples = (
        "pick up a key",
        "anything but a ball",
        "a green or purple box",
        "pick up something red that is not a ball",
    )
    endless_title = "A BabyAI room"

    introduction = N_(
        "You will see a small room with a robot and five objects, one of them marked. You describe "
        "it in plain English, such as *pick up a ball that is not red*, and a computer partner, "
        "called an executor, steers the robot. We want to learn which executors listen best."
    )
    study_defaults: ClassVar[Mapping[str, Any]] = {
        "practice_games": 3,
        "scored_games": 5,
        "examples": ("pick up a key", "pick up a blue object", "pick up a box that is not red"),
    }
    minutes: ClassVar[Mapping[Pace, float]] = dict.fromkeys(Pace, 0.5)

    side_panel = "games/babyai.html"
    stylesheets = ("play/room",)
    pictures = ("babyai/robot",)

    def load_executor(self, executor: str | Path) -> LoadedExecutor:
        from agent.cerlla.checkpoints import load_babyai
        from agent.policy.weight_file import CheckpointError

        try:
            return load_babyai(checkpoint_path(executor))
        except CheckpointError as error:
            raise ExecutorError(str(error)) from error

    def new_match(self, row: Game) -> Match:
        return self._match(row, None)

    def match_for(
        self, row: Game, executor: LoadedExecutor, peers: Iterable[LoadedExecutor]
    ) -> tuple[Match, Executor]:
        from agent.cerlla.executors import screen_of, screened

        if row.kind == GameKind.FREE:
            return self._match(row, screen_of([executor])), executor
        # A study that has not opened has no checkpoints of its own yet.
        screen = screen_of(list(peers) or [self._shipped])
        return self._match(row, screen), screened(executor, screen) if screen else executor

    @cached_property
    def _shipped(self) -> LoadedExecutor:
        return self.load_executor("cerlla")

    def _match(self, row: Game, screen: "Screen | None") -> Match:
        """A study whose checkpoints have no screen keeps the rules that they were made for."""
        from agent.cerlla.executors import recognises
        from game_server.babyai.game import DECISION_TICKS, RULES_VERSION, PickUp, new_decisions

        free = row.kind == GameKind.FREE
        game = PickUp(row.seed, targeted=not free, ends_loops=free or screen is not None)
        return Match(
            game,
            no_order=new_decisions(1)[0],
            decision_ticks=DECISION_TICKS,
            hurry_ticks=DECISION_TICKS,
            rules_version=RULES_VERSION,
            recognises=partial(recognises, screen=screen),
            needs_command=game.needs_command,
        )

    def summary(self, row: Game, outcome: Outcome, reason: Reason, whole: Frame | None) -> Summary:
        if row.kind == GameKind.FREE:
            return Summary("Room closed", "Play again for new objects.")
        if whole and reason == Reason.PICKUP:
            objects = ["{colour} {type}".format(**each) for each in whole["objects"]]
            picked, wanted = objects[whole["picked"]], objects[whole["target"]]
            if outcome == Outcome.WIN:
                return Summary(
                    N_("Success"), N_("The robot picked up the {picked}.", picked=picked)
                )
            return Summary(
                N_("Wrong object"),
                N_(
                    "The robot picked up the {picked}, not the {wanted}.",
                    picked=picked,
                    wanted=wanted,
                ),
            )
        if reason == Reason.LOOP:
            return Summary(
                N_("Not picked up"), N_("The robot was getting nowhere, so the game ended.")
            )
        return Summary(
            N_("Not picked up"), COMMON_CAUSES.get(reason, N_("The robot ran out of steps."))
        )
