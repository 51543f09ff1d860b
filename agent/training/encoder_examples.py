"""Labelled texts for the command encoder: the grammar's, with words that the grammar lacks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from random import Random
from typing import NamedTuple

import torch

from agent.language.grammar import phrase_in_parts
from agent.language.lines import fill, written_lines
from agent.language.meaning import Clause, Condition, Meaning, Verb, Who
from agent.language.noise import Piece, add_noise
from agent.language.random_clauses import EVERY_TYPE, GROUP_VERBS, random_action, random_clause
from agent.language.random_plans import (
    THEN,
    division,
    is_coherent,
    is_held_out,
    make_and_use,
    random_meaning,
    random_plan,
    route,
    targets_in_turn,
)
from agent.language.tokens import MAX_WORDS, word_key, words
from agent.language.vocabulary import known_words, plan_words
from agent.policy.command_encoder import SLOTS
from agent.training.word_vectors import shipped_table, shipped_words
from game_server.minirts.rules import MAX_PARTS

UNMARKED = -1  # in place of a word's bit mask, where nobody has said which parts it words
WORDINGS_PER_MEANING = 3
WRITTEN_SHARE = 0.3  # of texts; the rest are the grammar's
SYNONYM_RATE = 0.03  # of words that have near-synonyms
ADVERB_RATE = 0.04  # of texts
STRAY_RATE = 0.03
SYNONYM_LIKENESS = 0.58  # cosine of word vectors: at least this for a near-synonym
STRANGER_LIKENESS = 0.52  # and below this, to every word of a plan, for a stranger


class Example(NamedTuple):
    text: str
    members: list[int]  # for each word, a bit mask of its slots
    meaning: Meaning


class Lexicon(NamedTuple):
    """The words of the pretrained table that the grammar lacks."""

    synonyms: dict[str, list[str]]  # by the word of a plan that they are most like
    strangers: list[str]
    adverbs: list[str]


def draw_examples(count: int, rng: Random) -> list[Example]:
    examples: list[Example] = []
    while len(examples) < count:
        if rng.random() < WRITTEN_SHARE:
            examples += _from_written_lines(rng)
            continue
        meaning = rng.choices(list(_SOURCES), list(_SOURCES.values()))[0](rng)
        if is_held_out(meaning):
            continue
        for _ in range(WORDINGS_PER_MEANING):
            pieces = phrase_in_parts(meaning, rng, True, lexicon().strangers)
            examples.append(labelled(meaning, _varied(pieces, rng)))
    return examples[:count]


def _from_written_lines(rng: Random) -> Iterator[Example]:
    for line in rng.sample(written_lines(), WORDINGS_PER_MEANING):
        meaning, text = fill(line, rng)
        if not is_held_out(meaning):
            pieces = _varied(add_noise([(word, 0) for word in text.split()], rng), rng)
            example = labelled(meaning, pieces)
            yield example._replace(members=[UNMARKED] * len(example.members))


def _overlong(rng: Random) -> Meaning:
    return random_plan(rng, parts=rng.choice((SLOTS, SLOTS, SLOTS + 1, SLOTS + 2)))


def _build_order(rng: Random) -> Meaning:
    """A list that is mostly of things to make, all at once or all in turn."""
    start = rng.choice((THEN, Condition()))
    plan: Meaning = ()
    for _ in range(rng.choice((2, 2, 3, 3, 4, 5, SLOTS))):
        verb = rng.choices((Verb.TRAIN, Verb.BUILD, Verb.UNKNOWN, None), (8, 6, 1.5, 4))[0]
        clause = Clause(verb) if verb == Verb.UNKNOWN else random_clause(rng, EVERY_TYPE, verb)
        if plan and verb != Verb.UNKNOWN:
            clause = replace(clause, start=start)
        if is_coherent((*plan, clause)):
            plan = (*plan, clause)
    return plan


def _carried_over(rng: Random) -> Meaning:
    """Later parts take their verb or their units from earlier ones, which is slow to learn."""
    piece = rng.choice((targets_in_turn, route, route, division, make_and_use))
    plan = piece(rng, EVERY_TYPE)
    if piece is make_and_use and rng.random() < 0.6:
        last = random_action(rng, EVERY_TYPE, rng.choice(GROUP_VERBS))
        plan = (*plan, replace(last, who=Who.THEM, start=THEN))
    return plan if is_coherent(plan) else plan[:1]


def _no_order(rng: Random) -> Meaning:
    """These have few meanings and many wordings, so the encoder needs more than a policy does."""
    verbs = (Verb.UNKNOWN, Verb.CHAT, Verb.HAND_OVER, Verb.CANCEL)
    return (Clause(rng.choices(verbs, (8, 2, 1.5, 1))[0]),)


_SOURCES: dict[Callable[[Random], Meaning], float] = {
    partial(random_meaning, plans=0.52): 68,
    _build_order: 11,
    _carried_over: 10,
    _no_order: 10,
    _overlong: 0.7,
}


def labelled(meaning: Meaning, pieces: list[Piece]) -> Example:
    members = [_in_slots(mask) for piece, mask in pieces for _ in _words(piece)]
    return Example(" ".join([piece for piece, _ in pieces]), members[:MAX_WORDS] or [1], meaning)


_words = lru_cache(maxsize=1 << 14)(words)


def _in_slots(mask: int) -> int:
    beyond = 1 << MAX_PARTS
    return mask if mask < beyond else mask % beyond | beyond


def _varied(pieces: list[Piece], rng: Random) -> list[Piece]:
    """Teaches that an unfamiliar word is read by its likeness to others, or passed over."""
    synonyms, strangers, adverbs = lexicon()
    for at, (piece, mask) in enumerate(pieces):
        if rng.random() < SYNONYM_RATE and (word := piece.rstrip(",.!?;:")) in synonyms:
            pieces[at] = rng.choice(synonyms[word]) + piece[len(word) :], mask
    if rng.random() < ADVERB_RATE:
        at = rng.randrange(len(pieces) + 1)
        pieces.insert(at, (rng.choice(adverbs), pieces[min(at, len(pieces) - 1)][1]))
    if rng.random() < STRAY_RATE and len(pieces) > 2:
        # Only within a part: at its edge, a stranger could be one more thing asked for.
        at = rng.randrange(1, len(pieces))
        if pieces[at - 1][1] == pieces[at][1] and pieces[at - 1][0].isalnum():
            pieces.insert(at, (rng.choice(strangers), pieces[at][1]))
    return pieces


@cache
def lexicon() -> Lexicon:
    table, listed = shipped_table(), [word for word in shipped_words() if word.isalpha()]
    known = [word for word in listed if word in known_words()]
    others = [word for word in listed if word not in known_words() and len(word) > 2]
    known_vectors, other_vectors = (
        torch.nn.functional.normalize(table(torch.tensor([word_key(word) for word in group])))
        for group in (known, others)
    )
    likeness = other_vectors @ known_vectors.T
    in_plans = torch.tensor([word in plan_words() for word in known])
    to_plans = likeness.masked_fill(~in_plans, 0).amax(1).tolist()
    result = Lexicon({}, [], [])
    for word, nearest, like in zip(others, likeness.argmax(1).tolist(), to_plans, strict=True):
        if word.endswith("ly"):
            result.adverbs.append(word)
        elif like < STRANGER_LIKENESS:
            result.strangers.append(word)
        elif like > SYNONYM_LIKENESS and len(known[nearest]) > 2 and known[nearest] in plan_words():
            result.synonyms.setdefault(known[nearest], []).append(word)
    return result
