"""Candidates from a local language model, which can only write valid expressions."""

from collections import defaultdict
from itertools import permutations
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from agent.cerlla.examples import Examples
from agent.cerlla.expressions import SYMBOLS
from agent.cerlla.proposers import CANDIDATES, ProposerError
from agent.cerlla.proposers.prompt import conversation

REQUEST = "Answer with the expression alone."
TEMPERATURE = 1.5  # small models are overconfident, and would repeat one candidate ten times

_LITERALS = [f"{sign}Symbol_{number}" for number in range(SYMBOLS) for sign in ("", "~")]
# Every task can be written with two symbols.
ALLOWED = _LITERALS + [
    f"{left} {operator} {right}"
    for left, right in permutations(_LITERALS, 2)
    if left[-1] != right[-1]
    for operator in "&|"
]


class LocalProposer:
    def __init__(self, model: str, seed: int) -> None:
        """`model` is a chat model's name on the Hugging Face Hub, or its folder."""
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(model)
            self._model = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise ProposerError(f"cannot load the model {model}: {error}") from error
        if not self._tokenizer.chat_template:
            raise ProposerError(f"{model} is not a chat model: it has no chat template")
        self._generator = torch.Generator().manual_seed(seed)
        self._end: int = self._tokenizer.eos_token_id
        self._next: dict[tuple[int, ...], set[int]] = defaultdict(set)  # by the tokens so far
        for text in ALLOWED:
            tokens = [*self._tokenizer.encode(text, add_special_tokens=False), self._end]
            for count, token in enumerate(tokens):
                self._next[tuple(tokens[:count])].add(token)

    @torch.no_grad()
    def propose(self, instruction: str, examples: Examples) -> list[str]:
        """The first is decoded greedily, and the rest sampled."""
        prompt: Any = self._tokenizer.apply_chat_template(
            conversation(instruction, examples, REQUEST),
            add_generation_prompt=True,
            return_dict=True,
            return_tensors="pt",
        )
        # `generate` would read the prompt once for each candidate, which is most of the work.
        output = self._model(**prompt, logits_to_keep=1)
        cache = output.cache
        cache.batch_repeat_interleave(CANDIDATES)
        logits = output.logits[:, -1].expand(CANDIDATES, -1)
        written: list[tuple[int, ...]] = [()] * CANDIDATES
        while True:
            written = [self._extend(t, logits[row], row > 0) for row, t in enumerate(written)]
            if all(tokens[-1] == self._end for tokens in written):
                return self._tokenizer.batch_decode([*map(list, written)], skip_special_tokens=True)
            last = torch.tensor([tokens[-1:] for tokens in written])
            logits = self._model(last, cache=cache).logits[:, -1]

    def _extend(self, tokens: tuple[int, ...], logits: torch.Tensor, draw: bool) -> tuple[int, ...]:
        allowed = sorted(self._next.get(tokens, {self._end}))
        chances = (logits[allowed] / TEMPERATURE).softmax(0)
        pick = chances.multinomial(1, generator=self._generator) if draw else chances.argmax()
        return (*tokens, allowed[int(pick)])
