"""Which stages a study has, and in what order."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from webapp.study.fields import Distinct, Folded, Part

Stage = Literal["tutorial", "practice", "ranking", "scored", "demonstration"]

USUAL_ORDER: list[Stage] = ["tutorial", "practice", "ranking", "scored", "demonstration"]
ORDER_WITHOUT_PRACTICE: list[Stage] = ["tutorial", "scored", "ranking", "demonstration"]

# The field that leaves each stage out when it is false or 0.
SWITCHES: dict[Stage, str] = {
    "tutorial": "tutorial",
    "practice": "practice_games",
    "ranking": "ranking",
    "scored": "scored_games",
    "demonstration": "demonstration_games",
}


class Stages(Part):
    tutorial: bool = True
    practice_games: int = Field(default=1, ge=0, le=5)
    scored_games: int = Field(default=2, ge=0, le=10)
    demonstration_games: int = Field(default=0, ge=0, le=10)
    rating: bool = True  # after each game with an executor
    ranking: bool = True
    stage_order: Annotated[tuple[Annotated[Stage, Folded], ...], Distinct] = ()

    @property
    def stages(self) -> list[Stage]:
        """Those that the study has, in order."""
        usual = USUAL_ORDER if self.practice_games else ORDER_WITHOUT_PRACTICE
        return [stage for stage in self.stage_order or usual if getattr(self, SWITCHES[stage])]

    @property
    def executor_stages(self) -> list[Stage]:
        return [stage for stage in self.stages if stage in ("practice", "scored")]

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        stages = self.stages
        for stage, switch in SWITCHES.items():
            if (count := getattr(self, switch)) and stage not in stages:
                off = "false" if count is True else 0
                raise ValueError(f"stage_order: list {stage!r}, or set {switch} = {off}")
        if not self.executor_stages:
            raise ValueError("practice_games: a study needs practice games, scored games or both")
        first = self.executor_stages[0]
        for earlier, later in (("tutorial", first), ("practice", "scored"), (first, "ranking")):
            if [stage for stage in stages if stage in (earlier, later)] == [later, earlier]:
                raise ValueError(f"stage_order: {earlier!r} must come before {later!r}")
        return self
