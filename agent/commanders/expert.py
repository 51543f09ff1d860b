"""A scripted good player: it scouts, trains the counter, and attacks when it is ahead."""

from dataclasses import replace
from random import Random

from agent.commanders.speakers import View
from agent.language.meaning import Clause, Condition, Meaning, Verb, When
from game_server.minirts.rules import COUNTER, MADE_BY, SOLDIERS, UnitType
from game_server.minirts.state import Record

PEASANT, ARCHER = UnitType.PEASANT, UnitType.ARCHER
MELEE = (UnitType.SPEARMAN, UnitType.SWORDMAN, UnitType.CAVALRY)
# What each factory suggests. Of a workshop's three soldiers, dragons do most harm unanswered.
CLUES = {UnitType(MADE_BY[soldier]): soldier for soldier in (*MELEE, UnitType.DRAGON)}
TYPING = 3  # seconds between commands, at least
REPEAT = 30  # and at most
SCOUTING = 28  # seconds, after which it arms without a clue
REINFORCEMENTS, LARGEST_ARMY = 3, 11  # it waits for more after each attack that fails
BEFORE_A_RAID = 6  # peasants; the rest of the gold goes on soldiers
SPARE_GOLD = 450  # pays for a second factory


class Expert:
    def __init__(self, rng: Random, raiders: UnitType | None = None) -> None:
        """`raiders` is the type that a briefing warns of."""
        self.rng = rng
        self.peasants, self.army = rng.randint(7, 9), rng.randint(6, 8)
        self.melee = rng.choice(MELEE)
        self.plans_ahead = rng.random() < 0.5  # says when to attack, and not only "attack"
        self._enemy, self._awaits_raid = raiders, raiders is not None
        self._attacking = self._was_raided = False
        self._said: Meaning = ()
        self._said_at = -REPEAT

    def speak(self, second: int, seen: Record) -> Meaning | None:
        if second < self._said_at + TYPING:
            return None
        meaning = self._plan(second, View(seen))
        # A command whose other parts are done need not be said again without them.
        stands = set(meaning) <= set(self._said) and meaning[-1] == self._said[-1]
        if stands and second < self._said_at + REPEAT:
            return None
        self._said, self._said_at = meaning, second
        return meaning

    def _plan(self, second: int, view: View) -> Meaning:
        self._look(view)
        hire = Clause(Verb.TRAIN, PEASANT, self.peasants, total=True)
        if self._enemy is None and second < SCOUTING:
            return hire, Clause(Verb.SCOUT)
        soldier = self._counter(view)
        factory = UnitType(MADE_BY[soldier])
        making = [Clause(Verb.TRAIN, soldier)]
        self._awaits_raid &= not (self._was_raided and not view.raiders)
        if self._awaits_raid:
            self._was_raided = view.raiders > 0
            return replace(hire, count=BEFORE_A_RAID), *making, Clause(Verb.DEFEND)
        if view.has(factory) == 1 and view.gold >= SPARE_GOLD:
            making.insert(0, Clause(Verb.BUILD, factory, 2, total=True))
        if view.has(PEASANT) < self.peasants - 1 and not view.raiders:
            making.insert(0, hire)
        if self._attacks(view):
            return *making, Clause(Verb.ATTACK)
        if view.raiders or view.abroad or not self.plans_ahead:
            return *making, Clause(Verb.DEFEND)
        return *making, Clause(Verb.ATTACK, start=Condition(When.HAVE, soldier, self.army))

    def _look(self, view: View) -> None:
        """Soldiers in sight tell more than those seen earlier, and those more than a factory."""
        if view.enemy_soldiers:
            self._enemy = max(SOLDIERS, key=lambda soldier: view.enemy[soldier])
        elif self._enemy is None:
            seen = (CLUES.get(clue, clue) for clue in (*SOLDIERS, *CLUES) if view.ever_seen[clue])
            self._enemy = next(seen, None)

    def _counter(self, view: View) -> UnitType:
        if self._enemy is not None and self._enemy in COUNTER:
            return COUNTER[self._enemy]
        if self._enemy == UnitType.CATAPULT and view.has(UnitType.WORKSHOP):
            return ARCHER
        return next((each for each in MELEE if view.has(MADE_BY[each])), self.melee)

    def _attacks(self, view: View) -> bool:
        """With a full army, or on the heels of a beaten raid. Not when outnumbered."""
        beaten_raid = self._was_raided and not view.raiders and view.soldiers >= self.army - 2
        self._was_raided = view.raiders > 0
        if view.soldiers < max(view.enemy_soldiers, 3) or (view.raiders and not self._attacking):
            self.army = min(self.army + REINFORCEMENTS * self._attacking, LARGEST_ARMY)
            self._attacking = False
        elif view.soldiers >= self.army or beaten_raid:
            self._attacking = True
        return self._attacking
