"""The commands of each family: worded by the grammar, or read from a set of phrasings."""

from collections.abc import Sequence
from random import Random

from agent.language.meaning import Meaning, Place, Verb
from agent.language.random_clauses import random_clause
from agent.language.random_plans import random_meaning
from game_server.minirts.rules import UnitType

VERBS = {
    "train": (Verb.TRAIN,),
    "build": (Verb.BUILD,),
    "mine": (Verb.MINE,),
    "scout": (Verb.SCOUT,),
    "move": (Verb.MOVE,),
    "attack": (Verb.ATTACK,),
    "defend": (Verb.DEFEND,),
    "retreat": (Verb.RETREAT,),
    "stop": (Verb.STOP,),
    "negation": (Verb.NO_ATTACK, Verb.NO_MAKE, Verb.TRAIN_OTHER),
}
FAMILIES = (*VERBS, "two_part")
CHAT = "chat"  # asks for nothing, so it is reported apart


def draw_meaning(family: str, rng: Random, owned: Sequence[UnitType]) -> Meaning:
    while True:
        if family == "two_part":
            meaning = random_meaning(rng, owned)
        else:
            meaning = (random_clause(rng, owned, rng.choice(VERBS.get(family, (Verb.CHAT,)))),)
        vague = any(c.verb == Verb.MOVE and c.place > Place.CENTRE for c in meaning)
        if not vague and len(meaning) == 1 + (family == "two_part"):
            return meaning
