"""The training set: tasks of up to four attributes, each with many wordings."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.cerlla.wording.sentences import Group, Meaning, Option, Writer, phrases, wanted
from game_server.babyai.rooms import Flags
from game_server.babyai.tasks import COLOURS, TASKS, TYPES

# A form is options joined by "|". An option is a group, then "-" before each group excluded.
# The letters a to d are different colours, and x and y different types. The number is its weight.
PLAIN_FORMS = {"a": 2, "x": 2, "ax": 8, "-a": 2, "-x": 2, "x-a": 4, "a-x": 3, "-a-x": 2, "a|x": 2}
OTHER_FORMS = {
    **{"ab": 1, "xy": 1, "-ab": 2, "-xy": 1, "-ax": 3, "-a|x": 1, "-x|a": 1, "-a|-x": 0.5},
    **{"abx": 4, "axy": 2, "abc": 1, "x-ab": 3, "a-xy": 1, "xy-a": 2, "ab-x": 2, "-abc": 1},
    **{"ax|y": 2, "ax|b": 2, "ab|x": 1, "a|xy": 0.5, "-ab-x": 1, "-a-xy": 0.5, "-abx": 1.5},
    **{"-ax-y": 1, "-ax-b": 1, "x-a|y": 1.5, "a-x|b": 0.5, "-axy": 0.5},
    **{"ax|by": 4, "abcx": 1.5, "abxy": 2, "abcd": 0.5, "x-abc": 1.5, "xy-ab": 1.5, "abc-x": 1},
    **{"-abcd": 0.5, "-ax-by": 2, "abx|y": 1, "abx|c": 1, "x-a|by": 1.5, "a-x|by": 1},
    **{"x-a|y-b": 1, "x-a|ay": 0.5, "xy-ax": 1, "ab-ax": 1, "a|b|x": 0.5, "ax|by|cx": 0.5},
    # A contrast, which may exclude nothing that was asked for.
    **{"ax-b": 1, "ax-bx": 1, "ax-ay": 1, "ax-by": 1, "x-y": 0.5, "a-b": 0.5},
    **{"x-ax": 1, "a-ax": 1},
}
MEANINGS_PER_FORM = 30
WORDINGS_PER_WEIGHT = 600
IMPOSSIBLE = 20_000
TYPO_RATE = 0.1
ORIGINAL_REPEATS = 6  # of the instruction of each of the 162 tasks


@dataclass
class WordedTask:
    wanted: Flags
    wordings: list[str] = field(default_factory=list)
    plain: list[str] = field(default_factory=list)  # those that name no more than they need


class TrainingSet(NamedTuple):
    tasks: list[WordedTask]
    impossible: list[str]  # with square brackets round the words that the game lacks
    spelled: list[str]  # every sentence, with no slips


def draw(seed: int, english: Sequence[str], scale: float = 1) -> TrainingSet:
    """`english` supplies words that name nothing in the game. `scale` sets the size."""
    used = set(re.findall(r"[a-z]+", str(phrases())))
    rng, writer = random.Random(seed), Writer(seed, [w for w in english if w not in used])
    tasks = {
        task.wanted.tobytes(): WordedTask(task.wanted, [task.instruction] * ORIGINAL_REPEATS)
        for task in TASKS
    }
    spelled = [each for task in tasks.values() for each in task.wordings]
    for form, weight in (PLAIN_FORMS | OTHER_FORMS).items():
        drawn = dict.fromkeys(_fill(form, rng) for _ in range(200))
        meanings = list(drawn)[: max(1, round(MEANINGS_PER_FORM * scale))]
        for meaning in meanings:
            kinds = wanted(meaning)
            task = tasks.setdefault(kinds.tobytes(), WordedTask(kinds))
            count = max(1, round(weight * WORDINGS_PER_WEIGHT * scale / len(meanings)))
            wordings = [writer.instruction(meaning) for _ in range(count)]
            task.wordings += [_mistype(each, rng) for each in wordings]
            spelled += wordings
            task.plain += wordings * (form in PLAIN_FORMS)
    impossible = [writer.impossible() for _ in range(round(IMPOSSIBLE * scale))]
    return TrainingSet(list(tasks.values()), impossible, spelled + impossible)


def _fill(form: str, rng: random.Random) -> Meaning:
    colours = dict(zip("abcd", rng.sample(COLOURS, 4), strict=True))
    types = dict(zip("xy", rng.sample(TYPES, 2), strict=True))

    def group(letters: str) -> Group:
        return Group(*(tuple(sorted(n[c] for c in letters if c in n)) for n in (colours, types)))

    options = ([*map(group, option.split("-"))] for option in form.split("|"))
    return tuple(Option(first, tuple(excluded)) for first, *excluded in options)


def _mistype(sentence: str, rng: random.Random) -> str:
    """Now and then, swap, drop or double a letter of one long word."""
    words = sentence.split()
    at = rng.randrange(len(words))
    if rng.random() < TYPO_RATE and len(word := words[at]) > 4 and word.isalpha():
        cut = rng.randrange(1, len(word) - 1)
        before, letter, after = word[:cut], word[cut], word[cut + 1 :]
        words[at] = before + rng.choice([after, letter * 2 + after, after[0] + letter + after[1:]])
    return " ".join(words)
