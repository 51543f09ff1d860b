"""Replays. A running game's replay grows as it is recorded, which is how admins spectate."""

import gzip
import json

from flask import Blueprint, Response, abort, current_app, render_template, request
from flask_login import current_user
from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.play import history
from webapp.storage.database import database
from webapp.storage.models import Game, Participant, Study
from webapp.web.identity import current_owner
from webapp.web.language import _, speak_as

blueprint = Blueprint("replay", __name__, url_prefix="/replay")

MAX_CHUNK = 2**31 - 1  # the largest that the column holds


@blueprint.get("/<game_id>")
def page(game_id: str) -> str:
    """Takes `tick`, where to start, and from admins `fog=0` and `unblind=1`.

    A researcher may be signed in at a participant's computer. So the plain link never names the
    executor, and in the player's own browser it offers nothing that leads to the name.
    """
    with database().read() as session:
        game = _viewable(session, game_id)
    unblind = _is_admin() and request.args.get("unblind") == "1"
    own_study_game = game.participant_id is not None and game.owner == current_owner()
    return render_template(
        "play/replay.html",
        game=game,
        admin=_is_admin() and (unblind or not _fog() or not own_study_game),
        unblind=unblind,
        fog=_fog(),
        tick=request.args.get("tick", type=int),
    )


@blueprint.get("/<game_id>/record")
def record(game_id: str) -> Response:
    """The whole log, and the frames of the chunks numbered above `after`."""
    after = min(max(request.args.get("after", 0, type=int), 0), MAX_CHUNK - 1)
    with database().read() as session:
        game = _viewable(session, game_id)
        chunks = history.stored_frames(session, game_id, _fog(), after + 1)
        entries = history.stored_entries(session, game)
    # The frames are JSON already, and parsing them here would hold up the running games.
    body = b'{"over":%b,"after":%d,"entries":%b,"frames":[%b]}' % (
        json.dumps(game.status in history.OVER).encode(),
        after + len(chunks),
        json.dumps(entries).encode(),
        b",".join(frame for chunk in chunks for frame in chunk),
    )
    response = Response(body, mimetype="application/json")
    if request.accept_encodings["gzip"]:
        response.set_data(gzip.compress(body, 3))
        response.content_encoding = "gzip"
    return response


def _viewable(session: Session, game_id: str) -> Game:
    """Anyone with the link may watch a free game, once it is over. A study's are private.

    Its participant is answered in the study's language.
    """
    game = session.get(Game, game_id)
    if game is not None and game.participant_id is not None and game.owner == current_owner():
        study = select(Study.design).join(Participant).where(Participant.id == game.participant_id)
        speak_as(session.scalars(study).one())
    if game is not None and _is_admin():
        return game
    if game is None or (game.participant_id is not None and game.owner != current_owner()):
        abort(404, "This replay does not exist, or is private.")
    if game.status not in history.OVER:
        abort(404, _("This game is not over yet. Its replay will be here when it is."))
    return game


def _fog() -> bool:
    fog = request.args.get("fog") != "0"
    if not fog and not _is_admin():
        abort(403, "Only an admin may lift the fog.")
    return fog


def _is_admin() -> bool:
    return hasattr(current_app, "login_manager") and bool(current_user.is_authenticated)
