"""The exported tables about play: games, and the commands, votes, orders and ratings in them."""

from dataclasses import replace
from typing import Any

from sqlalchemy import SQLColumnExpression, Text, cast

from webapp.analysis.cohort import Query
from webapp.export.participant_tables import WHO
from webapp.export.schema import Column, FieldType, Table
from webapp.games.registry import GAME_SPECS
from webapp.storage.models import Command, Game, Order, Rating, Vote
from webapp.storage.states import GameKind, GameStatus, Outcome, Pace, Reason, Source


def games_in_order(query: Query) -> Query:
    return query.join(Game).order_by(Game.number)


def _commands(query: Query) -> Query:
    return games_in_order(query).join(Command).order_by(Command.number)


def command_id(number: SQLColumnExpression[Any]) -> Column:
    source = Game.id + "-" + cast(number, Text)
    return Column("command_id", "string", "The game's id and the command's number.", source)


def _once_played(
    name: str, field_type: FieldType, description: str, source: SQLColumnExpression[Any]
) -> Column:
    return Column(name, field_type, description, source, empty="not played, or not measured")


_ID = Column("game_id", "string", "A random id for the game.", Game.id)
_KIND = Column(
    "game_kind",
    "string",
    "The stage of the study.",
    Game.kind,
    values={
        GameKind.TUTORIAL: "played with a scripted partner, and never analysed",
        GameKind.PRACTICE: "free play before the ranking",
        GameKind.SCORED: "counts towards win rates",
        GameKind.DEMONSTRATION: "the participant was the executor; never analysed",
    },
)
_EXECUTOR = Column("executor", "string", "The executor's name.", Game.executor)
IN_GAME = (*WHO, replace(_ID, refers_to="games"), _KIND, _EXECUTOR)
_TEXT = Column("text", "string", "The command as typed.", Command.text, empty="to autopilot")
_SOURCE = Column(
    "source",
    "string",
    "How the command was entered.",
    Command.source,
    values={
        Source.TYPED: "typed",
        Source.PASTED: "pasted or dropped into the box, in whole or in part",
        Source.PICKED: "picked from the examples",
        Source.SCRIPTED: "given to the participant by the scripted commander",
    },
)

GAMES = Table(
    "games",
    "One row for each game offered to a participant.",
    key=("game_id",),
    rows=games_in_order,
    columns=(
        _ID,
        *WHO,
        Column("game_number", "integer", "Among the participant's games, from 1.", Game.number),
        Column(
            "game",
            "string",
            "Which game was played.",
            Game.world,
            values={name: spec.title for name, spec in GAME_SPECS.items()},
        ),
        _KIND,
        _EXECUTOR,
        Column("label", "string", "The neutral label that the participant saw.", Game.label),
        Column(
            "position",
            "integer",
            "The executor's place in the participant's order, from 1.",
            Game.position,
            empty="the tutorial",
        ),
        Column(
            "round",
            "integer",
            "Among their games of this kind with this executor, from 1.",
            Game.round,
            empty="the tutorial",
        ),
        Column("opponent", "string", "The scripted opponent.", Game.opponent),
        Column("seed", "integer", "Fixes the map and the opponent's choices.", Game.seed),
        Column(
            "pace",
            "string",
            "When the clock runs.",
            Game.pace,
            values={
                Pace.REALTIME: "all the time",
                Pace.TYPING: "except while the player types",
                Pace.STEP: "one decision at a time",
            },
        ),
        Column(
            "status",
            "string",
            "Only finished scored games count towards win rates.",
            Game.status,
            values={
                GameStatus.WAITING: "not begun",
                GameStatus.RUNNING: "under way",
                GameStatus.FINISHED: "has an outcome",
                GameStatus.INTERRUPTED: "cut short with no outcome",
            },
        ),
        Column(
            "outcome",
            "string",
            "For the participant's side.",
            Game.outcome,
            values={Outcome.WIN: "won", Outcome.LOSS: "lost", Outcome.DRAW: "counts as not won"},
            empty="not finished",
        ),
        Column(
            "reason",
            "string",
            "Why the game finished.",
            Game.reason,
            values={
                Reason.HALL: "a side lost its last town hall",
                Reason.ARMY: "a side has no mobile unit and too little gold for one",
                Reason.TIME: "the time limit",
                Reason.RESIGNED: "the participant resigned, which is a loss",
                Reason.ABANDONED: "left standing still too long, which is a loss",
                Reason.COMPLETED: "the tutorial's last step was done",
                Reason.PICKUP: "BabyAI's agent picked up an object: the marked one is a win",
                Reason.LOOP: "BabyAI's agent stood still or went in a circle, which is a loss",
            },
            empty="not finished",
        ),
        Column("ticks", "integer", "The game's length. 50 ticks are one second.", Game.ticks),
        Column(
            "autopilot_ticks",
            "integer",
            "Ticks with no command, or under one that hands over in words.",
            Game.autopilot_ticks,
        ),
        Column("decisions", "integer", "How often the executor was asked.", Game.decisions),
        Column(
            "late_decisions",
            "integer",
            "Decisions that missed their deadline. The game waited for them or was interrupted; "
            "in version 0.1 it went on with no order.",
            Game.late_decisions,
        ),
        Column(
            "reaction_seconds",
            "number",
            "The least time for which the game stood still after each command.",
            Game.reaction_seconds,
        ),
        Column("overruns", "integer", "Commands answered later than that.", Game.overruns),
        Column(
            "executor_failed",
            "boolean",
            "The game was interrupted because its executor failed to answer.",
            Game.executor_failed,
        ),
        Column("paused_seconds", "number", "Paused with the player there.", Game.paused_seconds),
        Column("absences", "integer", "Hidden tabs and lost connections.", Game.absences),
        Column("absent_seconds", "number", "Their total length.", Game.absent_seconds),
        Column(
            "long_polling",
            "boolean",
            "The browser could not use WebSocket for some of the game, so it lagged a little more.",
            Game.long_polling,
        ),
        _once_played("speed", "number", "The server's --speed; 1 is normal.", Game.speed),
        _once_played("clock_ratio", "number", "Achieved over nominal speed.", Game.clock_ratio),
        _once_played("inference_ms", "number", "Mean time to decide.", Game.inference_ms),
        _once_played("rules_version", "integer", "Of the engine's rules.", Game.rules_version),
        _once_played("checkpoint_sha256", "string", "Of the weights.", Game.checkpoint_sha256),
        _once_played("started_at", "datetime", "When the player joined it.", Game.started_at),
        Column("finished_at", "datetime", "When it ended.", Game.finished_at, empty="not ended"),
    ),
)

