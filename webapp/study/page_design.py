"""The pages that a researcher adds to a study: instructions, questionnaires and checks."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from webapp.study.fields import Folded, Keyword, Line, Name, Names, Part
from webapp.study.markdown import Markdown
from webapp.study.questions import Question

When = Literal["before_play", "after_game", "after_executor", "after_ranking", "end"]

# The pages that the design's own `instructions` and `questions` make.
FIRST_PAGE, LAST_PAGE = "instructions", "questions"


class PageDesign(Part):
    id: Name
    kind: Annotated[Literal["instructions", "questionnaire", "check"], Folded] = "instructions"
    when: Annotated[When, Keyword] = "before_play"
    # Whose games `after_game` and `after_executor` mean. None is the last stage with executors.
    stage: Annotated[Literal["practice", "scored", "both"] | None, Folded] = None
    title: Line | None = None
    text: Markdown = ""
    questions: tuple[Question, ...] = Field(default=(), max_length=40)
    shuffle: bool = False
    retries: int = Field(default=2, ge=0, le=10)  # of a check
    only_in: Names = Field(default=(), max_length=12)  # conditions; none means all

    @property
    def repeats(self) -> bool:
        return self.when in ("after_game", "after_executor")

    @property
    def rows(self) -> list[Question]:
        return [row for question in self.questions for row in question.rows]

    @model_validator(mode="before")
    @classmethod
    def _infer_kind(cls, fields: Any) -> Any:  # noqa: ANN401
        asks = isinstance(fields, dict) and fields.get("questions")
        return {"kind": "questionnaire"} | fields if asks else fields

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.kind == "instructions":
            if self.questions:
                raise ValueError("questions: instructions have none. Make it a questionnaire")
            if not self.text:
                raise ValueError("text: instructions need some text")
        elif not self.questions:
            raise ValueError(f"questions: a {self.kind} needs at least one")
        if self.stage and not self.repeats:
            raise ValueError("stage: only for a page after each game or each executor")
        if self.kind == "check":
            for number, question in enumerate(self.questions, 1):
                if not all(row.expected for row in question.rows):
                    raise ValueError(f"questions.{number}.expected: a check needs the right answer")
        return self
