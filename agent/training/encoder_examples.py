"""Labelled texts for the command encoder: the grammar's, with words that the grammar lacks."""

from functools import cache, lru_cache
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from agent.language.grammar import phrase_in_parts
from agent.language.meaning import Clause, Meaning, Verb
from agent.language.noise import Piece
from agent.language.random_plans import is_held_out, random_meaning, random_plan
from agent.language.tokens import MAX_WORDS, word_key, words
from agent.language.vocabulary import known_words, plan_words
from agent.policy.command_encoder import SLOTS
from agent.policy.part_fields import to_labels
from agent.policy.parts import to_clauses
from agent.training.word_vectors import shipped_table, shipped_words
from game_server.minirts.rules import MAX_PARTS

PLAN_SHARE = 0.6
OVERLONG_SHARE = 0.012
WORDINGS_PER_MEANING = 2
SYNONYM_RATE = 0.03  # of words that have near-synonyms
ADVERB_RATE = 0.04  # of texts
STRAY_RATE = 0.04
SYNONYM_LIKENESS = 0.58  # cosine of word vectors: at least this for a near-synonym
STRANGER_LIKENESS = 0.52  # and below this, to every word of a plan, for a stranger
NO_LABEL = -100  # which torch's losses pass over

_BEYOND = to_labels(to_clauses([(Clause(Verb.UNKNOWN),)]))[0, 0]
_END = np.where(np.arange(len(_BEYOND)) == 0, 0, NO_LABEL)  # no verb, and nothing else to learn


class Example(NamedTuple):
    text: str
    members: list[int]  # for each word, a bit mask of its slots
    labels: NDArray[np.int64]  # (parts and one more slot, FIELDS)


class Lexicon(NamedTuple):
    """The words of the pretrained table that the grammar lacks."""

    synonyms: dict[str, list[str]]  # by the word of a plan that they are most like
    strangers: list[str]
    adverbs: list[str]


def draw_examples(count: int, rng: Random) -> list[Example]:
    examples: list[Example] = []
    while len(examples) < count:
        overlong = rng.random() < OVERLONG_SHARE
        meaning = _overlong(rng) if overlong else random_meaning(rng, plans=PLAN_SHARE)
        for _ in range(WORDINGS_PER_MEANING):
            pieces = phrase_in_parts(meaning, rng, True, lexicon().strangers)
            examples.append(labelled(meaning, _varied(pieces, rng)))
    return examples[:count]


def _overlong(rng: Random) -> Meaning:
    while True:
        meaning = random_plan(rng, parts=rng.choice((SLOTS, SLOTS, SLOTS + 1, SLOTS + 2)))
        if not is_held_out(meaning):
            return meaning


def labelled(meaning: Meaning, pieces: list[Piece]) -> Example:
    members = [_in_slots(mask) for piece, mask in pieces for _ in words(piece)]
    text = " ".join([piece for piece, _ in pieces])
    return Example(text, members[:MAX_WORDS] or [1], _labels(meaning))


@lru_cache(maxsize=1 << 10)
def _labels(meaning: Meaning) -> NDArray[np.int64]:
    parts = to_labels(to_clauses([meaning[:MAX_PARTS]]))[0, : len(meaning)]
    return np.vstack([parts, _BEYOND if len(meaning) > MAX_PARTS else _END])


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
        elif like > SYNONYM_LIKENESS and known[nearest] in plan_words():
            result.synonyms.setdefault(known[nearest], []).append(word)
    return result
