"""The last entry of a game's log."""

from game_server.live.protocols import Frame
from webapp.core.texts import N_
from webapp.games.registry import game_spec
from webapp.games.spec import Summary
from webapp.play.feed import Entry
from webapp.storage.models import Game
from webapp.storage.states import Outcome, Reason

_INTERRUPTED = Summary(
    N_("Game interrupted"),
    N_("This game had to be stopped. It does not count, and your commands are saved."),
)


def result_entry(
    game: Game, outcome: Outcome | None, reason: Reason | None, tick: int, whole: Frame | None
) -> Entry:
    """`whole` is the game's last frame, without fog."""
    summary = _INTERRUPTED
    if outcome and reason:
        summary = game_spec(game.world).summary(game, outcome, reason, whole)
    return {
        "kind": "result",
        "outcome": outcome,
        "reason": reason,
        "tick": tick,
        "headline": summary.headline,
        "cause": summary.cause,
        "tips": list(summary.tips),
        "armies": summary.armies,
    }
