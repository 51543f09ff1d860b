"""Candidates from an OpenAI-compatible chat endpoint."""

import hashlib
import json
import re
from collections import Counter
from pathlib import Path

from agent.cerlla.examples import Examples
from agent.cerlla.proposers import CANDIDATES, ProposerError
from agent.cerlla.proposers.prompt import conversation
from agent.remote.chat import ChatClient, ChatError, Message

REQUEST = f"Answer with {CANDIDATES} different candidates, best first, one a line and nothing else."
# List marks, then emphasis and quotes. The underscore of a symbol's name stays.
_DECORATION = re.compile(r"""^[\s*]*(\d+[.)]|[-•+])\**\s|[*"'`,]|\b_+|_+\b""")


class EndpointProposer:
    def __init__(
        self,
        url: str,
        model: str,
        key: str | None = None,
        seconds: float = 60,
        retries: int = 8,
        answers: Path | None = None,
    ) -> None:
        """`seconds` bounds each try.

        Each answer is kept in the folder `answers`. Learning is seeded, so a run that stopped
        goes on from there when it is started again, without paying for the same calls.
        """
        self._client = ChatClient(url.rstrip("/"), model, key, retries, seconds)
        self._answers = answers
        self._asked: Counter[str] = Counter()

    def propose(self, instruction: str, examples: Examples) -> list[str]:
        lines = self._answer(conversation(instruction, examples, REQUEST)).splitlines()
        cleaned = (_DECORATION.sub("", line).strip() for line in lines)
        return [line for line in cleaned if "symbol" in line.lower()][:CANDIDATES]

    def _answer(self, messages: list[Message]) -> str:
        if self._answers is None:
            return self._call(messages)
        request = json.dumps([self._client.url, self._client.model, messages])
        digest = hashlib.sha256(request.encode()).hexdigest()
        self._asked[digest] += 1  # asking again is a new draw
        kept = self._answers / f"{digest}.{self._asked[digest]}.txt"
        if not kept.exists():
            answer, unfinished = self._call(messages), kept.with_suffix(".part")
            self._answers.mkdir(parents=True, exist_ok=True)
            unfinished.write_text(answer, "utf-8")
            unfinished.replace(kept)
        return kept.read_text("utf-8")

    def _call(self, messages: list[Message]) -> str:
        try:
            return self._client.complete(messages).conclusion
        except ChatError as error:
            kept = f"The answers so far are kept in {self._answers}: run it again to go on. "
            raise ProposerError(f"{kept if self._asked.total() > 1 else ''}{error}") from error
