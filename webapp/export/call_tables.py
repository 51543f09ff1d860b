"""What an export says about slow executors: their calls, and how long the game waited."""

from sqlalchemy import ColumnElement, and_, exists, func, select
from sqlalchemy.orm import Session

from webapp.analysis.cohort import Query
from webapp.export.game_tables import IN_GAME, command_id, games_in_order
from webapp.export.markdown import plain
from webapp.export.schema import Column, Table
from webapp.storage.models import Call, Command, Game, Participant, Reply


def _calls(query: Query) -> Query:
    return games_in_order(query).join(Call).order_by(Call.command_number)


_SHOWN = exists().where(
    Reply.game_id == Call.game_id,
    Reply.command_number == Call.command_number,
    Reply.text.is_not(None),
)
_UNCOUNTED = "the server did not say"

CALLS = Table(
    "calls",
    "One row for each command that a chat model or a stateful plug-in was given.",
    key=("command_id",),
    rows=_calls,
    columns=(
        command_id(Call.command_number),
        *IN_GAME,
        Column("prompt", "string", "The messages sent, as JSON.", Call.prompt, empty="none sent"),
        Column("answer", "string", "The model's whole text.", Call.answer, empty="none came"),
        Column(
            "passed_on",
            "string",
            "The command that was read from the answer.",
            Call.command,
            empty="none, so the last went on",
        ),
        Column("reply", "string", "The reply that was read from it.", Call.say, empty="none"),
        Column("reply_shown", "boolean", "Whether the participant was shown it.", _SHOWN),
        Column("unreadable", "boolean", "The answer was not the JSON asked for.", Call.unreadable),
        Column("failure", "string", "Why no answer came.", Call.failure, empty="one came"),
        Column("seconds", "number", "How long the call took, with its retries.", Call.seconds),
        Column("prompt_tokens", "integer", "Tokens sent.", Call.prompt_tokens, empty=_UNCOUNTED),
        Column("answer_tokens", "integer", "Tokens got.", Call.answer_tokens, empty=_UNCOUNTED),
        Column("called_at", "datetime", "When the call began.", Call.created_at),
    ),
)


def has_calls(session: Session, chosen: ColumnElement[bool]) -> bool:
    calls = select(Call.game_id).join(Game).join(Participant).where(chosen)
    return session.scalar(calls.limit(1)) is not None


def waiting_sentences(session: Session, counted: ColumnElement[bool]) -> list[str]:
    """For the methods. A study in which nothing waited or failed gets none."""
    own = and_(counted, Game.position.is_not(None), Game.started_at.is_not(None))
    given = select(func.count(Command.text)).where(Command.game_id == Game.id).scalar_subquery()
    games = select(Game.executor).join(Participant).where(own)
    totals = games.add_columns(
        func.sum(Game.overruns), func.sum(given), func.count().filter(Game.executor_failed)
    )
    rows = session.execute(totals.group_by(Game.executor).order_by(Game.executor)).all()
    times = set(session.scalars(games.with_only_columns(Game.reaction_seconds).distinct()))
    sentences = []
    if any(times):
        seconds = " or ".join(f"{time:g}" for time in sorted(times))
        late = "; ".join(f"{plain(name)}, {over} of {of}" for name, over, of, _ in rows)
        sentences += [
            f"After each command the game stood still for {seconds} s, whichever executor "
            "answered, and longer only if the answer had not come.",
            f"Commands whose answer overran that time: {late}.",
        ]
    elif has_calls(session, counted):
        sentences.append(
            "The game waited for each answer with no common reaction time, so a slow executor "
            "could be told by its delay."
        )
    if failed := "; ".join(f"{plain(name)}, {n}" for name, _, _, n in rows if n):
        sentences.append(f"Games that were not scored because their executor failed: {failed}.")
        sentences.append("No vote in those games counts.")
    return sentences
