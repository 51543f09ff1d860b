"""How each executor does alone, with no command, on the scenarios of the scored games.

Beside the win rate it shows whether people's commands helped or hindered.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import fsum
from pathlib import Path

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from agent.policy.registry import (
    ExecutorError,
    frozen_executor_file,
    is_executor_file,
    is_plugin,
    load_executor,
    load_plugin,
)
from game_server.live.protocols import Stateful
from game_server.minirts.rules import DECISION_TICKS, RULES_VERSION
from webapp.analysis.cohort import SCORED, Cohort
from webapp.analysis.findings import Withheld
from webapp.core.settings import Settings
from webapp.storage.models import Game, Participant, Study
from webapp.study.analysis_plan import executor_sets
from webapp.study.checkpoints import checkpoint_file
from webapp.study.design import design_of
from webapp.study.schedule import Scenario


@dataclass(frozen=True)
class NoCommand:
    win_rate: float  # each scenario weighs as much as its games do in the win rate
    scenarios: int
    scenarios_won: int


Baselines = dict[str, NoCommand | Withheld]  # by executor


def read_baselines(
    session: Session, cohort: Cohort, settings: Settings
) -> dict[tuple[str, ...], Baselines]:
    """For each set of executors that a participant can meet."""
    study = session.get_one(Study, cohort.study_id)
    keys = (Game.executor, Game.seed, Game.opponent, Game.rules_version, Game.checkpoint_sha256)
    query = select(*keys, Game.participant_id, Participant.executors).join(Participant)
    games = session.execute(query.where(cohort.counted, SCORED)).all()
    # As in the win rate: only people who played every executor count, and each counts once.
    sizes = Counter((game.participant_id, game.executor) for game in games)
    games = [g for g in games if all(sizes[g.participant_id, e] for e in g.executors.split())]

    def baseline(executor: str, among: set[str]) -> NoCommand | Withheld:
        own = [g for g in games if g.executor == executor and set(g.executors.split()) == among]
        spec = design_of(study).game
        if not spec.has_autopilot:
            return Withheld(f"In {spec.title} nothing moves without a command.")
        if not spec.runs_offline:
            return Withheld(f"{spec.title} can only be played live.")
        if not own:
            return Withheld("Nobody has finished a scored game with every executor yet.")
        if {game.rules_version for game in own} != {RULES_VERSION}:
            return Withheld("The games were played under other rules than this release's.")
        hashes = {game.checkpoint_sha256 for game in own}
        if len(hashes) > 1 or None in hashes:
            return Withheld("The games do not all name the same checkpoint.")
        path = checkpoint_file(settings, study, executor)
        sha256 = present_hash(path)
        if sha256 not in hashes:
            return Withheld("The checkpoint that played the games is no longer here.")
        if is_plugin(path) and isinstance(load_plugin(str(path)), Stateful):
            return Withheld(
                "A plug-in that keeps state may call a service, and a report never does."
            )
        weights: defaultdict[Scenario, float] = defaultdict(float)
        for game in own:
            weights[Scenario(game.seed, game.opponent)] += 1 / sizes[game.participant_id, executor]
        won = _scenarios_won(settings.data / "no-command", path, sha256, list(weights))
        win_rate = fsum(weights[each] for each in won) / fsum(weights.values())
        return NoCommand(win_rate, len(weights), len(won))

    return {
        executors: {executor: baseline(executor, set(executors)) for executor in executors}
        for executors in executor_sets(design_of(study))
    }


def present_hash(path: Path) -> str:
    if is_plugin(path):
        with suppress(ExecutorError):
            return load_plugin(str(path)).sha256
    if is_executor_file(path):  # alone, its carrier plays, and the endpoint is never called
        with suppress(ExecutorError):
            return hashlib.sha256(frozen_executor_file(path)).hexdigest()
        return "missing"
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "missing"


def _scenarios_won(
    folder: Path, checkpoint: Path, sha256: str, scenarios: Sequence[Scenario]
) -> list[Scenario]:
    """Each outcome is kept as an empty file, which two processes can safely both create."""

    def record(scenario: Scenario, outcome: str) -> Path:
        opponent = scenario.opponent.replace(":", "-")
        return folder / f"{sha256}.{RULES_VERSION}.{scenario.seed}.{opponent}.{outcome}"

    unplayed = [
        scenario
        for scenario in scenarios
        if not any(record(scenario, outcome).exists() for outcome in ("win", "loss", "draw"))
    ]
    if unplayed:
        folder.mkdir(parents=True, exist_ok=True)
        for scenario, outcome in zip(unplayed, play_alone(checkpoint, unplayed), strict=True):
            record(scenario, outcome).touch()
    return [scenario for scenario in scenarios if record(scenario, "win").exists()]


def play_alone(checkpoint: Path, scenarios: Sequence[Scenario]) -> list[str]:
    """The outcome of each scenario, played to its end on autopilot."""
    # Imported here, so that a report whose outcomes are on file never loads the engine.
    from game_server.minirts.game import MiniRTS

    executor = load_executor(str(checkpoint))
    games = [MiniRTS(seed, opponent=opponent) for seed, opponent in scenarios]
    while running := [game for game in games if game.ending is None]:
        observations = np.concatenate([game.observe() for game in running])
        orders = executor.decide(observations, [None] * len(running))
        for game, order in zip(running, orders, strict=True):
            game.give(order)
            game.advance(DECISION_TICKS)
    return [game.ending.outcome for game in games if game.ending]
