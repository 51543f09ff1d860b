"""Every kind of step that a study can ask of a participant, by name."""

from webapp.study.steps.base import Step
from webapp.study.steps.check import Check
from webapp.study.steps.games import Demonstration, PracticeGame, ScoredGame, Tutorial
from webapp.study.steps.instructions import Instructions
from webapp.study.steps.outage import Outage
from webapp.study.steps.questionnaire import Questionnaire
from webapp.study.steps.ranking import RankingStep
from webapp.study.steps.rating import RatingStep

FINISHED = "finished"  # where a participant is once no step is left

_KINDS: tuple[type[Step], ...] = (
    Instructions,
    Check,
    Tutorial,
    PracticeGame,
    RatingStep,
    RankingStep,
    ScoredGame,
    Demonstration,
    Questionnaire,
    Outage,
)
STEP_KINDS = {kind.name: kind for kind in _KINDS}


def whereabouts() -> dict[str, str]:
    """Each value of `Participant.step`, in words."""
    return {name: kind.whereabouts for name, kind in STEP_KINDS.items()} | {FINISHED: "done"}
