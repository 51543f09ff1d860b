"""What a commander is, and how its commands reach a batch of games."""

from collections.abc import Callable, Sequence

from game_server.minirts.batch import Games
from game_server.minirts.state import Record, Records

Texts = Sequence[str | None]
# From a batch's observations, game numbers and commands in force, to its next commands.
Commander = Callable[[Records, Sequence[int], Texts], Texts]
# A commander of one game, given its observation and number.
Rule = Callable[[Record, int], str | None]


def by_rule(rule: Rule) -> Commander:
    return lambda observations, games, _: list(map(rule, observations, games))


def no_command(observations: Records, games: Sequence[int], in_force: Texts) -> Texts:
    return [None] * len(games)


def instruct(batch: Games, commander: Commander, games: Sequence[int], in_force: Texts) -> Texts:
    """From a commander, the same text on consecutive decisions is one command."""
    texts = commander(batch.observe(), games, in_force)
    changed = [new != old for new, old in zip(texts, in_force, strict=True)]
    batch.set_commands(changed, [text is not None for text in texts])
    return texts
