"""The families of commands, and the meanings of those that have one or two plain clauses."""

from collections.abc import Sequence
from random import Random

from agent.evaluation.obedience.plans.kinds import PLANS, SMALL_COUNT, UNKNOWN
from agent.evaluation.phrasings import read_phrasings
from agent.language.meaning import DIRECTING_VERBS, Clause, Meaning, Place, Verb, Who
from agent.language.random_clauses import random_clause
from agent.language.random_plans import is_coherent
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
TWO_PART, CHAT = "two_part", "chat"
POOLS = {
    "one_part": tuple(VERBS),
    TWO_PART: (TWO_PART,),
    "plans": tuple(PLANS),
    UNKNOWN: (UNKNOWN,),
}
FAMILIES = (*(family for pool in POOLS.values() for family in pool), CHAT)
PLAIN = (*VERBS, TWO_PART, CHAT)  # given in states as they come, and judged by `checks`
ASK_NOTHING = (UNKNOWN, CHAT)
MOST_BUILDINGS = 3


def families_of(wording: str) -> list[str]:
    """The written sets hold no chat, so the grammar words it whatever the wording."""
    if wording == "familiar":
        return list(FAMILIES)
    written = {phrasing.family for phrasing in read_phrasings(wording)}
    return [family for family in FAMILIES if family in (*written, CHAT)]


def draw_plain(family: str, rng: Random, owned: Sequence[UnitType]) -> Meaning:
    while True:
        if family == TWO_PART:
            meaning: Meaning = (random_clause(rng, owned), random_clause(rng, owned))
        else:
            meaning = (random_clause(rng, owned, rng.choice(VERBS.get(family, (Verb.CHAT,)))),)
        if all(map(_is_plain, meaning)) and is_coherent(meaning) and not _share_units(meaning):
            return meaning


def _is_plain(clause: Clause) -> bool:
    """Whether the one-part checks can judge it. Any other clause belongs to a family of plans."""
    farthest = Place.CENTRE if clause.verb == Verb.MOVE else Place.MINE
    return (
        clause.count <= (MOST_BUILDINGS if clause.verb == Verb.BUILD else SMALL_COUNT)
        and clause.who <= Who.IDLE
        and clause.place <= farthest
        and not (clause.total or clause.spared_count or clause.spared is not None)
        and not (clause.verb == Verb.NO_ATTACK and clause.who_type is not None)
    )


def _share_units(meaning: Meaning) -> bool:
    types = [clause.who_type for clause in meaning if clause.verb in DIRECTING_VERBS]
    return len(types) > 1 and (None in types or types[0] == types[1])
