"""Free play, and what every page that shows a game needs."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from sqlalchemy import ColumnElement, select, update
from werkzeug.wrappers import Response

from webapp.core.settings import settings
from webapp.games.registry import DEFAULT_GAME, GAME_SPECS, game_spec
from webapp.play.autopilot import autopilot_limit
from webapp.play.choices import free_defaults, free_fields
from webapp.play.free_games import SWITCHED_OFF, erase_free_games
from webapp.play.history import OVER
from webapp.play.lobby import NOT_YOURS, lobby
from webapp.play.messages import MAX_COMMAND_LENGTH
from webapp.play.setup import TICKS_PER_SECOND
from webapp.storage.columns import now
from webapp.storage.database import database
from webapp.storage.models import Game
from webapp.storage.states import GameKind, GameStatus, Pace
from webapp.web.identity import current_owner, free_play_owner, is_stranger

blueprint = Blueprint("play", __name__)
blueprint.add_app_template_global(game_spec)

GAMES_PER_HOUR = 120  # for one browser
RECENT_GAMES = 5  # from which the front page takes its choices
REPLAYS_PER_PAGE = 10


@blueprint.get("/")
def home() -> str:
    """Takes `page`, of the list of replays."""
    page = min(max(request.args.get("page", 1, type=int), 1), 10**6)
    games, replays = ([], []) if is_stranger() else _own_games(page)
    keeping = {
        "days": settings().free_play_days,
        "has_games": bool(games),
        "erased": "erased" in request.args and not games,
    }
    if not settings().free_play:
        return render_template("play/switched_off.html", words=SWITCHED_OFF, **keeping)
    alike = (g for g in games if (g.kind, g.world) == (GameKind.FREE, DEFAULT_GAME.name))
    last, fields = next(alike, None), free_fields(DEFAULT_GAME)
    used = {field: getattr(last, field, None) for field in fields}
    offered = {field: value for field, value in used.items() if value in fields[field]}
    return render_template(
        "play/home.html",
        fields=fields,
        chosen=free_defaults(DEFAULT_GAME) | offered,
        featured=DEFAULT_GAME,
        others=[spec for spec in GAME_SPECS.values() if spec is not DEFAULT_GAME],
        unfinished=next((game for game in games if game.status not in OVER), None),
        replays=replays[:REPLAYS_PER_PAGE],
        page=page,
        has_older=len(replays) > REPLAYS_PER_PAGE,
        **keeping,
    )


@blueprint.post("/play/erase")
def erase() -> Response:
    erase_free_games(database(), _is_own(), lobby().discard)
    return redirect(url_for(".home", erased=1), 303)


@blueprint.post("/play")
def start() -> Response:
    """Takes the fields of the front page, or `again`: an earlier game whose settings to use."""
    given = request.form.to_dict()
    if again := given.get("again"):
        earlier = _own_game(again)
        given = {name: getattr(earlier, name) for name in ("world", "executor", "opponent", "pace")}
    spec = GAME_SPECS.get(given.get("world", DEFAULT_GAME.name))
    if spec is None:
        abort(400, "Choose the game from those listed on the front page.")
    fields = free_fields(spec)
    chosen = {field: given.get(field, default) for field, default in free_defaults(spec).items()}
    for field, value in chosen.items():
        if value not in fields[field]:
            abort(400, f"Choose the {field} from those listed on the front page.")
    return _offer(
        Game(
            world=spec.name,
            kind=GameKind.FREE,
            executor=chosen["executor"],
            label=fields["executor"][chosen["executor"]].name,
            opponent=chosen["opponent"],
            seed=secrets.randbelow(2**31),
            pace=Pace(chosen["pace"]),
        )
    )


@blueprint.post("/play/tutorial")
def start_tutorial() -> Response:
    tutorial = DEFAULT_GAME.tutorial or abort(404)
    return _offer(
        Game(
            world=DEFAULT_GAME.name,
            kind=GameKind.TUTORIAL,
            executor="partner",
            label="Practice partner",
            opponent=tutorial.opponent,
            seed=tutorial.seed,
            pace=Pace.TYPING,
        )
    )


@blueprint.post("/play/executor")
def start_demonstration() -> Response:
    return _offer(
        Game(
            world=DEFAULT_GAME.name,
            kind=GameKind.DEMONSTRATION,
            executor="human",
            label="You",
            opponent=DEFAULT_GAME.default_opponent,
            seed=secrets.randbelow(2**31),
            pace=Pace.REALTIME,
        )
    )


@blueprint.get("/play/<game_id>")
def game(game_id: str) -> str:
    return render_template("play/free.html", game=_own_game(game_id), next_url=url_for(".home"))


@blueprint.app_template_global()
def play_config(game: Game, examples: list[str] | None = None) -> dict[str, Any]:
    """What the page's script is told. Nothing here may depend on the executor."""
    spec = game_spec(game.world)
    lessons = spec.tutorial.lessons if spec.tutorial and game.kind == GameKind.TUTORIAL else ()
    return {
        "world": game.world,
        "manual": game.kind == GameKind.DEMONSTRATION,
        **spec.browser_config(),
        "briefing": spec.briefing(game),
        "ticksPerSecond": TICKS_PER_SECOND,
        "maxLength": MAX_COMMAND_LENGTH,
        "abandonSeconds": settings().abandon_seconds,
        "autopilotLimit": autopilot_limit(game),
        "examples": [lesson.command for lesson in lessons] or examples or spec.examples,
        "pace": Pace.REALTIME if game.kind == GameKind.DEMONSTRATION else game.pace,
        "lessons": [lesson.for_browser() for lesson in lessons],
    }


