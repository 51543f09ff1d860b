"""A chat model as an executor: it rewords each command, and a network carries that out."""

import json
import os
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agent.remote.answers import SCHEMA, read_answer
from agent.remote.chat import ChatClient, ChatError, Message
from agent.remote.executor_file import ExecutorFile
from agent.remote.view import in_words
from game_server.live.protocols import Answer, Executor, Listener
from game_server.minirts.state import Records

RETRIES = 3  # within the deadline


@dataclass
class _Exchange:
    command: str
    answer: Answer | None = None  # None if it failed, or was replaced before it was answered


class Conversation:
    """One game's. Only the newest message describes the game, so that a prompt stays short."""

    def __init__(self, file: ExecutorFile) -> None:
        self._file = file
        self._exchanges: deque[_Exchange] = deque(maxlen=file.memory)
        self._lock = threading.Lock()

    def hear(self, observation: Records, command: str, number: int) -> Answer:
        with self._lock:
            prompt = self._prompt(in_words(observation[0]), command)
            self._exchanges.append(exchange := _Exchange(command))
        try:
            completion = self._client().complete(prompt, self._file.deadline_seconds, self._options)
        except ChatError as error:
            return Answer(failure=str(error), prompt=prompt)
        answer = read_answer(completion.conclusion)
        with self._lock:
            if self._exchanges and self._exchanges[-1] is exchange:
                exchange.answer = answer
        return replace(
            answer,
            prompt=prompt,
            text=completion.text,
            prompt_tokens=completion.prompt_tokens,
            answer_tokens=completion.answer_tokens,
        )

    def end(self, outcome: str | None) -> None:
        """The endpoint keeps nothing, so there is nothing to tell it."""

    def _prompt(self, view: str, command: str) -> list[Message]:
        """Roles alternate, as some servers insist: an unanswered command joins the next."""
        messages, unanswered = [{"role": "system", "content": self._file.prompt}], ""
        for exchange in self._exchanges:
            unanswered += f"Player: {exchange.command}\n"
            if answer := exchange.answer:
                said = json.dumps(
                    {"command": answer.command, "say": answer.say}, ensure_ascii=False
                )
                messages.append({"role": "user", "content": unanswered.strip()})
                messages.append({"role": "assistant", "content": said})
                unanswered = ""
        return [*messages, {"role": "user", "content": f"{view}\n\n{unanswered}Player: {command}"}]

    def _client(self) -> ChatClient:
        """The key is read only now, so that a report or a server's start needs none."""
        variable = self._file.key_variable
        key = os.environ.get(variable, "").strip() if variable else None
        if key == "":
            raise ChatError(f"the environment variable {variable}, for the key, is not set")
        return ChatClient(self._file.url, self._file.model, key, RETRIES)

    @property
    def _options(self) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if self._file.temperature is not None:
            options["temperature"] = self._file.temperature
        if self._file.constrain:
            schema = {"name": "answer", "strict": True, "schema": SCHEMA}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        return options | self._file.options


class ChatExecutor:
    replies = True

    def __init__(self, file: ExecutorFile, carrier: Executor, sha256: str) -> None:
        self.file, self.carrier, self.sha256 = file, carrier, sha256
        self.deadline_seconds, self.parallel = file.deadline_seconds, file.parallel

    def start(self, game_id: str) -> tuple[Listener, Executor]:
        return Conversation(self.file), self.carrier

    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        """Autopilot, in which the model has no part. It never calls the endpoint."""
        if any(command is not None for command in commands):
            raise TypeError("a chat model hears commands only in a game that `start` has begun")
        return self.carrier.decide(observations, commands)
