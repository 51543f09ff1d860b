"""Words a meaning as a player might type it. docs/language.md says how wording is read."""

import random
import re
from collections.abc import Sequence

from agent.language.composition import Style, compose
from agent.language.corrections import SLIP_MARK
from agent.language.meaning import Meaning
from agent.language.noise import Piece, add_noise
from agent.language.templates import wording
from agent.language.vocabulary import plan_words

MAX_CHARACTERS = 200  # as many as a player may type
SHORT_SHARES = (1 / 3, 0.42, 0.52, 0.6, 0.68)  # of parts, by the number of parts in the plan
FREE_DRAFTS, MAX_DRAFTS = 4, 60

_STRANGER = "§"  # in the wording, a word that names nothing in the game
_ATTACHED = frozenset((",", ".", ";", ":", "!", "?", "...", "!!"))
_PARTICIPLES = {
    **{"build": "built", "make": "made", "get": "got", "send": "sent", "go": "gone", "do": "done"},
    **{"take": "taken", "have": "had", "find": "found", "bring": "brought", "fall": "fallen"},
    **{verb: verb for verb in ("put", "set", "hit", "run", "come", "spread", "split", "let")},
}
_DOUBLING = re.compile(r"(^[^aeiou]*[aeiou]|begi|commi)([bdgmnpt])$")


def phrase(meaning: Meaning, rng: random.Random, noise: bool = True) -> str:
    """A fresh wording of `meaning`; with `noise`, sometimes mistyped."""
    return _joined(phrase_in_parts(meaning, rng, noise))


def plain(meaning: Meaning) -> str:
    """The one plainest wording of `meaning`."""
    return _joined(_pieces(compose(meaning, lambda: 0.0, Style(brief=1))))


def phrase_in_parts(
    meaning: Meaning, rng: random.Random, noise: bool = True, strangers: Sequence[str] = ()
) -> list[Piece]:
    """The words of a fresh wording, each with a bit mask of the parts that it words.

    Punctuation is attached to the word before it. Filler has mask 0, and a joiner such as "then"
    belongs to the part that it starts. `strangers` are real words to use as unknown things.
    """
    pieces = _pieces(_within_limit(meaning, rng, _style(meaning), strangers))
    if pieces[-1][0][-1].isalnum() and (draw := rng.random()) < 0.2:
        ending = "." if draw < 0.12 else "!" if draw < 0.185 else "!!" if draw < 0.195 else "..."
        pieces = _if_it_fits([*pieces[:-1], (pieces[-1][0] + ending, pieces[-1][1])], pieces)
    return _if_it_fits(add_noise(pieces, rng), pieces) if noise else pieces


def phrase_by_purpose(meaning: Meaning, rng: random.Random) -> str:
    """Without noise. Each part that `slots.has_purpose` names its purpose in place of its type."""
    style = _style(meaning)._replace(corrected=0, by_purpose=1)
    return _joined(_pieces(_within_limit(meaning, rng, style)))


def phrase_corrected(meaning: Meaning, rng: random.Random) -> str:
    """Without noise. One part is first said wrongly and then corrected."""
    style = _style(meaning)._replace(corrected=1 / len(meaning))
    for _ in range(MAX_DRAFTS):
        marked = _within_limit(meaning, rng, style)
        if marked.count(SLIP_MARK) == 1:
            return _joined(_pieces(marked))
    raise ValueError(f"no slip fits any part of {meaning}")


def _style(meaning: Meaning) -> Style:
    return Style(SHORT_SHARES[min(len(meaning), len(SHORT_SHARES)) - 1])


def _within_limit(
    meaning: Meaning, rng: random.Random, style: Style, strangers: Sequence[str] = ()
) -> str:
    """Marked text. Each draft that is too long is followed by a terser one."""
    drafts = []
    for draft in range(MAX_DRAFTS):
        # Low draws make plain choices.
        draw = rng.random if draft < FREE_DRAFTS else lambda: rng.random() ** 2 * 0.8
        marked = compose(meaning, draw, style)
        while _STRANGER in marked:
            marked = marked.replace(_STRANGER, _stranger(strangers, rng), 1)
        if len(marked) < MAX_CHARACTERS - 10 or _length(_pieces(marked)) <= MAX_CHARACTERS:
            return marked
        drafts.append(marked)
        style = style._replace(brief=min(style.brief + 0.2, 1))
    return min(drafts, key=len)


def _stranger(strangers: Sequence[str], rng: random.Random) -> str:
    word = rng.choice(strangers) if strangers else ""
    if word.isalpha() and word not in plan_words() and f"{word}s" not in plan_words():
        return word
    return wording().expand("noise", "everyday", rng.random)


def _pieces(marked: str) -> list[Piece]:
    """Reads the marks that `composition` describes."""
    pieces: list[Piece] = []
    mask, ending, last = 0, "", ""
    for word in marked.split():
        if word[0] == "#":
            if word in ("#ing", "#ed", "#s"):
                ending = word[1:]
            elif word != SLIP_MARK:
                mask = int(word[1:])
        elif word in _ATTACHED and pieces:
            last = last.rstrip(",") + word
            pieces[-1] = last, pieces[-1][1]
        else:
            if ending:
                word, ending = _inflected(word, ending), ""
            if last == "a" and word[0] in "aeio":
                pieces[-1] = "an", pieces[-1][1]
            pieces.append((word, mask))
            last = word
    return pieces


def _inflected(verb: str, ending: str) -> str:
    if verb.endswith("ing") and verb != "bring":
        return verb
    if ending == "s":
        return verb + ("es" if verb.endswith(("s", "sh", "ch", "o")) else "s")
    if ending == "ed" and verb in _PARTICIPLES:
        return _PARTICIPLES[verb]
    if verb.endswith("e") and not verb.endswith(("ee", "be")):
        return verb[:-1] + ending
    return _DOUBLING.sub(r"\1\2\2", verb) + ending


def _if_it_fits(pieces: list[Piece], otherwise: list[Piece]) -> list[Piece]:
    return pieces if _length(pieces) <= MAX_CHARACTERS else otherwise


def _joined(pieces: list[Piece]) -> str:
    return " ".join([word for word, _ in pieces])


def _length(pieces: list[Piece]) -> int:
    return len(_joined(pieces))