def _is_own() -> ColumnElement[bool]:
    """This browser's free games. Those stored by version 0.1 have its owner in studies."""
    return Game.owner.in_([free_play_owner(), current_owner()]) & Game.participant_id.is_(None)


def _own_games(page: int) -> tuple[Sequence[Game], Sequence[Game]]:
    """The most recent ones, and this page of replays with the first of the next."""
    own = select(Game).where(_is_own()).order_by(Game.created_at.desc(), Game.id)
    played = own.where(
        Game.kind != GameKind.TUTORIAL, Game.started_at.is_not(None), Game.status.in_(OVER)
    )
    listed = played.offset((page - 1) * REPLAYS_PER_PAGE).limit(REPLAYS_PER_PAGE + 1)
    with database().read() as session:
        return session.scalars(own.limit(RECENT_GAMES)).all(), session.scalars(listed).all()


def _own_game(game_id: str) -> Game:
    with database().read() as session:
        row = session.scalar(select(Game).where(Game.id == game_id, _is_own()))
    return row or abort(404, NOT_YOURS)


def _offer(game: Game) -> Response:
    """Add the game. A browser has one free game at a time, so any earlier one is resigned."""
    if not settings().free_play:
        abort(403, SWITCHED_OFF)
    game.owner = free_play_owner()
    game.expires_at = now() + timedelta(days=settings().free_play_days)
    own = _is_own()
    with database().write() as session:
        lately = Game.created_at > now() - timedelta(hours=1)
        open_or_recent = own, lately | Game.status.not_in(OVER)
        others = session.execute(select(Game.id, Game.status, lately).where(*open_or_recent)).all()
        if sum(is_recent for _, _, is_recent in others) >= GAMES_PER_HOUR:
            abort(429, f"One browser may start {GAMES_PER_HOUR} games in an hour.")
        if earlier := [game_id for game_id, status, _ in others if status not in OVER]:
            unopened = update(Game).where(own, Game.status == GameStatus.WAITING)
            session.execute(unopened.values(status=GameStatus.INTERRUPTED))
        session.add(game)
    for game_id in earlier:
        lobby().resign(game_id)
    return redirect(url_for(".game", game_id=game.id), 303)
