"""The pretrained word vectors. Only training needs them from outside a checkpoint."""

from collections.abc import Sequence

import torch
from torch import Tensor

from agent.cerlla.reading.vocabulary import VECTOR_WIDTH, Vocabulary, english

Vectors = dict[str, Tensor]


def from_model(model: str) -> Vectors:
    """A transformer's input vectors for whole English words, cut to their principal components."""
    from transformers import AutoModel, AutoTokenizer

    rows = AutoTokenizer.from_pretrained(model).get_vocab()
    words = sorted(w for w in rows if w.isascii() and w.isalpha() and w in english())
    table = AutoModel.from_pretrained(model).get_input_embeddings().weight.detach()
    table = torch.nn.functional.normalize(table[[rows[word] for word in words]])
    table -= table.mean(0)
    cut = table @ torch.linalg.eigh(table.T @ table).eigenvectors[:, -VECTOR_WIDTH:]
    return dict(zip(words, cut / cut.std(), strict=True))


def from_vocabulary(vocabulary: Vocabulary) -> Vectors:
    pairs = zip([*vocabulary.trained, *vocabulary.others], vocabulary.vectors[1:], strict=True)
    return dict(sorted((word, vector) for word, vector in pairs if vector.any()))


def build_vocabulary(trained: Sequence[str], vectors: Vectors) -> Vocabulary:
    vocabulary = Vocabulary(trained, sorted(vectors.keys() - set(trained)))
    vocabulary.vectors[vocabulary.numbers(list(vectors))] = torch.stack(list(vectors.values()))
    return vocabulary
