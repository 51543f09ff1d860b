"""A scripted beginner: it keeps to a habit, looks up only now and then, and makes mistakes."""

from dataclasses import replace
from random import Random

from agent.commanders.speakers import View
from agent.language.meaning import Clause, Condition, Meaning, Verb, When, Who
from agent.language.random_plans import random_meaning
from game_server.minirts.rules import COUNTER, MADE_BY, SOLDIERS, UnitType
from game_server.minirts.state import Record

PEASANT = UnitType.PEASANT
THEN = Condition(When.AFTER)
PAUSE = (8, 22)  # seconds between commands
WHIM = 0.1  # of commands: anything at all, for a short while
NOTICES_A_RAID = 0.7
LEARNS_THE_COUNTER = 0.25  # each time that it speaks with enemy soldiers in sight


class Novice:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        # None is "soldiers", of whatever type the executor likes.
        self.soldier = rng.choices((None, *SOLDIERS), (6, 3, 3, 3, 3, 3, 0.5))[0]
        self.peasants, self.army = rng.randint(5, 8), rng.randint(4, 8)
        self.plans = rng.uniform(0.3, 0.9)  # how often it says several things at once
        self._speaks_at = 0

    def speak(self, second: int, seen: Record) -> Meaning | None:
        if second < self._speaks_at:
            return None
        view, rng = View(seen), self.rng
        if second and rng.random() < WHIM:
            self._speaks_at = second + rng.randint(3, PAUSE[0])
            return self._whim(view)
        meaning = self._habit(view)
        brief = len(meaning) == 1 and (meaning[0].what == PEASANT or meaning[0].verb == Verb.BUILD)
        self._speaks_at = second + rng.randint(*PAUSE) // (2 if brief else 1)
        return meaning

    def _whim(self, view: View) -> Meaning:
        owned = [unit_type for unit_type in UnitType if view.own[unit_type]]
        while True:
            meaning = random_meaning(self.rng, owned)
            if all(clause.verb != Verb.HAND_OVER for clause in meaning):
                return meaning

    def _habit(self, view: View) -> Meaning:
        rng = self.rng
        for enemy, counter in COUNTER.items():
            if view.enemy[enemy] and rng.random() < LEARNS_THE_COUNTER:
                self.soldier = counter
        at_length = rng.random() < self.plans
        arm = Clause(Verb.TRAIN, self.soldier)
        if view.raiders and view.soldiers and rng.random() < NOTICES_A_RAID:
            answer = Clause(rng.choice((Verb.DEFEND, Verb.DEFEND, Verb.ATTACK)))
            return (answer, arm) if at_length else (answer,)
        if view.soldiers >= self.army or (view.abroad > 1 and rng.random() < 0.7):
            attack = Clause(Verb.ATTACK, rng.choice((None, None, None, UnitType.TOWN_HALL)))
            if rng.random() < 0.05:
                return (replace(attack, who=Who.ALL),)
            return (attack, arm) if at_length else (attack,)
        missing = self.peasants - view.has(PEASANT)
        if missing > 0 and rng.random() < 0.8:
            total = rng.random() < 0.5
            hire = Clause(Verb.TRAIN, PEASANT, self.peasants if total else missing, total=total)
            return (hire, *self._arming(view)) if at_length else (hire,)
        return self._arming(view) if at_length else self._arming(view)[:1]

    def _arming(self, view: View) -> Meaning:
        draw, arm = self.rng.random(), Clause(Verb.TRAIN, self.soldier)
        if self.soldier is not None and not view.has(MADE_BY[self.soldier]) and draw < 0.5:
            return Clause(Verb.BUILD, UnitType(MADE_BY[self.soldier]), 1), replace(arm, start=THEN)
        if draw < 0.1:
            return Clause(Verb.BUILD, UnitType.GUARD_TOWER, 1), arm
        if draw < 0.2:
            return arm, Clause(Verb.SCOUT)
        if draw < 0.6:
            return arm, Clause(Verb.ATTACK, start=Condition(When.HAVE, self.soldier, self.army))
        return (replace(arm, count=self.rng.randint(3, 6)),) if draw < 0.75 else (arm,)
