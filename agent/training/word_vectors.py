"""The shipped word vectors. `python -m agent.training.word_vectors` makes them anew.

Only that needs a download and the `llm` extra. They come from all-MiniLM-L6-v2 (Apache 2.0).
"""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from agent.language.tokens import word_key
from agent.language.vocabulary import known_words
from agent.policy.word_table import TABLE_WIDTH, TABLE_WORDS, WordTable

PATH = Path(__file__).parent.parent / "weights" / "word_vectors.safetensors"
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
CASED_MODEL = "openai-community/gpt2"  # only its vocabulary is used, to tell words from names


def shipped_table() -> WordTable:
    table = WordTable()
    table.load_state_dict(load_file(PATH))
    return table


def shipped_words() -> list[str]:
    """The grammar's words, then others from the commonest down."""
    with safe_open(PATH, "pt") as file:
        return str(file.metadata()["words"]).split()


def make_table() -> None:
    words = _choose_words()
    table = WordTable()
    table.fill(torch.tensor([word_key(word) for word in words]), _narrowed(_model_vectors(words)))
    notice = f"Cut down from {MODEL}, under the Apache License 2.0"
    save_file(table.state_dict(), PATH, {"words": " ".join(words), "notice": notice})


def _choose_words() -> list[str]:
    from transformers import AutoTokenizer

    uncased, cased = (AutoTokenizer.from_pretrained(name).vocab for name in (MODEL, CASED_MODEL))
    by_id: list[str] = sorted(uncased, key=lambda word: uncased[word])
    whole = [word for word in by_id if word.isascii() and word.isalpha()]
    common = [word for word in whole if f"\u0120{word}" in cased]  # lower case, after a space
    numbers = map(str, (*range(100), *range(100, 2001, 50)))
    by_key = {word_key(w): w for w in (*sorted(known_words()), *numbers, *common, *whole)}
    return list(by_key.values())[:TABLE_WORDS]


@torch.no_grad()
def _model_vectors(words: list[str]) -> Tensor:
    """The model's input for a word knows its part of speech, and its output knows its synonyms."""
    from transformers import AutoModel, AutoTokenizer

    model, tokenizer = AutoModel.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
    rows = []
    for start in range(0, len(words), 256):
        batch = tokenizer(words[start : start + 256], padding=True, return_tensors="pt")
        used = batch["attention_mask"][..., None]
        pieces = batch["input_ids"] > tokenizer.mask_token_id  # above the special tokens
        inputs = model.get_input_embeddings()(batch["input_ids"]) * pieces[..., None]
        rows.append(torch.stack([inputs.sum(1), (model(**batch)[0] * used).sum(1)], 1))
    halves = nn.functional.normalize(torch.cat(rows), dim=-1)
    return nn.functional.normalize(halves - halves.mean(0), dim=-1).flatten(1)


def _narrowed(vectors: Tensor) -> Tensor:
    """The principal components, each of variance 1, and every word of one length."""
    _, axes = torch.linalg.eigh(vectors.T @ vectors)
    components = vectors @ axes[:, -TABLE_WIDTH:]
    narrow: Tensor = nn.functional.normalize(components / components.std(0)) * TABLE_WIDTH**0.5
    return narrow


if __name__ == "__main__":
    make_table()
