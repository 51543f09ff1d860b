"""What a participant sees at each step. No executor's name is given to a template."""

import math
import random
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from sqlalchemy import func, select

from webapp.storage.columns import now
from webapp.storage.models import Command, Game, Rating, Vote
from webapp.storage.states import GameKind, GameStatus, Outcome, Reason, Step
from webapp.study.completion import earned
from webapp.study.counterbalancing import label_at
from webapp.study.defaults import PROLIFIC_NOTICE
from webapp.study.design import Design
from webapp.study.enrolment import AlreadyBegun, NotAdmitted, ProlificPreview
from webapp.study.journey import GAME_STEPS, Journey, slot_of
from webapp.study.schedule import Slot, expected_minutes, place, slots
from webapp.study.versions import fingerprint

# After this, whoever opens a finisher's last page may be the next person at the computer.
SHOW_ERASURE_CODE_FOR = timedelta(hours=1)

_markdown = MarkdownIt("js-default")  # this preset shows HTML as text and refuses script links


@dataclass(frozen=True)
class Page:
    template: str
    context: dict[str, Any]


@dataclass(frozen=True)
class Reminder:
    """A finished game, as its player may recall it."""

    label: str
    outcome: Outcome | None
    reason: Reason | None
    commands: int
    followed: int
    not_followed: int
    obedience: int | None
    note: str | None


def consent_text(design: Design, from_prolific: bool = False) -> str:
    """As participants read it, in Markdown."""
    if from_prolific or design.recruitment == "prolific":
        return f"{design.consent}\n\n{PROLIFIC_NOTICE}"
    return design.consent


def consent_page(design: Design, from_prolific: bool) -> Page:
    context = {
        "consent": Markup(_markdown.render(consent_text(design, from_prolific))),
        "minutes": math.ceil(expected_minutes(design)),
        "terms": fingerprint(design),
    }
    return Page("study/consent.html", context)


def refusal_page(refusal: NotAdmitted) -> Page:
    context = {
        "cause": str(refusal),
        "already_begun": isinstance(refusal, AlreadyBegun),
        "prolific_preview": isinstance(refusal, ProlificPreview),
    }
    return Page("study/shut.html", context)


def step_page(journey: Journey) -> Page:
    step = journey.participant.step
    shared = {
        "design": journey.design,
        "client_id": journey.client_id,
        "participant_id": journey.participant.id,
        "stage": _stage(journey),
        "minutes_left": math.ceil(journey.minutes_left),
        "progress": 1 - journey.minutes_left / expected_minutes(journey.design),
    }
    if step in GAME_STEPS:
        game = journey.games[-1]
        own = {"game": game, "examples": journey.design.examples, "briefing": _briefing(journey)}
        return Page("study/game.html", shared | own)
    build = {Step.RATING: _rating, Step.RANKING: _ranking, Step.FINISHED: _finished}.get(step)
    return Page(f"study/{step}.html", shared | (build(journey) if build else {}))


def _rating(journey: Journey) -> dict[str, Any]:
    return {
        "played": _reminders(journey)[-1],
        "can_repeat": journey.games[-1].kind == GameKind.PRACTICE,
        "upcoming": _describe(journey.design, journey.upcoming()),
    }


def _ranking(journey: Journey) -> dict[str, Any]:
    labels = [label_at(position) for position in range(1, len(journey.order) + 1)]
    # Listing them as met would hand the first executor every ranking that is sent unchanged.
    random.Random(journey.participant.id).shuffle(labels)
    reminders = _reminders(journey)
    return {"executors": {label: [r for r in reminders if r.label == label] for label in labels}}


def _finished(journey: Journey) -> dict[str, Any]:
    participant = journey.participant
    just_now = participant.finished_at and now() - participant.finished_at < SHOW_ERASURE_CODE_FOR
    return earned(journey.session, journey.study, participant).shown(journey.study) | {
        "erasure_code": participant.erasure_code if just_now else None,
        "games": _reminders(journey),
    }


def _reminders(journey: Journey) -> list[Reminder]:
    rows = journey.session.execute(
        select(
            Game.label,
            Game.outcome,
            Game.reason,
            func.count(Command.text),
            func.count().filter(Vote.followed),
            func.count().filter(~Vote.followed),
            Rating.obedience,
            Rating.note,
        )
        .select_from(Game)
        .outerjoin(Rating)
        .outerjoin(Command)
        .outerjoin(Vote)
        .where(
            Game.participant_id == journey.participant.id,
            Game.status == GameStatus.FINISHED,
            Game.position.is_not(None),
        )
        .group_by(Game.id, Rating.game_id)
        .order_by(Game.number)
    )
    return [Reminder(*row) for row in rows]


def _stage(journey: Journey) -> str:
    step = journey.participant.step
    on_a_game = step in GAME_STEPS or step == Step.RATING
    return _describe(journey.design, slot_of(journey.games[-1]) if on_a_game else step)


def _describe(design: Design, stage: Slot | Step) -> str:
    if isinstance(stage, Step):
        return {Step.RANKING: "Your ranking", Step.QUESTIONS: "A few questions"}.get(
            stage, "The end"
        )
    if stage.kind == GameKind.DEMONSTRATION:
        return f"You as the executor, game {stage.round} of {design.demonstration_games}"
    if stage.position is None:
        return "Tutorial"
    if stage.kind == GameKind.PRACTICE:
        return f"Practice with {label_at(stage.position)}"
    return f"Scored game {place(design, stage) + 1} of {len(slots(design, stage.kind))}"


def _briefing(journey: Journey) -> str:
    game = journey.games[-1]
    aims = {
        GameKind.PRACTICE: f"Find out how well {game.label} listens. Winning does not matter yet.",
        GameKind.SCORED: f"This game counts: try to win it with {game.label}.",
        GameKind.DEMONSTRATION: "Now swap places: carry out each command, then press Done.",
    }
    was_cut = len(journey.games) > 1 and journey.games[-2].status == GameStatus.INTERRUPTED
    apology = "Our server cut your last game short, so it does not count. " if was_cut else ""
    return apology + aims.get(game.kind, "")
