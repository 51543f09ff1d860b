"""The fields of a design that keep a slow or talking executor from giving itself away."""

from pydantic import Field

from webapp.study.fields import Part

USUAL_REACTION_SECONDS = 4.0


class Waiting(Part):
    # None: the usual time if any executor is a chat model or keeps state, and else no wait.
    reaction_seconds: float | None = Field(default=None, ge=0, le=60)
    replies: bool = False
    max_calls: int | None = Field(default=None, ge=1, le=100_000_000)  # None: see play.calls
