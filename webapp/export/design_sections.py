"""The codebook's sections on a design's questions, scales and conditions."""

from webapp.export import markdown
from webapp.study.answering import number_rule
from webapp.study.conditions import Condition
from webapp.study.design import Design
from webapp.study.page_design import PageDesign
from webapp.study.questions import Question
from webapp.study.scales import Scale

_ITEMS = "As the design now has them. Each row of questionnaires.csv has the wording it answered."
_SCALES = (
    "A reversed item counts as lowest + highest - answer. Where a score allows missing items, each "
    "counts as the mean of the rest."
)
_RULES = {"mean": "The mean", "sum": "The sum", "percent": "The mean, as 0 to 100 of the range"}


def design_sections(design: Design) -> list[str]:
    items = [
        (
            f"`{row.id}`",
            markdown.plain(f"{question.text} / {row.text}" if question.items else row.text),
            markdown.plain(_answers(row, page)),
            f"`{page.id}`",
        )
        for page in design.all_pages
        for question in page.questions
        for row in question.rows
    ]
    blocks = []
    if items:
        table = markdown.table(("Id", "Wording", "Answers", "Page"), items)
        blocks += ["## Questionnaire items", _ITEMS, table]
    if design.scales:
        table = markdown.table(("Id", "Items", "Score"), list(map(_scale, design.scales)))
        blocks += ["## Scales", _SCALES, table]
    if design.conditions:
        rows = [(f"`{each.id}`", _differences(design, each)) for each in design.conditions]
        blocks += ["## Conditions", markdown.table(("Id", "What it changes"), rows)]
    return blocks


def _answers(question: Question, page: PageDesign) -> str:
    labels = (
        [f"{point} ({label})" for point, label in question.point_labels.items()]
        if question.kind == "scale"
        else []
    )
    offered = {
        "scale": (", " if question.labels else " to ").join(labels),
        "choice": "; ".join(question.options),
        "several": f"Any of: {'; '.join(question.options)}",
        "slider": f"A slider for {number_rule(question)} ({question.low} to {question.high})",
        "number": number_rule(question).capitalize(),
        "text": "Free text",
    }[question.kind]
    if question.prefer_not_to_say:
        offered += ". May be declined"
    if question.expected:
        check = "A comprehension" if page.kind == "check" else "An attention"
        offered += f". {check} check, passed by: " + question.expected.replace("\n", "; ")
    return offered


def _scale(scale: Scale) -> tuple[str, str, str]:
    items = (f"`{item}`" + " (reversed)" * (item in scale.reversed) for item in scale.items)
    needed = scale.min_answered or len(scale.items)
    return f"`{scale.id}`", ", ".join(items), f"{_RULES[scale.score]}, given {needed} answered"


def _differences(design: Design, condition: Condition) -> str:
    changes = [
        f"`{name}`: {markdown.plain(', '.join(value) if isinstance(value, list) else str(value))}"
        for name, value in condition.model_dump(mode="json", exclude={"id"}).items()
    ]
    changes += [f"the page `{page.id}`" for page in design.pages if condition.id in page.only_in]
    return "; ".join(changes) or "Nothing"
