"""Teaching a trained command encoder a researcher's own wordings, beside the grammar's.

The policy is given the same clauses whichever words they were read from, so it needs no training.
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from agent.language.describe import describe
from agent.language.meaning import Clause, Meaning, Verb
from agent.language.tokens import tokenise, words
from agent.policy.command_encoder import TEXTS_AT_ONCE, CommandEncoder
from agent.policy.parts import to_meaning
from agent.training import ranks
from agent.training.encoder import reading_loss, round_pieces
from agent.training.encoder_examples import UNMARKED, Example, draw_examples
from agent.training.muon import Muon
from agent.training.options import TrainingError
from agent.training.phrasings_file import OwnPhrasing
from agent.training.run import Run, descend, ramp
from game_server.minirts.rules import MAX_PARTS

DECLINE = "nothing"  # as a meaning: the text is to be read as not understood
GROUP = 24  # texts of about one length, which is quick for the LSTM; one group in a batch is own
GRAMMAR_GROUPS = 5
BATCHES_PER_STEP = 20
LEAST_STEPS = 3
PASSES = 20  # over a file too long for the least number of steps
LEARNING_RATE = 4e-4
GRAMMAR_CHECKED = 1000


class Score(NamedTuple):
    """The shares of texts that are read exactly as meant."""

    own: float
    grammar: float


def label(encoder: CommandEncoder, phrasings: Sequence[OwnPhrasing]) -> list[Example]:
    """Each text with the meaning that the encoder finds in its plain command."""
    meanings = _read(encoder, [phrasing.means for phrasing in phrasings])
    examples: dict[tuple[str, ...], tuple[Example, str]] = {}
    for (text, means, place), meaning in zip(phrasings, meanings, strict=True):
        if words(means) == [DECLINE]:
            meaning = (Clause(Verb.UNKNOWN),)
        elif len(meaning) > MAX_PARTS or {Verb.UNKNOWN, Verb.CHAT} & {c.verb for c in meaning}:
            raise TrainingError(f"{place}: the encoder does not understand {means!r} either")
        example = Example(text, [UNMARKED] * int(tokenise([text]).lengths[0]), meaning)
        earlier, its_place = examples.setdefault(tuple(words(text)), (example, place))
        if earlier.meaning != meaning:
            raise TrainingError(f"{place}: {text!r} has another meaning at {its_place}")
    return [example for example, _ in examples.values()]


def teach(encoder: CommandEncoder, own: Sequence[Example], folder: Path, seed: int) -> Run:
    optimiser = Muon(encoder, weight_decay=0)
    run = Run(folder, "wordings", seed, {"reader": encoder}, optimiser)
    own_per_step = GROUP * BATCHES_PER_STEP
    total = max(LEAST_STEPS, PASSES * len(own) // (own_per_step * ranks.size()))
    for step, rng in run.steps(total):
        lot = Random(int(rng.integers(2**63)))
        grammar = draw_examples(GRAMMAR_GROUPS * own_per_step, lot)
        grammar.sort(key=lambda example: len(example.members))
        starts = rng.permutation(range(0, len(grammar), GROUP)).reshape(BATCHES_PER_STEP, -1)
        exact = 0
        for index, groups in enumerate(starts, step * BATCHES_PER_STEP):
            batch = [example for start in groups for example in grammar[start : start + GROUP]]
            loss, right = reading_loss(encoder, batch + lot.choices(own, k=GROUP))
            descend(optimiser, loss, LEARNING_RATE * ramp(index, total * BATCHES_PER_STEP, 0.1))
            exact += right
        run.samples += (len(grammar) + own_per_step) * ranks.size()
        run.log(exact=exact / (len(grammar) + own_per_step))
    round_pieces(encoder)
    encoder.load_state_dict(encoder.state_dict())  # which forgets the readings that it has cached
    return run


def score(encoder: CommandEncoder, own: Sequence[Example]) -> Score:
    drawn = draw_examples(GRAMMAR_CHECKED, Random(0))
    grammar = [example for example in drawn if len(example.meaning) <= MAX_PARTS]
    return Score(*(sum(are_read(encoder, texts)) / len(texts) for texts in (own, grammar)))


def are_read(encoder: CommandEncoder, examples: Sequence[Example]) -> list[bool]:
    readings = _read(encoder, [example.text for example in examples])
    return [read == each.meaning for read, each in zip(readings, examples, strict=True)]


def account(encoder: CommandEncoder, own: Sequence[Example]) -> str:
    """What each text was taught to mean, as the game's read-back would say it."""
    return "".join(
        f"{'learned' if learned else 'MISSED '}  {each.text}  =>  "
        f"{'; '.join(describe(each.meaning))}\n"
        for each, learned in zip(own, are_read(encoder, own), strict=True)
    )


def _read(encoder: CommandEncoder, texts: Sequence[str]) -> list[Meaning]:
    batches = (texts[at : at + TEXTS_AT_ONCE] for at in range(0, len(texts), TEXTS_AT_ONCE))
    return [to_meaning(clauses) for batch in batches for clauses in encoder.read(batch).clauses]
