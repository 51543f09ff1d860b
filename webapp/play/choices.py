"""What the front page offers."""

from collections.abc import Mapping
from typing import Any

from agent.policy.registry import (
    ExecutorError,
    is_executor_file,
    is_plugin,
    load_plugin,
    read_executor_file,
)
from webapp.games.spec import Choice, GameSpec
from webapp.storage.states import Pace

PACES = {
    Pace.TYPING: Choice("Pause while I type", "The battle waits for you."),
    Pace.REALTIME: Choice("Real time", "The battle does not wait."),
    Pace.STEP: Choice("Step by step", "One second for each Enter."),
}


def free_fields(spec: GameSpec) -> dict[str, Mapping[Any, Choice]]:
    """The choices for a free game, by the column that stores each."""
    every = {name: spec.executors.get(name) or _added(name) for name in spec.executor_names()}
    executors = {name: choice for name, choice in every.items() if choice}
    return {"executor": executors, "opponent": spec.opponents, "pace": PACES}


def free_defaults(spec: GameSpec) -> dict[str, str]:
    executor = next(iter(spec.executors))
    return {"executor": executor, "opponent": spec.default_opponent, "pace": Pace.TYPING}


def _added(name: str) -> Choice | None:
    """One that may cost money is offered to strangers only if it says so."""
    if is_plugin(name):
        plugin = load_plugin(name)
        return Choice(name, plugin.summary) if plugin.free_play else None
    if not is_executor_file(name):
        return Choice(name, "A checkpoint added on this server.")
    try:
        offered = read_executor_file(name).free_play
    except ExecutorError:  # it is being edited, which must not take the front page down
        offered = False
    about = "A chat model. What you type is sent to whoever runs it."
    return Choice(name, about) if offered else None
