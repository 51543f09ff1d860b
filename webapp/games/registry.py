"""Every game, by the name that study files and the database use."""

from webapp.games.babyai import BabyAISpec
from webapp.games.minirts.spec import MiniRTSSpec
from webapp.games.spec import GameSpec

DEFAULT_GAME: GameSpec = MiniRTSSpec()  # of the front page and of a new study
GAME_SPECS: dict[str, GameSpec] = {spec.name: spec for spec in (DEFAULT_GAME, BabyAISpec())}


def game_spec(name: str) -> GameSpec:
    return GAME_SPECS[name]


def executor_title(name: str) -> str:
    """How a shipped executor is written. Any other keeps its name."""
    shipped = (spec.executors[name] for spec in GAME_SPECS.values() if name in spec.executors)
    return next((choice.name for choice in shipped), name)
