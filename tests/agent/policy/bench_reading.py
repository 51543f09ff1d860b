"""How often a checkpoint's command encoder reads a text exactly, with no game played.

Run `.venv/bin/python -m tests.agent.policy.bench_reading CHECKPOINT [SET_OF_PHRASINGS ...]`.
"""

import sys
from pathlib import Path
from random import Random

from safetensors.torch import load_file

from agent.evaluation.phrasings import read_phrasings
from agent.language.grammar import phrase
from agent.language.lines import Line, fill
from agent.language.meaning import Clause, Verb
from agent.language.random_plans import random_meaning
from agent.policy.command_encoder import CommandEncoder
from agent.policy.parts import to_meaning

TEXTS = 2000
UNKNOWN = Clause(Verb.UNKNOWN)
IDLE = ((UNKNOWN,), (Clause(Verb.CHAT),))


def from_grammar(noise):
    rng = Random(12345)
    meanings = [random_meaning(rng) for _ in range(TEXTS)]
    return [(meaning, phrase(meaning, rng, noise)) for meaning in meanings]


def withheld():
    rng, rows = Random(0), Path(__file__).with_name("withheld_lines.txt").read_text("utf-8")
    return [fill(Line(*row.split(" | ", 1)), rng) for row in rows.splitlines()[1:]]


def report(name, encoder, cases):
    # An unknown part is never carried out, so its start does not matter.
    meant = [tuple(UNKNOWN if c.verb == Verb.UNKNOWN else c for c in m) for m, _ in cases]
    read = map(to_meaning, encoder.read([text for _, text in cases]).clauses)
    pairs = list(zip(meant, read, strict=True))
    clear = [got for wanted, got in pairs if wanted not in IDLE and UNKNOWN not in wanted]
    unknown = [got for wanted, got in pairs if wanted == (UNKNOWN,)]
    shares = {
        "exact": [wanted == got for wanted, got in pairs],
        "declined": [got in IDLE or UNKNOWN in got for got in clear],
        "unknown left alone": [all((part,) in IDLE for part in got) for got in unknown],
    }
    print(name, *(f"{what} {sum(hits)}/{len(hits)}" for what, hits in shares.items()), sep="; ")


if __name__ == "__main__":
    weights = load_file(sys.argv[1]).items()
    encoder = CommandEncoder.for_weights(
        {name.removeprefix("reader."): t for name, t in weights if name.startswith("reader.")}
    )
    report("grammar", encoder, from_grammar(noise=False))
    report("grammar, mistyped", encoder, from_grammar(noise=True))
    report("withheld free lines", encoder, withheld())
    for name in sys.argv[2:]:
        report(name, encoder, [(each.meaning, each.text) for each in read_phrasings(name)])
