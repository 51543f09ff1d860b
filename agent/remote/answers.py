"""Reading a model's text as a command and a reply."""

import json
from itertools import islice
from re import finditer
from typing import Any

from game_server.live.listening import MAX_REPLY_LENGTH, plain_text
from game_server.live.protocols import Answer

MAX_COMMAND_LENGTH = 200  # as for a player
MAX_OBJECTS_TRIED = 20
SCHEMA = {
    "type": "object",
    "properties": {"command": {"type": ["string", "null"]}, "say": {"type": "string"}},
    "required": ["command", "say"],
    "additionalProperties": False,
}
_NO_COMMAND = ("", "null", "none")


def read_answer(text: str) -> Answer:
    """The first object with either key counts, whatever surrounds it. Prose commands nothing."""
    found = _first_object(text)
    if found is None:
        prose = "" if "{" in text else _unmarked(text, MAX_REPLY_LENGTH)
        return Answer(say=prose, unreadable=True)
    command, say = found.get("command"), found.get("say")
    words = _unmarked(command, MAX_COMMAND_LENGTH) if isinstance(command, str) else ""
    return Answer(
        command=None if words.lower() in _NO_COMMAND else words,
        say=_unmarked(say, MAX_REPLY_LENGTH) if isinstance(say, str) else "",
        unreadable=not isinstance(command, str | None),
    )


def _first_object(text: str) -> dict[str, Any] | None:
    decoder = json.JSONDecoder(strict=False)
    for brace in islice(finditer(r"\{", text), MAX_OBJECTS_TRIED):
        try:
            found, _ = decoder.raw_decode(text, brace.start())
        except (ValueError, RecursionError):
            continue
        found = {name.strip("* ").lower(): value for name, value in found.items()}
        if "command" in found or "say" in found:
            return found
    return None


def _unmarked(text: str, limit: int) -> str:
    return plain_text(text.replace("**", "").replace("`", ""), limit)
