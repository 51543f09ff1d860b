"""The paper's scripted commanders."""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random

import numpy as np

from agent.commanders.base import Rule
from agent.language.grammar import plain
from agent.language.meaning import Clause, Verb, Who
from agent.language.vocabulary import command_words
from game_server.minirts.observation import Side
from game_server.minirts.rules import COUNTER, DECISION_TICKS, MADE_BY, SOLDIERS, UnitType
from game_server.minirts.state import Record

MINE = plain((Clause(Verb.MINE, who=Who.ALL, who_type=UnitType.PEASANT),))
MELEE = (UnitType.SPEARMAN, UnitType.SWORDMAN, UnitType.CAVALRY)
ARMY = 5  # the Oracle falls silent once it has this many
WORST = {
    UnitType.SPEARMAN: UnitType.CAVALRY,
    UnitType.SWORDMAN: UnitType.SPEARMAN,
    UnitType.CAVALRY: UnitType.SWORDMAN,
    UnitType.DRAGON: UnitType.CAVALRY,
    UnitType.ARCHER: UnitType.DRAGON,
}
NOISES = ("drop", "replace", "insert", "shuffle")
Insight = Callable[[Record, int], UnitType]  # the enemy's soldier type, in the game of this number


def enemy_of(game: int) -> UnitType:
    return SOLDIERS[game % len(SOLDIERS)]


def in_turn(seen: Record, game: int) -> UnitType:
    return enemy_of(game)


def as_seen(seen: Record, game: int) -> UnitType:
    """For an enemy that picks its type as it plays. With no clue, Strong trains dragons."""
    return next((each for each in SOLDIERS if seen["seen_types"][each]), UnitType.DRAGON)


@cache
def train_command(unit_type: UnitType) -> str:
    return plain((Clause(Verb.TRAIN, unit_type),))


@cache
def factory_command(soldier: UnitType) -> str:
    return plain((Clause(Verb.BUILD, UnitType(MADE_BY[soldier]), 1),))


def oracle(seen: Record, game: int, insight: Insight = in_turn) -> str | None:
    """Knows the enemy's type, and has its counter built."""
    enemy = insight(seen, game)
    if seen["tick"] <= 100:
        return MINE
    if enemy == UnitType.CATAPULT:
        return None
    return _build_up(seen, COUNTER.get(enemy) or MELEE[game // len(SOLDIERS) % len(MELEE)], ARMY)


def adversary(seen: Record, game: int, insight: Insight = in_turn) -> str | None:
    """Knows the enemy's type, and has what loses to it built."""
    enemy = insight(seen, game)
    if enemy == UnitType.CATAPULT:
        return train_command(UnitType.PEASANT)
    if seen["tick"] <= 100:
        return MINE
    return _build_up(seen, WORST[enemy], np.inf if enemy == UnitType.ARCHER else ARMY)


def _build_up(seen: Record, chosen: UnitType, army: float) -> str | None:
    """Work in progress counts."""
    units = seen["units"][: seen["unit_count"]]
    making = units["making"]
    own = np.concatenate([units["type"][units["side"] == Side.OWN.value], making[making >= 0]])
    owned = own.tolist()
    if owned.count(UnitType.PEASANT) < 6 and len(owned) < 7:
        return train_command(UnitType.PEASANT)
    if MADE_BY[chosen] not in owned:
        return factory_command(chosen)
    return train_command(chosen) if owned.count(chosen) < army else None


def build_order(soldier: UnitType) -> Rule:
    """The paper's Table 2: mine, then the factory until step 9, then the soldier."""

    def rule(seen: Record, game: int) -> str:
        step = seen["tick"] // DECISION_TICKS
        return (
            MINE if step == 0 else factory_command(soldier) if step < 10 else train_command(soldier)
        )

    return rule


def noisy_oracle(noise: str, seed: int) -> Rule:
    """The paper's Table 3. Within a game a command is garbled one way, so it stays one command."""
    vocabulary = sorted(command_words())

    @cache
    def garbled(text: str, game: int) -> str:
        return garble(text, noise, vocabulary, Random(f"{seed + game} {text}"))

    return lambda seen, game: (text := oracle(seen, game)) and garbled(text, game)


def garble(text: str, noise: str, vocabulary: Sequence[str], rng: Random) -> str:
    parts = text.split()
    half = rng.sample(range(len(parts)), (len(parts) + rng.randrange(2)) // 2)
    if noise == "drop":
        parts = [part for at, part in enumerate(parts) if at not in half] or parts
    elif noise == "replace":
        parts = [rng.choice(vocabulary) if at in half else part for at, part in enumerate(parts)]
    elif noise == "insert":
        for stray in rng.choices(vocabulary, k=len(parts)):
            parts.insert(rng.randint(0, len(parts)), stray)
    else:
        # The Oracle's commands are so short that a fair shuffle would often leave them as they are.
        while len(set(parts)) > 1 and parts == text.split():
            rng.shuffle(parts)
    return " ".join(parts)
