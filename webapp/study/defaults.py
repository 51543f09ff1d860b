"""The wording that a new study starts with."""

from typing import Any

from webapp.games.spec import GameSpec

# Added to the consent text, whatever it is, for whoever comes from Prolific.
PROLIFIC_NOTICE = (
    "**Your Prolific id.** We keep your Prolific id, and the ids of this study and your "
    "submission, with your records, so that you can be paid and take part only once. They are left "
    "out of the data that we export for publication. If you erase your records, only a one-way "
    "hash of your id stays, linked to nothing."
)

_TERMS = (
    "**What we keep.** The commands you type, what happens in your games, and your votes, ratings, "
    "ranking and answers. We do not keep your name or your IP address. Please type nothing that "
    "could identify you, since these records may be published.\n\n"
    "**Your choice.** Taking part is voluntary. You can stop at any time and erase your records, "
    "during the study or afterwards with a code that you get at the end."
)

_QUESTIONS = (
    {
        "id": "enjoyment",
        "text": "How much did you enjoy commanding in words?",
        "kind": "scale",
    },
    {
        "id": "comments",
        "text": "Was anything confusing, or is there anything else we should know?",
        "kind": "text",
        "required": False,
    },
)


def for_game(spec: GameSpec) -> dict[str, Any]:
    """The fields of a design whose defaults depend on its game."""
    return {
        "consent": f"{spec.introduction}\n\n{_TERMS}",
        "executors": list(spec.executors),
        "tutorial": spec.tutorial is not None,
        "examples": spec.examples,
        "questions": (*spec.questions, *_QUESTIONS),
        **spec.study_defaults,
    }
