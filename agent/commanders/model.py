"""The commonest commands of the demonstrations, and the two commanders that draw on them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from agent.commanders.base import Commander, Texts
from agent.policy.features import GAME_STATE_FEATURES, encode_uncommanded
from agent.policy.registry import WEIGHTS
from game_server.minirts.state import Records

SHIPPED_MODEL = WEIGHTS / "commanders.safetensors"


class CommanderModel(nn.Module):
    durations: Tensor  # each text's mean time in force, in decisions

    def __init__(self, texts: Sequence[str]) -> None:
        super().__init__()
        self.texts = list(texts)
        self.pick = nn.Sequential(
            nn.Linear(GAME_STATE_FEATURES, 64), nn.ReLU(), nn.Linear(64, len(texts))
        )
        self.register_buffer("durations", torch.ones(len(texts)))

    @classmethod
    def load(cls, path: Path = SHIPPED_MODEL) -> "CommanderModel":
        with safe_open(path, "pt") as file:
            model = cls(json.loads(file.metadata()["texts"]))
        model.load_state_dict(load_file(path))
        return model

    def save(self, path: Path, training: dict[str, Any]) -> None:
        metadata = {"texts": json.dumps(self.texts), "training": json.dumps(training)}
        partial = path.with_suffix(".partial")
        save_file(self.state_dict(), partial, metadata)
        partial.replace(path)

    def forward(self, observations: Records) -> Tensor:
        """The logits of each text being the next command."""
        games = encode_uncommanded(observations).games[:, :GAME_STATE_FEATURES]
        logits: Tensor = self.pick(torch.as_tensor(games))
        return logits

    def random(self, rng: np.random.Generator, chance: float = 1.0) -> Commander:
        """At each decision, by this chance a fresh uniform draw, and otherwise no command."""

        def commander(observations: Records, games: Sequence[int], in_force: Texts) -> Texts:
            drawn = rng.integers(len(self.texts), size=len(games))
            return [self.texts[text] if rng.random() < chance else None for text in drawn]

        return commander

    def proxy(self, rng: np.random.Generator) -> Commander:
        """Keeps a command for as long as the demonstrations do on average, then samples one."""
        keep = dict(zip(self.texts, (1 - 1 / self.durations).tolist(), strict=True))

        @torch.no_grad()
        def commander(observations: Records, games: Sequence[int], in_force: Texts) -> Texts:
            texts = list(in_force)
            rows = np.flatnonzero([not text or rng.random() >= keep[text] for text in texts])
            logits = self(observations.take(rows)).numpy(force=True)
            for row, text in zip(rows, rng.gumbel(logits).argmax(1), strict=True):
                texts[row] = self.texts[text]
            return texts

        return commander
