"""The tutorial's partner: the scripted executor, for the commands that the tutorial teaches."""

from collections.abc import Callable, Sequence

from agent.demonstrations.executor import carry_out
from agent.language.meaning import Meaning
from agent.policy.parts import to_clauses
from game_server.minirts.orders import new_orders
from game_server.minirts.state import Records


class PracticePartner:
    """`meaning_of` gives no parts for a command that is not taught, and then nothing is ordered."""

    def __init__(self, meaning_of: Callable[[str], Meaning]) -> None:
        self._meaning_of = meaning_of

    def knows(self, text: str) -> bool:
        return bool(self._meaning_of(text))

    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        meanings = [self._meaning_of(text or "") for text in commands]
        orders = carry_out(observations, to_clauses(meanings))
        orders[[not meaning for meaning in meanings]] = new_orders(1)[0]
        return orders
