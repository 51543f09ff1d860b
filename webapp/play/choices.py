"""What the front page offers."""

from collections.abc import Mapping
from typing import Any

from agent.policy.registry import is_plugin, load_plugin
from webapp.games.spec import Choice, GameSpec
from webapp.storage.states import Pace

PACES = {
    Pace.TYPING: Choice("Pause while I type", "The battle waits for you."),
    Pace.REALTIME: Choice("Real time", "The battle does not wait."),
    Pace.STEP: Choice("Step by step", "One second for each Enter."),
}


def free_fields(spec: GameSpec) -> dict[str, Mapping[Any, Choice]]:
    """The choices for a free game, by the column that stores each."""
    executors = {name: spec.executors.get(name) or _added(name) for name in spec.executor_names()}
    return {"executor": executors, "opponent": spec.opponents, "pace": PACES}


def free_defaults(spec: GameSpec) -> dict[str, str]:
    executor = next(iter(spec.executors))
    return {"executor": executor, "opponent": spec.default_opponent, "pace": Pace.TYPING}


def _added(name: str) -> Choice:
    about = load_plugin(name).summary if is_plugin(name) else "A checkpoint added on this server."
    return Choice(name, about)
