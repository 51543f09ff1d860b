from random import Random

import numpy as np
import pytest
import torch
from safetensors.torch import save

from agent.language.notation import read_meaning
from agent.language.random_plans import random_meaning
from agent.language.tokens import tokenise, word_key, words
from agent.policy import command_encoder
from agent.policy.command_encoder import CommandEncoder
from agent.policy.part_fields import FIELDS, likeliest, to_labels
from agent.policy.parts import PART_WIDTH, to_clauses, to_meaning, to_vectors
from agent.policy.read_back import TOO_MANY_PARTS, PartReading, read_back
from agent.policy.word_table import TABLE_WIDTH, TABLE_WORDS, WordTable
from agent.training.encoder import reading_loss
from agent.training.encoder_examples import labelled
from agent.training.muon import Muon
from agent.training.run import descend
from game_server.minirts.rules import MAX_PARTS

# Each text as its parts. The fixture learns these by heart.
LESSONS = {
    ("get to 6 workers,", "then scout"): "train what=peasant count=6 total=1 + scout start=after",
    ("Retreat,", "dig a MOAT,", "defend"): "retreat + unknown + defend",
    ("¿Qué pasa?",): "unknown",
    ("stop, attack",): "attack",
    ("stop attack",): "no_attack",
    ("a,", "b,", "c,", "d,", "e,", "and f,", "g"): "scout + defend + stop + attack + retreat"
    " + group_up + spread_out",
}
TEXTS = [" ".join(parts) for parts in LESSONS]


@pytest.fixture(scope="module")
def taught():
    torch.manual_seed(0)
    encoder = CommandEncoder()
    batch = [
        labelled(read_meaning(meaning), [(part, 1 << at) for at, part in enumerate(parts)])
        for parts, meaning in LESSONS.items()
    ]
    optimiser = Muon(encoder, weight_decay=0)
    for step in range(40):
        descend(optimiser, reading_loss(encoder, batch)[0], 0.01 * (1 - step / 40))
    return encoder


def test_a_text_read_rightly_gives_the_vectors_of_its_meaning(taught):
    meanings = [read_meaning(meaning)[:MAX_PARTS] for meaning in LESSONS.values()]
    assert np.array_equal(taught.embed(TEXTS), to_vectors(to_clauses(meanings)))


def test_no_command_is_all_zero_and_any_text_has_a_first_part(taught):
    vectors = taught.embed([None, "", "?!", "\ud800", "go " * 5000, "打"])
    assert vectors.shape == (6, MAX_PARTS, PART_WIDTH)
    assert not vectors[0].any()
    assert vectors[1:, 0].any(-1).all()
    assert taught.embed([]).shape == (0, MAX_PARTS, PART_WIDTH)


def test_an_unsure_part_is_unknown():
    torch.manual_seed(0)
    untrained = CommandEncoder()
    assert set(to_meaning(untrained.read(["attack"]).clauses[0])) == set(read_meaning("unknown"))


def test_the_read_back_has_a_line_for_each_part(taught):
    first, second = read_back(taught, TEXTS[0])
    assert first == PartReading("Train peasants until there are 6", True, "")
    assert second.understood


def test_the_read_back_quotes_what_was_not_understood(taught):
    assert [(part.understood, part.words) for part in read_back(taught, TEXTS[1])] == [
        (True, ""),
        (False, "dig a MOAT"),
        (True, ""),
    ]
    assert read_back(taught, TEXTS[2]) == [PartReading("Not understood", False, "¿Qué pasa?")]


def test_parts_after_the_fifth_are_reported(taught):
    *parts, beyond = read_back(taught, TEXTS[-1])
    assert [part.understood for part in parts] == [True] * MAX_PARTS
    assert beyond == PartReading(TOO_MANY_PARTS, False, "and f, g")


def test_a_checkpoint_holds_the_whole_encoder_in_three_megabytes(taught):
    stored = {
        name: tensor.half() if tensor.is_floating_point() else tensor
        for name, tensor in taught.state_dict().items()
    }
    assert len(save(stored)) <= 3_000_000
    assert torch.equal(CommandEncoder.for_weights(stored).embed(TEXTS), taught.embed(TEXTS))


def test_a_recent_text_is_not_read_again_until_the_weights_change(taught, monkeypatch):
    monkeypatch.setattr(command_encoder, "REMEMBERED_TEXTS", 3)
    encoder, passes = CommandEncoder(), []
    encoder.register_forward_hook(lambda _, given, __: passes.append(len(given[0].lengths)))
    encoder.embed([TEXTS[0], None, TEXTS[0]]).zero_()
    assert encoder.embed(TEXTS[:1]).any()
    assert passes == [1]
    encoder.load_state_dict(taught.state_dict())
    assert torch.equal(encoder.embed(TEXTS), taught.embed(TEXTS))
    assert len(encoder._recent) == 3


def test_format_1_gives_its_code_of_the_first_40_words_as_the_only_part():
    torch.manual_seed(0)
    old = CommandEncoder.for_weights(CommandEncoder(reads_plans=False).state_dict())
    text = "make 2 archers, then attack! " * 10
    tokens = tokenise([" ".join(words(text)[:40])])
    with torch.no_grad():
        bags = old.pieces(torch.tensor(tokens.pieces), torch.tensor(tokens.offsets))
        code = old.summary(old.lstm(old.norm(bags)[None])[0].max(dim=1).values)
    vectors = old.embed([text]).flatten(1)
    assert torch.equal(vectors[:, :128], code)
    assert not vectors[:, 128:].any()
    assert read_back(old, text) == []


def test_every_field_of_every_meaning_can_be_chosen():
    rng = Random(0)
    clauses = to_clauses([random_meaning(rng) for _ in range(500)])
    labels = torch.tensor(to_labels(clauses)).unbind(-1)
    certain = [torch.eye(len(v))[i].log() for i, v in zip(labels, FIELDS.values(), strict=True)]
    chosen, confidence = likeliest(certain)
    assert np.array_equal(chosen, clauses)
    assert (confidence == 1).all()


def test_the_word_table_keeps_its_vectors_and_gives_zero_for_other_words():
    torch.manual_seed(0)
    keys = torch.tensor([word_key(f"word{number}") for number in range(TABLE_WORDS)])
    vectors, table = torch.randn(TABLE_WORDS, TABLE_WIDTH), WordTable()
    table.fill(keys, vectors)
    assert (table(keys) - vectors).square().mean() < 0.015
    assert not table(torch.tensor([0, word_key("other"), 2**32 - 1])).any()
