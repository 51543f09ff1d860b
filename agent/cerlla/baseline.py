"""The non-compositional baseline: one DQN, conditioned on the instruction's words."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agent.cerlla.values import task_reward
from agent.cerlla.view import Navigator
from agent.cerlla.words import respell, split_words
from game_server.babyai.rooms import Flags, Integers, Policy, Rooms, deal, picked_kinds
from game_server.babyai.tasks import ATTRIBUTES, HAS, KINDS, TASKS, WANTED

VOCABULARY = sorted({word for task in TASKS for word in split_words(task.instruction)})
TEXT_WIDTH = 64
# People leave these out, so training does too, in some of each instruction's wordings.
_FILLER = {"pick", "up", "a", "an", "object", "that", "is"}
_WORDINGS = 8
_EVERY_KIND = np.arange(len(KINDS))


def encode(words: Sequence[str]) -> Tensor:
    """Which words occur, and which follow which within two places."""
    numbers = [VOCABULARY.index(word) for word in words]
    features = torch.zeros(len(VOCABULARY) + 1, len(VOCABULARY))
    features[-1, numbers] = 1
    for gap in (1, 2):
        features[numbers[:-gap], numbers[gap:]] = 1
    return features.flatten()


class LanguageDQN(nn.Module):
    """The sentence scales and shifts each object's features, which give one number, its "mark".

    A `Navigator`, as in the world value functions, then sees the marks in place of a goal.
    """

    def __init__(self) -> None:
        super().__init__()
        self.reader = nn.Sequential(
            nn.Linear(len(encode([])), TEXT_WIDTH), nn.ReLU(), nn.Linear(TEXT_WIDTH, 2 * TEXT_WIDTH)
        )
        self.objects = nn.Parameter(torch.randn(len(ATTRIBUTES), TEXT_WIDTH))
        self.marker = nn.Sequential(
            nn.ReLU(), nn.Linear(TEXT_WIDTH, 32), nn.ReLU(), nn.Linear(32, 1)
        )
        self.navigator = Navigator(1)

    def forward(self, rooms: Rooms, sentences: Tensor) -> Tensor:
        """(rooms, 1, actions), from an encoded sentence for each room."""
        values: Tensor = self.navigator(rooms, self._marks(sentences, rooms["kinds"]))
        return values

    @cached_property
    @torch.no_grad()
    def marks(self) -> Tensor:
        """The usual mark of an unwanted object, and of a wanted one, once it is trained."""
        marks = self._marks(encode_texts([task.instruction for task in TASKS]), _EVERY_KIND)
        wanted = torch.from_numpy(WANTED)
        return torch.stack([marks[~wanted].median(), marks[wanted].median()])

    @torch.no_grad()
    def wanted(self, text: str) -> Flags:
        """The kinds whose marks are nearer that of a wanted object."""
        unwanted, wanted = self.marks
        marks = self._marks(encode_texts([text]), _EVERY_KIND)[0]
        return np.asarray((marks - wanted).abs() < (marks - unwanted).abs())

    def follow(self, texts: Sequence[str]) -> Policy:
        """Act on `texts`, one for each row of a batch."""
        sentences = encode_texts(texts)

        @torch.no_grad()
        def act(rooms: Rooms, rows: Integers) -> Integers:
            values = self(rooms, sentences[torch.from_numpy(rows)])
            return np.asarray(values[:, 0].numpy().argmax(axis=1))

        return act

    def _marks(self, sentences: Tensor, kinds: Integers) -> Tensor:
        scale, shift = self.reader(sentences)[:, None].chunk(2, dim=2)
        objects = torch.from_numpy(HAS.T[kinds]).float() @ self.objects
        marks: Tensor = self.marker(torch.addcmul(shift, objects, scale)).squeeze(2)
        return marks


def encode_texts(texts: Sequence[str]) -> Tensor:
    encoded = {text: encode(respell(text, VOCABULARY)[0]) for text in set(texts)}
    return torch.stack([encoded[text] for text in texts])


class TaskProblem(nn.Module):
    """Episodes of the given tasks. An aim numbers a task and one of its wordings."""

    acting_head = 0

    def __init__(self, network: LanguageDQN, tasks: Sequence[int], seed: int) -> None:
        super().__init__()
        self.network = network
        self._tasks = np.array(tasks)
        rng = np.random.default_rng(seed)
        self._sentences = torch.stack(
            [
                encode([word for word in words if word not in _FILLER or rng.random() >= dropout])
                for dropout in np.linspace(0, 1, _WORDINGS)
                for words in (split_words(task.instruction) for task in TASKS)
            ]
        )

    def forward(self, rooms: Rooms, aims: Integers) -> Tensor:
        sentences = self._sentences.index_select(0, torch.from_numpy(aims.astype(np.int64)))
        values: Tensor = self.network(rooms, sentences)
        return values

    def deal(self, rng: np.random.Generator, count: int) -> tuple[Rooms, Integers]:
        tasks = rng.choice(self._tasks, count)
        return deal(rng, WANTED[tasks]), tasks

    def relabel(self, rng: np.random.Generator, rooms: Rooms, aims: Integers) -> Integers:
        reworded = rng.random(len(aims)) < 0.5
        return aims + len(TASKS) * reworded * rng.integers(_WORDINGS, size=len(aims))

    def rewards(self, after: Rooms, aims: Integers) -> NDArray[np.float32]:
        picked = picked_kinds(after)
        return task_reward(picked, WANTED[aims % len(TASKS), picked])[:, None]
