"""Says which games had a briefing, for the methods and the codebook."""

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from webapp.analysis.cohort import COMPARED
from webapp.analysis.wording import counted, listed
from webapp.games.spec import GameSpec
from webapp.storage.models import Game, Participant


def briefing_sentence(session: Session, spec: GameSpec, chosen: ColumnElement[bool]) -> str | None:
    """None if the chosen participants began no such game."""
    begun = session.execute(
        select(Game.opponent, func.count())
        .join(Participant)
        .where(chosen, COMPARED, Game.started_at.is_not(None))
        .group_by(Game.opponent)
    ).all()
    briefed = {opponent: games for opponent, games in begun if spec.briefs(opponent)}
    if not briefed:
        return None
    total = counted(sum(games for _, games in begun), "practice or scored game")
    return (
        f"In {sum(briefed.values())} of the {total} begun, those whose opponent was "
        f"{listed([f'`{name}`' for name in sorted(briefed)])}, the participant was shown a "
        f"briefing of {spec.briefing_about}. The executor was not."
    )
