"""Reads every game once, and writes it as demonstrations."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic_core import to_jsonable_python

from agent.demonstrations.dataset import DemonstrationsError, Source
from agent.demonstrations.public.files import VALIDATION, Member, dataset_files
from agent.demonstrations.public.frames import Frame, read_frames
from agent.demonstrations.public.games import Game, Skipped
from agent.demonstrations.public.orders import Dropped
from agent.demonstrations.writer import Writer, spread_over, write_demonstrations

MAX_GAME_FRAMES = 50_000  # a game is held in memory until it ends; ours last 256 frames at most

Progress = Callable[[int, int], None]  # bytes read, and bytes in all


@dataclass
class Report:
    files: int = 0
    files_without_frames: int = 0  # an empty game, or other JSON such as statistics
    entries_without_tick: int = 0
    games: int = 0
    validation_games: int = 0
    duplicate_games: int = 0
    games_without_orders: int = 0
    frames: int = 0  # read, in all but the duplicate games
    decisions: int = 0  # written
    frames_skipped: Counter[Skipped] = field(default_factory=Counter)
    orders_kept: int = 0  # one for each unit ordered, as in the dataset
    orders_dropped: Counter[Dropped] = field(default_factory=Counter)


def import_dataset(
    path: Path, out: Path, replace: bool = False, progress: Progress = lambda read, total: None
) -> Report:
    with (
        dataset_files(path) as members,
        write_demonstrations(out, Source.PUBLIC_DATASET, replace) as writer,
    ):
        report = Report(files=len(members))
        collection = _Collection(writer, report)
        done, total = 0, sum(member.size for member in members)

        def on_read(position: int) -> None:
            progress(done + position, total)

        def on_skip() -> None:
            report.entries_without_tick += 1

        for member in members:
            games = 0
            for name, game in _games(member, read_frames(member, on_read, on_skip)):
                collection.add(member, name, game)
                games += 1
            report.files_without_frames += not games
            done += member.size
        collection.finish()
        if report.files_without_frames == report.files:
            raise DemonstrationsError(
                f"{path}: not the MiniRTS dataset: expected a JSON array of frames"
            )
        if not report.games:
            raise DemonstrationsError(
                f"{path}: none of its {report.frames:,} frames has both an instruction and an "
                "order that an executor could give"
            )
        writer.details = {"imported_from": path.resolve().name, **to_jsonable_python(report)}
    return report


def _games(member: Member, frames: Iterator[Frame]) -> Iterator[tuple[str | None, Game]]:
    """Each game of a file, with the name that its frames give it. A raw dump's give none."""
    game, name, time = Game(), None, -1
    for number, frame in enumerate(frames, 1):
        its_name = frame.unique_id.rpartition("-")[0] if frame.unique_id else None
        if game.frames and (its_name != name or frame.time < time):
            yield name, game
            game = Game()
        if game.frames == MAX_GAME_FRAMES:
            raise DemonstrationsError(
                f"{member.label}, frame {number:,}: a game of over {MAX_GAME_FRAMES:,} frames"
            )
        name, time = its_name, frame.time
        game.add(frame)
    if game.frames:
        yield name, game


class _Collection:
    """The archive holds a game in up to three files. Two copies could straddle the split."""

    def __init__(self, writer: Writer, report: Report) -> None:
        self._writer = writer
        self._report = report
        self._names: set[str] = set()
        self._signatures: set[tuple[bool, bytes]] = set()  # with whether the game had a name
        self._validation: list[int] = []

    def add(self, member: Member, name: str | None, game: Game) -> None:
        report, signature = self._report, game.signature.digest()
        observations, orders, commands = game.finish()
        identity = name or member.name + signature.hex()
        # A raw dump does not name its game, so only its orders match it to a processed copy.
        if identity in self._names or (not name, signature) in self._signatures:
            report.duplicate_games += 1
            return
        self._names.add(identity)
        report.frames += game.frames
        report.frames_skipped += game.skipped
        report.orders_dropped += game.dropped
        if not orders["count"].any():
            report.games_without_orders += 1
            report.frames_skipped += Counter({Skipped.FORBIDDEN: len(orders)})
            return
        self._signatures.add((bool(name), signature))
        report.orders_kept += int(orders["count"].sum())
        number = self._writer.add_game(observations, orders, commands, planned=True)
        if member.name == VALIDATION:
            self._validation.append(number)

    def finish(self) -> None:
        """The dataset's own split stands where both of its sides are here."""
        writer, report = self._writer, self._report
        own_split = 0 < len(self._validation) < len(writer.games)
        writer.held_out_games = self._validation if own_split else spread_over(writer.games)
        report.games, report.validation_games = len(writer.games), len(writer.held_out_games)
        report.decisions = writer.decisions
