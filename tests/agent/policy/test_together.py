"""Several executors deciding in one call."""

import copy

import torch

from agent.policy.executor import decide_together
from agent.policy.registry import load_executor
from game_server.minirts.game import MiniRTS
from game_server.minirts.state import join

COMMANDS = (None, "build a barrack, then train 2 spearmen", "scout the map", "play by yourself")


def test_executors_decide_together_as_each_does_alone():
    # The shipped ones need not have one gate, so here they are given it.
    first, *others = executors = [load_executor(name) for name in ("red", "switch", "rl")]
    for other in others:
        other.reader, other.gate = first.reader, first.gate
    seats = [(each, text, MiniRTS(7)) for text in COMMANDS for each in executors]
    for _, text, game in seats:
        game.set_command(text is not None)
    kinds = set()
    for _ in range(15):
        seen = join([game.observe() for _, _, game in seats])
        orders = decide_together([seat[0] for seat in seats], seen, [seat[1] for seat in seats])
        for (executor, text, game), order in zip(seats, orders, strict=True):
            assert order == executor.decide(game.observe(), [text])[0]
            kinds.add(int(order["kind"]))
            game.give(order)
            game.advance(50)
    assert len(kinds) >= 4


def test_only_equal_layers_are_shared():
    red = load_executor("red")
    twin = copy.deepcopy(red)
    with torch.no_grad():
        twin.gate.prior[0] += 1e-3
    twin.share_with(red)
    assert (twin.reader is red.reader, twin.gate is red.gate) == (True, False)


def test_a_text_that_was_read_ahead_is_embedded_alike_without_a_second_reading():
    reader = load_executor("red").reader
    expected = copy.deepcopy(reader).embed(COMMANDS[1:2])
    reader.read_ahead(COMMANDS[1])
    reader.read = None
    assert torch.equal(reader.embed(COMMANDS[1:2]), expected)
