"""The scripted commander. It has a plan, but is slow, forgetful and given to whims."""

from random import Random
from typing import NamedTuple

import numpy as np

from agent.language.meaning import Clause, Meaning, Verb, Who
from agent.language.random_clauses import EVERY_TYPE, random_clause
from agent.language.random_plans import random_meaning
from game_server.minirts.observation import Side
from game_server.minirts.rules import COUNTER, IS_SOLDIER, MADE_BY, SOLDIERS, TYPE_COUNT, UnitType
from game_server.minirts.state import Record

WHIM_SHARE = 0.4
_ANSWERS = COUNTER | dict.fromkeys((UnitType.ARCHER, UnitType.CATAPULT), UnitType.CAVALRY)
_CLUES = {
    UnitType.BARRACK: UnitType.SPEARMAN,
    UnitType.BLACKSMITH: UnitType.SWORDMAN,
    UnitType.STABLE: UnitType.CAVALRY,
}


class Instruction(NamedTuple):
    meaning: Meaning
    decisions: int  # until the commander speaks again
    planned: bool  # false for a whim, and for play that does not try to win


def owned_types(seen: Record) -> list[UnitType]:
    units = seen["units"][: seen["unit_count"]]
    present = set(units["type"][units["side"] == Side.OWN].tolist())
    return [unit_type for unit_type in EVERY_TYPE if unit_type in present]


class ScriptedCommander:
    def __init__(self, rng: Random, lavish: bool = False, plans: bool = True) -> None:
        """A lavish one raises a large, mixed army. Without `plans`, every command is one clause."""
        self.rng, self.lavish, self.plans = rng, lavish, plans
        self.soldier = rng.choices(SOLDIERS, (4, 4, 4, 3, 3, 1))[0]
        self.peasants = rng.randint(4, 9) + 5 * lavish
        self.army = rng.randint(3, 7) * (3 if lavish else 1)
        self.scouts = rng.random() < 0.4
        self.adapts = rng.random() < 0.7

    def speak(self, seen: Record) -> Instruction:
        rng = self.rng
        if rng.random() < (WHIM_SHARE / 3 if self.lavish else WHIM_SHARE):
            owned = owned_types(seen)
            whim = random_meaning(rng, owned, 0.2) if self.plans else (random_clause(rng, owned),)
            return Instruction(whim, rng.randint(1, 11), planned=False)
        if self.lavish and rng.random() < 0.3:
            self.soldier = rng.choice(SOLDIERS)
        clause, decisions = self._plan(seen)
        return Instruction((clause,), rng.randint(decisions // 2 + 1, decisions), not self.lavish)

    def _plan(self, seen: Record) -> tuple[Clause, int]:
        rng = self.rng
        units = seen["units"][: seen["unit_count"]]
        mine = units[units["side"] == Side.OWN]
        own = np.bincount(mine["type"], minlength=TYPE_COUNT)
        coming = np.bincount(mine["making"] + 1, minlength=TYPE_COUNT + 1)[1:]
        soldiers = own[IS_SOLDIER].sum()
        enemies = IS_SOLDIER[units["type"][units["side"] == Side.ENEMY]].sum()
        if self.adapts:
            for clue in np.flatnonzero(seen["seen_types"])[::-1].tolist():
                self.soldier = _ANSWERS.get(_CLUES.get(clue, clue), self.soldier)

        if seen["tick"] == 0 and rng.random() < 0.6:
            return Clause(Verb.MINE, who=Who.ALL, who_type=UnitType.PEASANT), 3
        if soldiers >= self.army and rng.random() < 0.8:
            what = rng.choice((None, None, None, UnitType.PEASANT, UnitType.TOWN_HALL))
            return Clause(Verb.ATTACK, what), 14
        if enemies and soldiers and rng.random() < 0.3:
            return Clause(rng.choice((Verb.DEFEND, Verb.DEFEND, Verb.ATTACK, Verb.RETREAT))), 6
        missing = self.peasants - own[UnitType.PEASANT] - coming[UnitType.PEASANT]
        if missing > 0 and not enemies and rng.random() < 0.8:
            count = int(min(missing, 6))
            return Clause(Verb.TRAIN, UnitType.PEASANT, rng.choice((0, count))), 2 * count
        if self.scouts and rng.random() < 0.6:
            self.scouts = False
            return Clause(Verb.SCOUT), 14
        factory = UnitType(MADE_BY[self.soldier])
        if own[factory] + coming[factory] == 0 and rng.random() < 0.6:
            return Clause(Verb.BUILD, factory, 1), 5
        if rng.random() < 0.04:
            return Clause(Verb.BUILD, UnitType.GUARD_TOWER, 1), 5
        return Clause(Verb.TRAIN, self.soldier, rng.choice((0, 0, 0, 2, 3, 4))), 12
