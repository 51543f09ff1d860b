"""What a rehearsal of a design plays. Its result holds for as long as this stays the same."""

import hashlib
import math
from collections import Counter, defaultdict
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel, Field

from game_server.minirts.rules import RULES_VERSION
from webapp.analysis.baseline import present_hash
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage.models import Study
from webapp.storage.states import GameKind
from webapp.study.checkpoints import checkpoint_file, is_slow
from webapp.study.design import Design, design_of
from webapp.study.schedule import opponents_met


class Lineup(BaseModel):
    """Conditions with the same opponents are rehearsed together, with all their executors."""

    conditions: tuple[str | None, ...]
    executors: tuple[str, ...]
    opponents: dict[str, int]  # in proportion to how often the schedule has each

    def games_against(self, games: int) -> dict[str, int]:
        """Rounded up, so that every opponent is met."""
        whole = sum(self.opponents.values())
        return {name: math.ceil(games * part / whole) for name, part in self.opponents.items()}


class Plan(BaseModel):
    release: str  # whose commanders play
    rules_version: int
    seed: int
    hashes: dict[str, str]  # of each executor that plays
    left_out: tuple[str, ...]
    lineups: tuple[Lineup, ...]
    # Opening a study moves its checkpoints, which is no change.
    files: dict[str, Path] = Field(default={}, exclude=True)

    @property
    def key(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()


def plan_of(settings: Settings, study: Study) -> Plan:
    """Refuses a study that cannot be rehearsed."""
    design = design_of(study)
    if not design.game.runs_offline:
        raise Refusal(f"{design.game.title} can only be played live, so it cannot be rehearsed.")
    files = {name: checkpoint_file(settings, study, name) for name in design.executors}
    files = {name: file for name, file in files.items() if not is_slow(file)}
    if not files:
        raise Refusal(
            "Every executor is a chat model or a plug-in that keeps state, which may call a "
            "service. A rehearsal never does."
        )
    return Plan(
        release=version("grounded-play"),
        rules_version=RULES_VERSION,
        seed=design.seed,
        hashes={name: present_hash(file) for name, file in files.items()},
        left_out=tuple(name for name in design.executors if name not in files),
        lineups=_lineups(design, list(files)),
        files=files,
    )


def _lineups(design: Design, playing: list[str]) -> tuple[Lineup, ...]:
    kind = GameKind.SCORED if design.scored_games else GameKind.PRACTICE
    alike = defaultdict(list)
    for condition, group in design.groups.items():
        met = Counter(opponents_met(group, kind))
        unit = math.gcd(*met.values())
        alike[tuple((name, met[name] // unit) for name in sorted(met))].append(condition)
    lineups = []
    for opponents, conditions in alike.items():
        theirs = {name for condition in conditions for name in design.under(condition).executors}
        if executors := tuple(name for name in playing if name in theirs):
            lineups.append(
                Lineup(conditions=tuple(conditions), executors=executors, opponents=dict(opponents))
            )
    return tuple(lineups)
