from random import Random

import pytest
import torch

from agent.language.tokens import tokenise
from agent.language.vocabulary import known_words
from agent.policy.command_encoder import SLOTS
from agent.training import encoder as training
from agent.training import run
from agent.training.encoder import train_encoder
from agent.training.encoder_examples import draw_examples, lexicon


def test_every_word_of_an_example_is_labelled_and_every_part_has_words():
    examples = draw_examples(1000, Random(0))
    lengths = tokenise([example.text for example in examples]).lengths
    assert lengths.tolist() == [len(example.members) for example in examples]
    for example in examples:
        for slot in range(min(len(example.meaning), SLOTS)):
            assert any(mask >> slot & 1 for mask in example.members), example.text
    assert any(mask >> SLOTS - 1 for example in examples for mask in example.members)


def test_words_that_the_grammar_lacks_are_sorted_by_their_likeness_to_its_own():
    synonyms, strangers, adverbs = lexicon()
    assert "defended" in [word for group in synonyms.values() for word in group]
    assert "compiler" in strangers
    assert "awkwardly" in adverbs
    assert known_words().isdisjoint(strangers)


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "GROUP", 4)
    monkeypatch.setattr(training, "PHRASINGS_PER_STEP", 1)
    monkeypatch.setattr(run, "SAVE_SECONDS", 0)
    phrasings = 3 * 4 * training.GROUPS_PER_BATCH
    whole, _ = train_encoder(tmp_path / "whole", 1, phrasings)

    steps = iter(range(2))

    def two_steps_only(count, rng):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return draw_examples(count, rng)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "draw_examples", two_steps_only)
        train_encoder(tmp_path / "cut", 1, phrasings)
    assert (tmp_path / "cut/reader.state").exists()
    resumed, finished = train_encoder(tmp_path / "cut", 1, phrasings)
    assert finished.samples == phrasings
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)
    assert whole.table.vectors.any()
