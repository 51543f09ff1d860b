"""Episodes: given commands played without a browser, with the whole state at every decision."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from agent.policy.batches import BatchExecutor, StatefulBatch, batched, game_ids
from game_server.live.protocols import Executor
from game_server.minirts.game import MiniRTS
from game_server.minirts.players import parse_player
from game_server.minirts.rules import DECISION_TICKS
from game_server.minirts.state import Records, join

MAX_COMMAND_LENGTH = 200
MAX_LINE_LENGTH = 1_000_000
EPISODES_AT_ONCE = 32
UNIT_KEYS = ("id", "owner", "type", "x", "y", "hp", "finished", "order", "target")


class EpisodeError(ValueError):
    """An episodes file cannot be read. The message names the file, the line and the cause."""


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("a command is empty; use null for autopilot")
    return text


def _known_player(name: str) -> str:
    parse_player(name)
    return name


class Command(BaseModel):
    model_config = ConfigDict(extra="forbid")

    step: int = Field(ge=0)
    text: Annotated[str, Field(max_length=MAX_COMMAND_LENGTH), AfterValidator(_not_blank)] | None


class Episode(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str | int
    seed: int
    opponent: Annotated[str, AfterValidator(_known_player)]
    steps: int = Field(ge=0)
    commands: list[Command] = []

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        for number, command in enumerate(self.commands):
            # With no steps there is still a first frame, which shows the command at step 0.
            if command.step >= max(self.steps, 1):
                raise ValueError(
                    f"commands.{number}.step: no decision follows step {command.step}, "
                    f"since the episode has {self.steps} steps, from 0"
                )
        return self


def read_episodes(path: Path) -> list[Episode]:
    """Check the whole file, so that a mistake on its last line does not waste a run."""
    episodes = []
    number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            while line := file.readline(MAX_LINE_LENGTH + 1):
                number += 1
                if len(line) > MAX_LINE_LENGTH:
                    raise EpisodeError(
                        f"{path}, line {number}: over {MAX_LINE_LENGTH:,} characters"
                    )
                if line.strip():
                    episodes.append(Episode.model_validate_json(line))
    except UnicodeDecodeError as error:
        raise EpisodeError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ").replace("at line 1 column", "at column")
        parts = (f"{path}, line {number}", ".".join(map(str, first["loc"])), cause)
        raise EpisodeError(": ".join(filter(None, parts))) from error
    return episodes


class _Playback:
    def __init__(self, episode: Episode, game_id: str) -> None:
        self.episode, self.id = episode, game_id
        self.game = MiniRTS(episode.seed, episode.opponent)
        # Of several commands at one step, the last is the one in force.
        self.schedule = {command.step: command.text for command in episode.commands}
        self.command: str | None = None
        self.frames: list[dict[str, Any]] = []

    @property
    def outcome(self) -> str | None:
        return self.game.ending.outcome if self.game.ending else None

    def reach(self, step: int) -> bool:
        """Take up this step's command and record its frame. True if a decision is due."""
        self.command = self.schedule.get(step, self.command)
        units = self.game.frame(fog=False)["units"]
        self.frames.append(
            {
                "step": step,
                "tick": self.game.tick,
                "command": self.command,
                "gold": self.game.games.state["players"]["gold"][0].tolist(),
                "units": [{key: unit[key] for key in UNIT_KEYS} for unit in units],
            }
        )
        return step < self.episode.steps and self.game.ending is None

    def result(self) -> dict[str, Any]:
        outcome = self.outcome or "unfinished"
        return {"id": self.episode.id, "outcome": outcome, "frames": self.frames}


def run_episodes(executor: Executor, episodes: Sequence[Episode]) -> Iterator[dict[str, Any]]:
    """One result for each episode, in order."""
    player = batched(executor)
    for first in range(0, len(episodes), EPISODES_AT_ONCE):
        chosen = episodes[first : first + EPISODES_AT_ONCE]
        running = batch = list(map(_Playback, chosen, game_ids(len(chosen))))
        step = 0
        while running := [playback for playback in running if playback.reach(step)]:
            _command(player, [playback for playback in running if step in playback.schedule])
            orders = player.decide_in(*_asked(running))
            for row, playback in enumerate(running):
                playback.game.games.give(orders[row : row + 1])
                playback.game.advance(DECISION_TICKS)
            step += 1
        for playback in batch:
            player.end(playback.id, playback.outcome)
            yield playback.result()


def _command(player: BatchExecutor, told: list[_Playback]) -> None:
    """As in live play, a listener hears first, and may let the last command go on."""
    if told and isinstance(player, StatefulBatch):
        heard = list(zip(told, player.hear(*_asked(told)), strict=True))
        for playback, (answer, _) in heard:
            playback.frames[-1] |= {"passed_on": answer.command, "reply": answer.say or None}
        told = [playback for playback, (_, replaced) in heard if replaced]
    for playback in told:
        playback.game.set_command(playback.command is not None)


def _asked(playbacks: list[_Playback]) -> tuple[list[str], Records, list[str | None]]:
    observations = join([playback.game.observe() for playback in playbacks])
    return [each.id for each in playbacks], observations, [each.command for each in playbacks]
