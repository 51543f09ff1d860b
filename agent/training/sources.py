"""The demonstrations that a run learns from: synthetic, a researcher's own, or a mix."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from agent.demonstrations.dataset import MANIFEST, Demonstrations, Source
from agent.demonstrations.synthetic import generate
from agent.demonstrations.writer import write_demonstrations
from agent.training import ranks
from agent.training.options import TrainingError, TrainingOptions


@dataclass(frozen=True)
class Sources:
    sets: list[Demonstrations]
    shares: list[float]  # of each batch

    def record(self) -> list[dict[str, Any]]:
        return [
            {"source": each.source, "share": round(share, 4), "sha256": each.sha256}
            for each, share in zip(self.sets, self.shares, strict=True)
        ]

    def cost(self) -> dict[str, int]:
        return {
            "samples": sum(len(each.labels) for each in self.sets),
            "cpu_seconds": sum(each.details.get("cpu_seconds", 0) for each in self.sets),
        }


def own_demonstrations(options: TrainingOptions) -> list[Demonstrations]:
    sets = [Demonstrations.read(Path(folder)) for folder in options.demos]
    for folder, each in zip(options.demos, sets, strict=True):
        if not len(each.labels):
            raise TrainingError(f"{folder}: holds no decisions to learn from")
    return sets


def open_sources(folder: Path, options: TrainingOptions) -> Sources:
    """Own sets split their share by size. Synthetic ones are made only if they have a share."""
    sets = own_demonstrations(options)
    synthetic_share = options.synthetic_share if sets else 1.0
    decisions = sum(len(each.labels) for each in sets)
    shares = [(1 - synthetic_share) * len(each.labels) / decisions for each in sets]
    if synthetic_share:
        return Sources([*sets, synthetic(folder, options)], [*shares, synthetic_share])
    return Sources(sets, shares)


def synthetic(folder: Path, options: TrainingOptions) -> Demonstrations:
    folder = folder / "demonstrations"
    with ranks.first_rank() as first:
        if first and not (folder / MANIFEST).exists():
            started = time.process_time()
            with write_demonstrations(folder, Source.SYNTHETIC, replace=True) as writer:
                done = generate(writer, options.games, options.seed, options.latitude)
                for _ in track(done, "demonstrations", options.games, console=Console(stderr=True)):
                    pass
                writer.details["cpu_seconds"] = round(time.process_time() - started)
    return Demonstrations.read(folder)