COMMANDS = Table(
    "commands",
    "One row for each command, and for each hand-over to autopilot.",
    key=("command_id",),
    rows=_commands,
    columns=(
        command_id(Command.number),
        *IN_GAME,
        Column("command_number", "integer", "Within the game, from 1.", Command.number),
        Column("tick", "integer", "When it came into force.", Command.tick),
        _TEXT,
        _SOURCE,
        Column(
            "recognised",
            "boolean",
            "Whether any of its words is in the executors' vocabulary.",
            Command.recognised,
            empty="to autopilot, or an executor of the study has no fixed vocabulary",
        ),
        Column(
            "read_back",
            "string",
            "How it was read, as shown to the player: a line for each part.",
            Command.read_back,
            empty="not shown",
        ),
        Column(
            "not_understood",
            "string",
            "The words that the player was told were not understood: a line for each such part.",
            Command.not_understood,
            empty="no such notice",
        ),
        Column(
            "hands_over",
            "boolean",
            "Whether it was read as handing over in words, which counts as time on autopilot.",
            Command.hands_over,
            empty="to autopilot, or no executor of the study could tell",
        ),
        Column("given_at", "datetime", "When it was saved.", Command.created_at),
    ),
)

VOTES = Table(
    "votes",
    "One row for each command that was voted on. A changed vote replaces the earlier one.",
    key=("command_id",),
    rows=lambda query: _commands(query).join(Vote),
    columns=(
        replace(command_id(Command.number), refers_to="commands"),
        *IN_GAME,
        _TEXT,
        _SOURCE,
        Column("followed", "boolean", "Whether the participant saw it obeyed.", Vote.followed),
        Column("voted_at", "datetime", "When the vote was last set.", Vote.created_at),
    ),
)

ORDERS = Table(
    "orders",
    "One row for each order that an executor gave to units.",
    key=("game_id", "order_number"),
    rows=lambda query: games_in_order(query).join(Order).order_by(Order.number),
    columns=(
        *IN_GAME,
        Column("order_number", "integer", "Within the game, from 1.", Order.number),
        replace(
            command_id(Order.command_number),
            description="The command in force.",
            empty="autopilot",
            refers_to="commands",
        ),
        Column("tick", "integer", "When it was given.", Order.tick),
        Column(
            "order_kind",
            "string",
            "gather, attack, build, train, move or stop.",
            Order.given["kind"].as_string(),
        ),
        Column(
            "what",
            "string",
            "The type of unit that is made or targeted.",
            Order.given["what"].as_string(),
            empty="none",
        ),
        Column("description", "string", "As the participant read it.", Order.description),
    ),
)

RATINGS = Table(
    "ratings",
    "One row for each game that was rated.",
    key=("game_id",),
    rows=lambda query: games_in_order(query).join(Rating),
    columns=(
        *IN_GAME,
        Column("obedience", "integer", "From 1 (least) to 5 (most).", Rating.obedience),
        Column("note", "string", "The participant's own note.", Rating.note, empty="none"),
        Column("rated_at", "datetime", "When the rating was saved.", Rating.created_at),
    ),
)
