"""How a MiniRTS command is read for its player."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from agent.policy.command_encoder import CommandEncoder
from agent.policy.executor import NeuralExecutor
from agent.policy.parts import to_meaning
from agent.policy.read_back import in_words
from agent.policy.registry import LoadedExecutor
from game_server.minirts.rules import MAX_PARTS
from webapp.games.spec import Reading


def reader_among(executors: Iterable[LoadedExecutor]) -> Callable[[str], Reading] | None:
    """That of the first which reads plans. Plug-ins and format-1 checkpoints show no reading."""
    for executor in executors:
        if isinstance(executor, NeuralExecutor) and executor.reader.reads_plans:
            return _reader(executor.reader)
    return None


@cache
def _reader(encoder: CommandEncoder) -> Callable[[str], Reading]:
    @lru_cache(maxsize=1024)
    def read(text: str) -> Reading:
        reading = encoder.read_ahead(text)
        parts = in_words(reading, text)
        return Reading(
            lines=tuple(part.line for part in parts),
            not_understood=tuple(part.words for part in parts if not part.understood),
            hands_over=any(part.hands_over for part in parts),
            plan=to_meaning(reading.clauses[0])[:MAX_PARTS],
        )

    return read
