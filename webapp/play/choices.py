"""What the front page offers."""

from dataclasses import dataclass
from typing import Any

from agent.policy.registry import is_plugin, load_plugin
from webapp.games.worlds import NO_OPPONENT, executor_names, executor_title
from webapp.storage.states import Pace, World


@dataclass(frozen=True)
class Choice:
    name: str
    about: str


_ABOUT = {
    "red": "Trained to win alone, and to obey when told.",
    "switch": "One network for commands, one for autopilot.",
    "joint": "Trained to win and to imitate at the same time.",
    "rl": "Trained to win, with no reward for obeying.",
    "irl": "Trained to win, and rewarded for looking obedient.",
    "bc": "Only imitates its demonstrations.",
    "cerlla": "Composes skills with and, or and not.",
    "dqn": "One network for whole sentences.",
}
OPPONENTS = {
    "idle": Choice("Sandbox", "Never attacks."),
    "simple:random": Choice("Simple", "Attacks with three soldiers."),
    "medium:random": Choice("Medium", "Attacks with up to seven."),
    "strong": Choice("Strong", "Scouts, then counters your army."),
}
PACES = {
    Pace.TYPING: Choice("Pause while I type", "The battle waits for you."),
    Pace.REALTIME: Choice("Real time", "The battle does not wait."),
    Pace.STEP: Choice("Step by step", "One second for each Enter."),
}
DEFAULTS = {
    World.MINIRTS: {"executor": "red", "opponent": "simple:random", "pace": Pace.TYPING},
    World.BABYAI: {"executor": "cerlla", "opponent": NO_OPPONENT, "pace": Pace.TYPING},
}
# Never fitted to the state of the game: apt hints would make a deaf executor look obedient.
EXAMPLES = {
    World.MINIRTS: (
        "send all peasants to mine",
        "build a barrack",
        "train 3 spearmen",
        "build a workshop",
        "build a dragon",
        "scout the map",
        "attack",
        "retreat",
    ),
    World.BABYAI: (
        "pick up a key",
        "pick up a blue object",
        "pick up a ball or a box",
        "pick up something red that is not a ball",
    ),
}


def free_fields(world: World) -> dict[str, dict[Any, Choice]]:
    """The choices for a free game, by the column that stores each."""
    executors = {name: _executor(name) for name in executor_names(world)}
    opponents = OPPONENTS if world == World.MINIRTS else {NO_OPPONENT: Choice("None", "")}
    return {"executor": executors, "opponent": opponents, "pace": PACES}


def _executor(name: str) -> Choice:
    if is_plugin(name):
        return Choice(name, load_plugin(name).summary)
    return Choice(executor_title(name), _ABOUT.get(name, "A checkpoint added on this server."))
