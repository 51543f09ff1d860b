"""What the web application asks of MiniRTS."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from agent.language.meaning import Meaning
from agent.policy import registry
from agent.policy.registry import LoadedExecutor
from game_server.live.protocols import Executor, Frame
from game_server.minirts.rules import COUNTER, DECISION_TICKS, RULES_VERSION, UnitType
from webapp.core.texts import N_
from webapp.games.minirts.summary import summarise
from webapp.games.minirts.tutorial import LESSONS, SEED, TICK_LIMIT, Tutorial, taught_meaning
from webapp.games.minirts.waits import Waits
from webapp.games.spec import Choice, GameSpec, Match, Summary, TutorialPlan
from webapp.storage.models import Game
from webapp.storage.states import GameKind, Outcome, Pace, Reason


class MiniRTSSpec(GameSpec):
    name = "minirts"
    title = "MiniRTS"

    pitch = (
        "You type “build a barrack” or “attack with the dragons”. A neural network reads it and "
        "moves the units. Will it listen?"
    )
    executors: ClassVar[Mapping[str, Choice]] = {
        "red": Choice("RED", "Trained to win alone, and to obey when told."),
        "switch": Choice("Switch", "One network for commands, one for autopilot."),
        "joint": Choice("Joint", "Trained to win and to imitate at the same time."),
        "rl": Choice("RL", "Trained to win, with no reward for obeying."),
        "irl": Choice("IRL", "Trained to win, and rewarded for looking obedient."),
        "bc": Choice("BC", "Only imitates its demonstrations."),
    }
    opponents: ClassVar[Mapping[str, Choice]] = {
        "idle": Choice("Sandbox", "Never attacks."),
        "simple:random": Choice("Simple", "Attacks with three soldiers."),
        "medium:random": Choice("Medium", "Attacks with up to seven."),
        "strong": Choice("Strong", "Scouts, then counters your army."),
        "raid:random": Choice("Raid", "Starts with an army. Only you are briefed."),
    }
    default_opponent = "simple:random"
    examples = (
        "send all peasants to mine",
        "build a barrack",
        "train 3 spearmen",
        "build a workshop",
        "build a dragon",
        "scout the map",
        "attack",
        "retreat",
        "make archers, attack when we have 4",
    )

    introduction = N_(
        "You will play short games of strategy, but you will not move anything yourself. You type "
        "commands in plain English, such as *build three archers*, and a computer partner, called "
        "an executor, tries to carry them out. We want to learn which executors listen best."
    )
    study_defaults: ClassVar[Mapping[str, Any]] = {
        "executors": ["red", "switch", "joint", "rl"],
        # As many as fit under the command box without scrolling.
        "examples": (
            "send all peasants to mine",
            "build peasants",
            "build a barrack",
            "train 3 spearmen",
            "train swordmen",
            "train cavalry",
            "train 3 archers, then attack",
            "scout the map",
            "attack",
            "retreat",
        ),
    }
    blank_study: ClassVar[Mapping[str, Any]] = {"opponents": ["raid:random"]}
    questions = (
        {
            "id": "strategy_experience",
            "text": N_("How often do you play real-time strategy games?"),
            "kind": "choice",
            "options": (N_("Never"), N_("Now and then"), N_("Every week")),
        },
    )
    minutes: ClassVar[Mapping[Pace, float]] = {Pace.REALTIME: 2.25, Pace.TYPING: 3, Pace.STEP: 5}

    tutorial = TutorialPlan(SEED, "idle", LESSONS)
    has_demonstrations = has_autopilot = has_fog = runs_offline = True
    briefing_about = "what the enemy fields, when it sets out and what beats it"

    side_panel = "games/minirts.html"
    pictures = ("peasant", "spearman", "cavalry", "archer", "dragon")

    def executor_names(self) -> tuple[str, ...]:
        return registry.executor_names()

    def load_executor(self, executor: str | Path) -> LoadedExecutor:
        return registry.load_executor(executor)

    def new_match(self, row: Game) -> Match:
        from agent.demonstrations.human import HumanGame
        from agent.demonstrations.practice import PracticePartner
        from agent.language.vocabulary import recognises
        from game_server.minirts.game import MiniRTS
        from game_server.minirts.orders import new_orders

        match = partial(
            Match,
            no_order=new_orders(1)[0],
            decision_ticks=DECISION_TICKS,
            hurry_ticks=DECISION_TICKS // 2,
            rules_version=RULES_VERSION,
        )
        if row.kind == GameKind.TUTORIAL:
            meaning_of = partial(taught_meaning, read=self._shipped_plan)
            partner = PracticePartner(meaning_of)
            guided = Tutorial(MiniRTS(row.seed, row.opponent, TICK_LIMIT))
            tutorial = match(guided, recognises=partner.knows, partner=partner)
            return _explained(tutorial, meaning_of, detailed=True, also=guided.follow)
        game = (HumanGame if row.kind == GameKind.DEMONSTRATION else MiniRTS)(
            row.seed, row.opponent
        )
        return match(game, recognises=recognises, frame_json=game.frame_json)

    def match_for(
        self, row: Game, executor: LoadedExecutor, peers: Iterable[LoadedExecutor]
    ) -> tuple[Match, Executor]:
        from webapp.games.minirts.reading import reader_among

        # A study that has not opened has no checkpoints of its own yet.
        readers = [executor] if row.kind == GameKind.FREE else list(peers) or [self._shipped]
        match, read = self.new_match(row), reader_among(readers)
        if read is None:
            return _explained(match, self._shipped_plan, bool(row.read_back)), executor
        match = replace(match, read=read)
        return _explained(match, lambda text: read(text).plan, bool(row.read_back)), executor

    def _shipped_plan(self, text: str) -> Meaning:
        from webapp.games.minirts.reading import reader_among

        read = reader_among([self._shipped])
        return read(text).plan if read else ()

    @cached_property
    def _shipped(self) -> LoadedExecutor:
        return self.load_executor("red")

    def warm_up(self, load: Callable[[str], LoadedExecutor]) -> None:
        """A first call is slow, and would cost the first player a decision."""
        from agent.demonstrations.practice import PracticePartner
        from game_server.minirts.game import MiniRTS, warm_up

        warm_up()
        seen, words = MiniRTS(0, opponent="idle").observe(), [LESSONS[0].command]
        PracticePartner(self._shipped_plan).decide(seen, words)
        for name in self.executor_names():
            executor = load(name)
            # These may call a service that is down. A plug-in has had its trial already.
            if not (registry.is_plugin(name) or registry.is_executor_file(name)):
                executor.decide(seen, words)

    def warm_up_pages(self) -> None:
        from webapp.games.minirts.briefing import briefing_text

        briefing_text(0, "raid:random")

    def briefs(self, opponent: str) -> bool:
        from game_server.minirts.players import parse_player
        from game_server.minirts.state import Script

        return parse_player(opponent).script == Script.RAID

    def briefing(self, row: Game) -> str | None:
        # Under other rules, the seed of an old replay may give another raid.
        if not self.briefs(row.opponent) or row.rules_version not in (None, RULES_VERSION):
            return None
        from webapp.games.minirts.briefing import briefing_text

        return briefing_text(row.seed, row.opponent)

    def browser_config(self) -> dict[str, Any]:
        from game_server.minirts.frames import rules_summary

        return {"rules": rules_summary(), "counters": _counters()}

    def summary(self, row: Game, outcome: Outcome, reason: Reason, whole: Frame | None) -> Summary:
        return summarise(row.kind, outcome, reason, whole)


def _explained(
    match: Match,
    plan_of: Callable[[str], Meaning],
    detailed: bool,
    also: Callable[[Meaning], None] = lambda plan: None,
) -> Match:
    """The match, with its waits. `also` is told each command's plan too."""
    waits = Waits(match.game, detailed)

    def note_command(text: str | None) -> None:
        plan = () if text is None else plan_of(text)
        waits.follow(plan)
        also(plan)

    return replace(match, note_command=note_command, waits=waits.explain)


def _counters() -> list[tuple[str, str]]:
    """Each soldier type, and in words what it is best against."""
    chart = {winner: loser.name.lower() for loser, winner in COUNTER.items()}
    chart |= {UnitType.DRAGON: N_("melee"), UnitType.CATAPULT: N_("buildings")}
    return [(winner.name.lower(), beaten) for winner, beaten in sorted(chart.items())]
