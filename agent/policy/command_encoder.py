"""The command encoder: an LSTM that marks the words of each part of a plan, then reads the part."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agent.language.meaning import Clause, Verb
from agent.language.tokens import BUCKETS, MARKS, Tokens, tokenise
from agent.policy.part_fields import POINTED_WIDTH, POINTERS, PartFields, likeliest
from agent.policy.parts import PART_WIDTH, Vectors, to_clauses, to_vectors
from agent.policy.word_table import TABLE_WIDTH, WordTable
from game_server.minirts.rules import MAX_PARTS, NOTHING
from game_server.minirts.state import Records

COMMAND_WIDTH = 128  # of a format-1 encoder's output
FORMAT_1_WORDS = 40

PIECE_WIDTH = 40
LSTM_WIDTH = 96
STATE_WIDTH = 2 * LSTM_WIDTH
HEADS = 8
HIDDEN_WIDTH = 256
SLOTS = MAX_PARTS + 1  # the last holds whatever follows the parts that a plan can have
LEAST_CONFIDENCE = 0.3  # a part whose likeliest reading is less likely than this is UNKNOWN
REMEMBERED_TEXTS = 1024
TEXTS_AT_ONCE = 512

_UNKNOWN, _NO_PART = to_clauses([(Clause(Verb.UNKNOWN),)])[0, :2]


class Reading(NamedTuple):
    clauses: Records  # (texts, SLOTS) of CLAUSE
    members: NDArray[np.bool_]  # (all words, SLOTS): the parts to which each word belongs


class CommandEncoder(nn.Module):
    """Without `reads_plans` it has the layers of checkpoint format 1, which give a single code."""

    def __init__(self, reads_plans: bool = True) -> None:
        super().__init__()
        self.reads_plans = reads_plans
        piece_width, word_width, layers = (PIECE_WIDTH, 96, 2) if reads_plans else (64, 64, 1)
        self.pieces = nn.EmbeddingBag(BUCKETS, piece_width, mode="mean")
        self.norm = nn.LayerNorm(word_width)
        self.lstm = nn.LSTM(word_width, LSTM_WIDTH, layers, batch_first=True, bidirectional=True)
        if reads_plans:
            nn.init.normal_(self.pieces.weight, std=0.1)
            self.table = WordTable()
            self.word = nn.Linear(PIECE_WIDTH + TABLE_WIDTH + len(MARKS), word_width)
            self.state = nn.Linear(STATE_WIDTH + word_width, SLOTS + HEADS + STATE_WIDTH)
            self.pointer = nn.Linear(STATE_WIDTH + word_width, POINTERS + POINTED_WIDTH)
            self.part = nn.Sequential(
                nn.Linear(2 * STATE_WIDTH, HIDDEN_WIDTH), nn.LayerNorm(HIDDEN_WIDTH), nn.GELU()
            )
            self.fields = PartFields(HIDDEN_WIDTH)
        else:
            self.summary = nn.Sequential(
                nn.Linear(STATE_WIDTH, 256), nn.ReLU(), nn.Linear(256, COMMAND_WIDTH), nn.Tanh()
            )
        self._recent: dict[str | None, Vectors] = {}
        self.register_load_state_dict_post_hook(_forget)  # type: ignore[no-untyped-call]

    @classmethod
    def for_weights(cls, tensors: Mapping[str, Tensor]) -> Self:
        """The encoder of a checkpoint of any format. RuntimeError if the tensors fit none."""
        encoder = cls(reads_plans="summary.0.weight" not in tensors)
        encoder.load_state_dict(tensors)
        return encoder

    def embed(self, commands: Sequence[str | None]) -> Tensor:
        """(commands, MAX_PARTS, PART_WIDTH). No command is all zero."""
        found = {text: self._recent.get(text) for text in commands}
        new = [text for text, vectors in found.items() if vectors is None and text is not None]
        if len(self._recent) + len(new) > REMEMBERED_TEXTS:
            self._recent = {}
        for start in range(0, len(new), TEXTS_AT_ONCE):
            texts = new[start : start + TEXTS_AT_ONCE]
            for text, vectors in zip(texts, self._vectors(texts), strict=True):
                found[text] = vectors
                if len(self._recent) < REMEMBERED_TEXTS:
                    self._recent[text] = vectors.copy()
        embeddings = np.zeros((len(commands), MAX_PARTS, PART_WIDTH), np.float32)
        for row, command in enumerate(commands):
            if command is not None:
                embeddings[row] = found[command]
        return torch.as_tensor(embeddings)

    @torch.no_grad()
    def read(self, texts: Sequence[str]) -> Reading:
        pooled, members = self(tokenise(texts))
        clauses, confidence = likeliest(self.choose(pooled))
        ended = clauses["verb"] == NOTHING
        ended[:, 0] = False
        unsure = (confidence < LEAST_CONFIDENCE) | np.isin(clauses["verb"], (Verb.UNKNOWN, NOTHING))
        clauses[unsure] = _UNKNOWN
        clauses[np.logical_or.accumulate(ended, axis=1)] = _NO_PART
        return Reading(clauses, (members > 0).cpu().numpy())

    def read_ahead(self, text: str) -> Reading:
        """`read` for a text that `embed` is about to be given, which then need not read it."""
        reading = self.read([text])
        if len(self._recent) >= REMEMBERED_TEXTS:
            self._recent = {}
        self._recent[text] = to_vectors(reading.clauses[:, :MAX_PARTS])[0]
        return reading

    def forward(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """(texts, SLOTS, width) for `choose`, and (all words, SLOTS) membership logits."""
        known = self.table(torch.tensor(tokens.keys))
        # Scaled so that spelling, meaning and punctuation start with about the same weight.
        features = (8 * self._spellings(tokens), 0.3 * known, 2 * torch.tensor(tokens.marks))
        words = self.norm(self.word(torch.cat(features, -1)))
        pooled = words.new_zeros(len(tokens.lengths), SLOTS, STATE_WIDTH)
        pointed = words.new_zeros(len(tokens.lengths), SLOTS, POINTERS * POINTED_WIDTH)
        members = words.new_zeros(len(words), SLOTS)
        for rows, places in _by_length(tokens):
            inputs = words[places]
            states = torch.cat([self.lstm(inputs)[0], inputs], -1)
            member, score, value = self.state(states).split([SLOTS, HEADS, STATE_WIDTH], -1)
            member = 4 * member
            present = member.amax(1).sigmoid()[..., None]
            pooled[rows] = _attend(member, score, value.unflatten(-1, (HEADS, -1))) * present
            score, value = self.pointer(states).split([POINTERS, POINTED_WIDTH], -1)
            pointed[rows] = _attend(member, score, value[:, :, None])
            members[places] = member
        # "Them", "the rest" and "when we have 5" depend on the part before.
        before = nn.functional.pad(pooled, (0, 0, 1, -1))
        return torch.cat([pooled, before, pointed], -1), members

    def choose(self, pooled: Tensor) -> list[Tensor]:
        """Log probabilities of each field's values, for any of the parts from `forward`."""
        part, pointed = pooled[..., : 2 * STATE_WIDTH], pooled[..., 2 * STATE_WIDTH :]
        pointed = torch.unflatten(pointed, -1, (POINTERS, -1))
        fields: list[Tensor] = self.fields(self.part(part), pointed)
        return fields

    @torch.no_grad()
    def _vectors(self, texts: Sequence[str]) -> Vectors:
        if self.reads_plans:
            return to_vectors(self.read(texts).clauses[:, :MAX_PARTS])
        tokens = tokenise(texts, FORMAT_1_WORDS)
        words, pooled = self.norm(self._spellings(tokens)), torch.zeros(len(texts), STATE_WIDTH)
        for rows, places in _by_length(tokens):
            pooled[rows] = self.lstm(words[places])[0].amax(1)
        vectors = np.zeros((len(texts), MAX_PARTS, PART_WIDTH), np.float32)
        vectors[:, 0, :COMMAND_WIDTH] = self.summary(pooled).cpu().numpy()
        return vectors

    def _spellings(self, tokens: Tokens) -> Tensor:
        vectors: Tensor = self.pieces(torch.tensor(tokens.pieces), torch.tensor(tokens.offsets))
        return vectors


def _attend(member: Tensor, score: Tensor, value: Tensor) -> Tensor:
    """(texts, SLOTS, heads * width): what each head finds among each part's words.

    `score` is (texts, words, heads), and `value` is (texts, words, heads or 1, width).
    """
    within = nn.functional.logsigmoid(member).mT[:, None]
    attention = (2 * score.mT[:, :, None] + within).softmax(-1)
    return (attention @ value.transpose(1, 2)).transpose(1, 2).flatten(2)


def _forget(encoder: CommandEncoder, _keys: object) -> None:
    encoder._recent = {}


def _by_length(tokens: Tokens) -> Iterator[tuple[Tensor, Tensor]]:
    """Texts of one length and the places of their words: faster on a CPU than packing them."""
    starts = np.cumsum(tokens.lengths) - tokens.lengths
    for length in np.unique(tokens.lengths):
        rows = np.flatnonzero(tokens.lengths == length)
        yield torch.tensor(rows), torch.tensor(starts[rows, None] + np.arange(length))
