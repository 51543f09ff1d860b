"""How a command was read, part by part. It shows the same reading that the policy is given."""

from typing import NamedTuple

from agent.language.describe import describe
from agent.language.meaning import Verb
from agent.language.tokens import words
from agent.policy.command_encoder import CommandEncoder, Reading
from agent.policy.parts import to_meaning
from game_server.minirts.rules import MAX_PARTS

TOO_MANY_PARTS = f"Not understood: a command can have {MAX_PARTS} parts at most"


class PartReading(NamedTuple):
    line: str  # such as "Train peasants until there are 6"
    understood: bool
    words: str  # the player's own, for a part that was not understood; otherwise empty
    hands_over: bool = False


def read_back(encoder: CommandEncoder, text: str) -> list[PartReading]:
    """A reading for each part, and one for any beyond the last. A format-1 encoder gives none."""
    return in_words(encoder.read([text]), text) if encoder.reads_plans else []


def in_words(reading: Reading, text: str) -> list[PartReading]:
    """For a text that was read on its own."""
    clauses, members = reading
    meaning = to_meaning(clauses[0])
    parts = meaning[:MAX_PARTS]
    readings = []
    for slot, line in enumerate([*describe(parts), TOO_MANY_PARTS][: len(meaning)]):
        understood = slot < MAX_PARTS and meaning[slot].verb != Verb.UNKNOWN
        marked = members[:, slot].tolist() if len(meaning) > 1 else []
        quoted = "" if understood else _quote(text, marked)
        hands_over = understood and meaning[slot].verb == Verb.HAND_OVER
        readings.append(PartReading(line, understood, quoted, hands_over))
    return readings


def _quote(text: str, marked: list[bool]) -> str:
    """The text from its first marked word to its last; with none marked, all of it."""
    pieces = text.split()
    piece_of_word = [at for at, piece in enumerate(pieces) for _ in words(piece)]
    chosen = [at for at, mark in zip(piece_of_word, marked, strict=False) if mark]
    return " ".join(pieces[chosen[0] : chosen[-1] + 1] if chosen else pieces).rstrip(",;")
