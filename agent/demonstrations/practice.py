"""The tutorial's partner: the scripted executor, for a fixed list of commands."""

from collections.abc import Mapping, Sequence

from agent.demonstrations.executor import carry_out
from agent.language.meaning import Meaning
from agent.language.tokens import words
from agent.policy.parts import to_clauses
from game_server.minirts.state import Records


class PracticePartner:
    """Keeps house under any command that is not on its list."""

    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self._meanings = {tuple(words(text)): meaning for text, meaning in meanings.items()}

    def knows(self, text: str) -> bool:
        return tuple(words(text)) in self._meanings

    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        meanings = [self._meanings.get(tuple(words(text or "")), ()) for text in commands]
        return carry_out(observations, to_clauses(meanings))
