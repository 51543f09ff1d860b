"""The wording that a new study starts with."""

from collections.abc import Iterator, Mapping
from typing import Any

from webapp.core.texts import ENGLISH, N_, catalogue
from webapp.games.spec import GameSpec

_TERMS = (
    N_(
        "**What we keep.** The commands you type, what happens in your games, and your votes, "
        "ratings, ranking and answers. We do not keep your name or your IP address. Please type "
        "nothing that could identify you, since these records may be published."
    ),
    N_(
        "**Your choice.** Taking part is voluntary. You can stop at any time and erase your "
        "records, during the study or afterwards with a code that you get at the end."
    ),
)

_QUESTIONS = (
    {
        "id": "enjoyment",
        "text": N_("How much did you enjoy commanding in words?"),
        "kind": "scale",
    },
    {
        "id": "comments",
        "text": N_("Was anything confusing, or is there anything else we should know?"),
        "kind": "text",
        "required": False,
    },
)


def for_game(spec: GameSpec) -> dict[str, Any]:
    """The fields of a design whose defaults depend on its game, in English."""
    return {
        "consent": "\n\n".join((spec.introduction, *_TERMS)),
        "executors": list(spec.executors),
        "tutorial": spec.tutorial is not None,
        "examples": spec.examples,
        "questions": (*spec.questions, *_QUESTIONS),
        **spec.study_defaults,
    }


def usual_texts(spec: GameSpec) -> Iterator[str]:
    """Those of the consent text and the exit questions."""
    yield from (spec.introduction, *_TERMS)
    for question in for_game(spec)["questions"]:
        yield from (question["text"], *question.get("options", ()))


def translate(
    fields: Mapping[str, Any], spec: GameSpec, into: str, out_of: str = ENGLISH
) -> dict[str, Any]:
    """The usual consent paragraphs and exit questions, where they are still there.

    What a researcher wrote is left alone.
    """
    old, new = catalogue(out_of), catalogue(into)
    words = {old.get(text, text): new.get(text, text) for text in usual_texts(spec)}

    def asked(question: Mapping[str, Any]) -> Mapping[str, Any]:
        if question["text"] not in words or question.get("expected"):
            return question
        options = [words.get(option, option) for option in question.get("options", ())]
        return {**question, "text": words[question["text"]], "options": options}

    return {
        "consent": "\n\n".join(words.get(each, each) for each in fields["consent"].split("\n\n")),
        "questions": [asked(question) for question in fields["questions"]],
    }
