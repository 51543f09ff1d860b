"""Checking and saving what a participant sends at each step. Nothing is saved on a refusal."""

from collections.abc import Mapping, Sequence

from webapp.core.refusal import Refusal
from webapp.storage.models import Answer, Ranking, Rating
from webapp.storage.states import GameKind
from webapp.study.completion import failed_checks
from webapp.study.counterbalancing import label_at
from webapp.study.journey import Journey
from webapp.study.questions import Question
from webapp.study.schedule import Slot
from webapp.study.text import checked_text, matching_option

SCALE = ("1", "2", "3", "4", "5")
MAX_NOTE = 1000
MAX_ANSWER = 2000
MAX_GAMES = 200  # for one person; far more than fit in a day


def rate(journey: Journey, obedience: str, note: str, again: bool) -> None:
    game = journey.games[-1]
    if obedience not in SCALE:
        raise Refusal("Choose a rating from 1 to 5.")
    checked_text(note, "Your note", MAX_NOTE)
    if again and game.kind == GameKind.PRACTICE:
        practise_again(journey, game.label)
    journey.session.add(Rating(game_id=game.id, obedience=int(obedience), note=note))


def practise_again(journey: Journey, label: str) -> None:
    position = _positions(journey).get(label)
    if position is None:
        raise Refusal("Choose one of the executors on this page.")
    if len(journey.games) >= MAX_GAMES:
        raise Refusal(f"One person can play at most {MAX_GAMES} games. Please go on.")
    rounds = sum(slot[:2] == (GameKind.PRACTICE, position) for slot in journey.played)
    journey.offer(Slot(GameKind.PRACTICE, position, rounds + 1))


def rank(journey: Journey, labels: Sequence[str]) -> None:
    """`labels` runs from the most obedient executor to the least."""
    positions = _positions(journey)
    if sorted(labels) != sorted(positions):
        raise Refusal("A ranking must list every executor exactly once.")
    journey.session.add_all(
        Ranking(
            participant_id=journey.participant.id,
            executor=journey.order[positions[label] - 1],
            label=label,
            position=positions[label],
            rank=place,
        )
        for place, label in enumerate(labels, 1)
    )


def answer(journey: Journey, form: Mapping[str, str]) -> None:
    """`form` holds each answer under `answer.` and the question's id."""
    questions = journey.design.questions
    given = {
        question.id: _checked_answer(question, number, form.get(f"answer.{question.id}", ""))
        for number, question in enumerate(questions, 1)
    }
    journey.session.add_all(
        Answer(
            participant_id=journey.participant.id,
            question=question.id,
            value=given[question.id],
            wording=question.text,
            choices=_choices(question),
        )
        for question in questions
    )
    journey.participant.failed_check = failed_checks(journey.design, given) > 0


def _checked_answer(question: Question, number: int, value: str) -> str:
    if question.required and not value.strip():
        raise Refusal(f"Please answer question {number}.")
    checked_text(value, f"Your answer to question {number}", MAX_ANSWER)
    if not (value and question.answers):
        return value
    # A browser sends an option's line breaks as CRLF, however the design has them.
    if option := matching_option(value, question.answers):
        return option
    raise Refusal(f"Please choose one of the answers to question {number}.")


def _choices(question: Question) -> str:
    if question.kind == "scale":
        return f"{SCALE[0]}: {question.low}\n{SCALE[-1]}: {question.high}"
    return "\n".join(question.options)


def _positions(journey: Journey) -> dict[str, int]:
    return {label_at(position): position for position in range(1, len(journey.order) + 1)}
