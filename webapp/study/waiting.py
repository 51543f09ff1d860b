"""The fields of a design that keep a slow or talking executor from giving itself away."""

from pydantic import Field

from webapp.core.texts import N_
from webapp.storage.models import Game
from webapp.study.fields import Part

USUAL_REACTION_SECONDS = 4.0
# Added to the consent text, whatever it is, if any executor is a chat model.
CHAT_NOTICE = N_(
    "**A language model.** In some games, what you type and the state of the game are sent to a "
    "language model, which another organisation may run. Erasing your records here does not erase "
    "what it has received."
)


class Waiting(Part):
    # None: the usual time if any executor is a chat model or keeps state, and else no wait.
    reaction_seconds: float | None = Field(default=None, ge=0, le=60)
    replies: bool = False
    max_calls: int | None = Field(default=None, ge=1, le=100_000_000)  # None: see play.calls

    def apply_waiting(self, game: Game, slow_executor: bool) -> None:
        """`slow_executor` says whether the study has one, and not whether it plays this game."""
        usual = USUAL_REACTION_SECONDS * slow_executor
        game.reaction_seconds = usual if self.reaction_seconds is None else self.reaction_seconds
        game.replies, game.any_words = self.replies, slow_executor
