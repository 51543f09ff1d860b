"""The client for OpenAI-compatible chat endpoints."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Annotated, Any

import openai
import openai.resources.chat  # the library would load it during the first, timed, call
from pydantic import BaseModel, Field, ValidationError

from game_server.live.listening import plain_text

MAX_RESPONSE_BYTES = 1_000_000
Message = dict[str, str]

_THOUGHTS_END = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_THOUGHTS_START = re.compile(r"<think(?:ing)?>", re.IGNORECASE)


class ChatError(RuntimeError):
    """An endpoint gave no answer. The message names the cause, and never holds the key."""


@dataclass(frozen=True)
class Completion:
    text: str  # whole, with any reasoning
    prompt_tokens: int | None
    answer_tokens: int | None

    @property
    def conclusion(self) -> str:
        """Without the reasoning. A template may supply its opening tag, and a limit cut it off."""
        return _THOUGHTS_START.split(_THOUGHTS_END.split(self.text)[-1])[0].strip()


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part | str] | None = None


class _Choice(BaseModel):
    message: _Message


_Tokens = Annotated[int, Field(ge=0, lt=2**31)] | None


class _Usage(BaseModel):
    prompt_tokens: _Tokens = None
    completion_tokens: _Tokens = None


class _Response(BaseModel):
    """The library does not check a response, and compatible servers differ from OpenAI's."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        content = self.choices[0].message.content or ""
        parts = [content] if isinstance(content, str) else content
        return "".join(p if isinstance(p, str) else p.text * (p.type == "text") for p in parts)


@dataclass(frozen=True)
class ChatClient:
    """Any thread may call it. The library retries a timeout, 408, 409, 429 and every 5xx."""

    url: str  # the base, such as http://127.0.0.1:8080/v1
    model: str
    key: str | None = field(default=None, repr=False)
    retries: int = 4
    try_seconds: float | None = None

    def complete(
        self,
        messages: Sequence[Message],
        seconds: float | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Completion:
        """`seconds` bounds the whole call, retries included. `options` join the request's body."""
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise ChatError("the key has a character that cannot be sent in a header")
        # Only a task can be cancelled mid-response. Its thread keeps clear of a caller's loop.
        with ThreadPoolExecutor(1) as thread:
            call = asyncio.wait_for(self._post(messages, options), seconds)
            try:
                body = thread.submit(asyncio.run, call).result()
                response = _Response.model_validate_json(body)
            except Exception as error:
                cause = plain_text(self._hide_key(_cause(error, seconds)), 300)
                raise ChatError(f"{self.url} {cause}") from None
        usage = response.usage or _Usage()
        text = self._hide_key(response.text).replace("\0", "")
        return Completion(text, usage.prompt_tokens, usage.completion_tokens)

    async def _post(self, messages: Sequence[Any], options: Mapping[str, Any] | None) -> bytes:
        # Left to itself, the library would send OPENAI_API_KEY and the like to any address.
        key = self.key or "none"
        account: dict[str, Any] = {
            "Authorization": f"Bearer {key}",
            "OpenAI-Organization": openai.omit,
            "OpenAI-Project": openai.omit,
        }
        body = bytearray()
        async with (
            openai.AsyncOpenAI(
                base_url=self.url,
                api_key=key,
                max_retries=self.retries,
                timeout=self.try_seconds,
                default_headers=account,
                http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
            ) as client,
            client.chat.completions.with_streaming_response.create(
                model=self.model, messages=messages, extra_body=options
            ) as response,
        ):
            async for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_RESPONSE_BYTES:
                    raise ChatError(f"answered with more than {MAX_RESPONSE_BYTES:,} bytes")
        return bytes(body)

    def _hide_key(self, text: str) -> str:
        """Some servers quote it. A placeholder as short as a word is no secret."""
        return text.replace(self.key, "[key]") if self.key and len(self.key) > 5 else text


def _cause(error: Exception, seconds: float | None) -> str:
    match error:
        case ChatError():
            return str(error)
        case TimeoutError():
            return f"did not answer within {seconds:g} seconds"
        case openai.APIStatusError():
            return f"answered {error.status_code}: {error.response.text}"
        case ValidationError():
            return "did not answer with a chat completion"
        case openai.APITimeoutError():
            return "did not answer: the request timed out"
    return f"did not answer: {error.__cause__ or error}"
