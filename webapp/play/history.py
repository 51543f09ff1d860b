"""A game's stored record, read back in the form that the socket sends."""

import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from isal import isal_zlib
from sqlalchemy import select
from sqlalchemy.orm import Session

from game_server.live.protocols import Frame
from webapp.play.feed import Entry
from webapp.play.result import result_entry
from webapp.storage.columns import Base
from webapp.storage.models import Command, FrameChunk, Game, Order, Reply, Vote
from webapp.storage.states import GameStatus

Row = Mapping[Any, Any]  # by column name

OVER = (GameStatus.FINISHED, GameStatus.INTERRUPTED)


def command_entry(row: Row) -> Entry:
    return {
        "kind": "command",
        "id": row["client_id"],
        "number": row["number"],
        "tick": row["tick"],
        "text": row["text"],
        "source": row["source"],
        "recognised": row["recognised"],
        "read_back": (row["read_back"] or "").splitlines(),
        "not_understood": (row["not_understood"] or "").splitlines(),
    }


def order_entry(row: Row) -> Entry:
    return {
        "kind": "order",
        "command": row["command_number"],
        "tick": row["tick"],
        "text": row["description"],
        "order": row["given"],
    }


def reply_entry(row: Row) -> Entry:
    return {
        "kind": "reply",
        "command": row["command_number"],
        "tick": row["tick"],
        "text": row["text"],
    }


def vote_entry(row: Row) -> Entry:
    return {
        "kind": "vote",
        "id": row["client_id"],
        "command": row["command_number"],
        "followed": row["followed"],
    }


def pack_frames(frames: Sequence[bytes]) -> bytes:
    """A chunk is its frames' JSON, one a line, deflated. ISA-L writes zlib's format, but faster."""
    return isal_zlib.compress(b"\n".join(frames), 1)


def stored_frames(session: Session, game_id: str, fog: bool, first_chunk: int) -> list[list[bytes]]:
    """Each chunk's frames as JSON, from the chunk numbered `first_chunk` on."""
    chunks = session.scalars(
        select(FrameChunk.data)
        .filter_by(game_id=game_id, fog=fog)
        .where(FrameChunk.number >= first_chunk)
        .order_by(FrameChunk.number)
    )
    return [zlib.decompress(chunk).split(b"\n") for chunk in chunks]


def last_frame(session: Session, game_id: str, fog: bool) -> bytes | None:
    chunk = session.scalar(
        select(FrameChunk.data)
        .filter_by(game_id=game_id, fog=fog)
        .order_by(FrameChunk.number.desc())
        .limit(1)
    )
    return chunk and zlib.decompress(chunk).rpartition(b"\n")[2]


def stored_entries(session: Session, game: Game) -> list[Entry]:
    """The whole log: commands, replies and orders as they happened, then votes, then any result."""

    def rows(table: type[Base]) -> Sequence[Row]:
        keyed = select(table).filter_by(game_id=game.id).order_by(*table.__table__.primary_key)
        return session.connection().execute(keyed).mappings().all()

    entries = [*map(command_entry, rows(Command)), *map(reply_entry, rows(Reply))]
    entries += map(order_entry, rows(Order))
    entries.sort(key=_moment)
    entries += map(vote_entry, rows(Vote))
    if game.status in OVER:
        stored = last_frame(session, game.id, fog=False)
        whole: Frame | None = json.loads(stored) if stored else None
        entries.append(result_entry(game, game.outcome, game.reason, game.ticks, whole))
    return entries


def _moment(entry: Entry) -> tuple[int, float]:
    """Within one tick, a reply or an order follows its own command and precedes the next."""
    if entry["kind"] == "command":
        return entry["tick"], entry["number"]
    return entry["tick"], (entry["command"] or 0) + 0.5
