"""The baseline for free wording: the DQN's navigation layers under a new sentence reader."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agent.cerlla.baseline import TEXT_WIDTH, LanguageDQN
from agent.cerlla.reading.encoder import WIDTH, SentenceEncoder, fit
from agent.cerlla.reading.screen import Screen
from agent.cerlla.view import Navigator
from game_server.babyai.rooms import (
    NOTHING,
    Flags,
    Integers,
    Policy,
    Rooms,
    deal,
    picked_kinds,
    play,
    succeeded,
)
from game_server.babyai.tasks import ATTRIBUTES, HAS, KINDS

ROOMS_PER_TASK = 200  # dealt at most, in search of a kind that has not been picked up yet


class WordedDQN(nn.Module):
    """As in `LanguageDQN`, the sentence gives each object a mark for the navigator."""

    def __init__(self, screen: Screen) -> None:
        super().__init__()
        self.screen = screen
        self.reader = _Reader(screen)
        self.navigator = Navigator(1)
        self.marks = nn.Buffer(torch.zeros(2))  # of an unwanted object, and of a wanted one

    @torch.no_grad()
    def continue_from(self, network: "LanguageDQN | WordedDQN") -> None:
        self.navigator.load_state_dict(network.navigator.state_dict())
        self.marks.copy_(network.marks)

    @torch.no_grad()
    def chances(self, text: str) -> Tensor:
        """By kind: that picking it up would be rewarded."""
        vocabulary = self.screen.vocabulary
        logits: Tensor = self.reader(vocabulary.numbers(vocabulary.words(text))[None])
        return logits[0].sigmoid()

    def wanted(self, text: str) -> Flags:
        return np.asarray(self.chances(text) > 0.5)

    def follow(self, texts: Sequence[str]) -> Policy:
        """Act on `texts`, one for each row of a batch."""
        read = {text: self.chances(text) for text in set(texts)}
        return self._seek(torch.stack([read[text] for text in texts]))

    def explore(self, wanted: Flags, rng: np.random.Generator) -> tuple[NDArray[np.float32], int]:
        """Pick up each kind once in each task's rooms. `wanted` only deals and rewards.

        Returns (tasks, kinds) of 1 where rewarded, 0 where not and NaN if untried; and the steps.
        """
        rewarded, steps = np.full(wanted.shape, np.nan, np.float32), 0
        for _ in range(ROOMS_PER_TASK):
            if not len(tasks := np.flatnonzero(np.isnan(rewarded).any(axis=1))):
                break
            rooms = deal(rng, wanted[tasks])
            untried = np.isnan(rewarded[tasks[:, None], rooms["kinds"]])
            aims = rooms["kinds"][np.arange(len(rooms)), untried.argmax(axis=1)]
            tasks, rooms, aims = (each[untried.any(axis=1)] for each in (tasks, rooms, aims))
            ended = play(rooms, self._seek(torch.from_numpy(np.eye(len(KINDS), dtype="f")[aims])))
            steps += int(ended["steps"].sum())
            done = (picked := picked_kinds(ended)) != NOTHING
            rewarded[tasks[done], picked[done]] = succeeded(ended, wanted[tasks])[done]
        return rewarded, steps

    def learn(
        self,
        wordings: Sequence[Sequence[str]],
        rewarded: NDArray[np.float32],
        updates: int,
        rng: np.random.Generator,
    ) -> None:
        """Fit the reader to each task's pick-ups, under every wording of that task."""
        vocabulary = self.screen.vocabulary
        sentences = [vocabulary.numbers(vocabulary.words(w)) for each in wordings for w in each]
        targets = torch.from_numpy(rewarded.repeat([len(each) for each in wordings], axis=0))

        def loss(batch: Tensor, rows: Collection[int]) -> Tensor:
            own = targets[list(rows)]
            return nn.functional.binary_cross_entropy_with_logits(
                self.reader(batch), own.nan_to_num(), weight=own.isfinite().float()
            )

        fit(self.reader, sentences, loss, updates, rng)

    def _seek(self, chances: Tensor) -> Policy:
        """`chances` is (rows, kinds)."""
        marks = torch.lerp(self.marks[0], self.marks[1], chances)

        @torch.no_grad()
        def act(rooms: Rooms, rows: Integers) -> Integers:
            kinds = torch.from_numpy(rooms["kinds"].astype(np.int64))
            values = self.navigator(rooms, marks[torch.from_numpy(rows)].gather(1, kinds))
            return np.asarray(values[:, 0].numpy().argmax(axis=1))

        return act


class _Reader(nn.Module):
    def __init__(self, screen: Screen) -> None:
        super().__init__()
        self.encoder = SentenceEncoder(screen.vocabulary, layers=2)
        self.gates = nn.Linear(2 * WIDTH, 2 * TEXT_WIDTH)
        self.objects = nn.Parameter(torch.randn(len(ATTRIBUTES), TEXT_WIDTH))
        self.marker = nn.Sequential(
            nn.ReLU(), nn.Linear(TEXT_WIDTH, 32), nn.ReLU(), nn.Linear(32, 1)
        )
        self.eval()

    def forward(self, numbers: Tensor) -> Tensor:
        """(sentences, kinds): the log odds of a reward."""
        scale, shift = self.gates(self.encoder(numbers).amax(1))[:, None].chunk(2, dim=2)
        objects = torch.from_numpy(HAS.T).float() @ self.objects
        logits: Tensor = self.marker(torch.addcmul(shift, objects, scale)).squeeze(2)
        return logits
