"""The controls of a design's lists: questions, pages, scales, conditions and contrasts."""

from dataclasses import replace
from typing import Any

from webapp.admin.design_form.controls import Control
from webapp.study.fields import Part
from webapp.study.page_design import PageDesign
from webapp.study.questions import FIELDS_OF_KINDS, Question
from webapp.study.scales import Scale

PACES = {"typing": "Paused while typing", "realtime": "Real time", "step": "Step by step"}
AS_THE_STUDY = {"": "As in the study"}
OUTCOMES = {
    "rank": "Obedience rank",
    "win_rate": "Win rate",
    "vote_share": "Share of commands followed",
    "rating": "Obedience rating",
}


def _defaults(model: type[Part]) -> dict[str, Any]:
    return {
        name: each.default for name, each in model.model_fields.items() if not each.is_required()
    }


def _for_its_kinds(control: Control) -> Control:
    kinds = FIELDS_OF_KINDS.get(control.name)
    return replace(control, only=kinds, clears=True) if kinds else control


_ID = Control("id", "Name in the data")
_WITH_ENDS = ("scale", "grid", "slider")
_WITH_QUESTIONS = ("questionnaire", "check")

_ITEMS = Control(
    "items",
    "Items",
    "rows",
    noun="Item",
    parts=(
        Control("text", "Wording", wide=True),
        _ID,
        Control("expected", "Right answer, if any", optional=True),
    ),
    pasted="New items, one a line",
)
_QUESTION = (
    Control("text", "Wording", wide=True),
    Control(
        "kind",
        "Answered by",
        "menu",
        menu={
            "scale": "A rating scale",
            "grid": "A grid of items",
            "choice": "One of a list",
            "several": "Several of a list",
            "slider": "A slider",
            "number": "A number",
            "text": "Free text",
        },
    ),
    _ID,
    Control("points", "Points", "number", "From 2 to 11."),
    Control("min", "Lowest", "number", "A slider's is 0 if empty.", optional=True),
    Control("max", "Highest", "number", "A slider's is 100 if empty.", optional=True),
    Control("low", "The low end means", only=_WITH_ENDS, optional=True),
    Control("high", "The high end means", only=_WITH_ENDS, optional=True),
    Control("options", "Options", "lines", "One a line."),
    _ITEMS,
    Control(
        "expected",
        "Right answer",
        "text",
        "Needed in a comprehension check. Elsewhere, leave it empty unless you want an attention "
        "check. Several go one a line.",
        optional=True,
        height=1,
    ),
    Control("explanation", "Explanation after a wrong answer", "text", only=("check",), height=2),
    Control("required", "Needs an answer", "tick", more=True),
    Control("prefer_not_to_say", "Offer “Prefer not to say”", "tick", more=True),
    Control("shuffle", "Options or items in a random order", "tick", more=True),
    Control("first", "Number of the lowest point", "number", more=True),
    Control("step", "In steps of", "number", more=True),
    Control("labels", "A label for every point", "lines", "One a line, lowest first.", more=True),
)
QUESTIONS = Control(
    "questions",
    "Questions",
    "rows",
    noun="Question",
    parts=tuple(map(_for_its_kinds, _QUESTION)),
    additions={"Add a question": _defaults(Question)},
    stem="q",
)

_NEW_PAGE = _defaults(PageDesign)
_ASKING = {"questions": [_defaults(Question)]}
PAGES = Control(
    "pages",
    "Pages",
    "rows",
    noun="Page",
    parts=(
        Control("title", "Heading, if any", optional=True, wide=True),
        Control(
            "kind",
            "Kind",
            "menu",
            menu={
                "instructions": "Instructions",
                "questionnaire": "Questionnaire",
                "check": "Comprehension check",
            },
        ),
        Control(
            "when",
            "Shown",
            "menu",
            menu={
                "before_play": "Before play",
                "after_game": "After each game",
                "after_executor": "After each executor's games",
                "after_ranking": "After the ranking",
                "end": "At the end",
            },
        ),
        Control(
            "stage",
            "In which games",
            "menu",
            menu={
                "": "Scored, or else practice",
                "practice": "Practice",
                "scored": "Scored",
                "both": "Both",
            },
            optional=True,
            only=("after_game", "after_executor"),
            clears=True,
        ),
        Control("retries", "Retries allowed", "number", only=("check",)),
        _ID,
        Control(
            "text",
            "Text",
            "text",
            "In Markdown, above any questions. After a game, {executor} stands for its label.",
        ),
        Control(
            "only_in",
            "Only for these conditions",
            "ticks",
            "Tick none to show it to everyone.",
            source="conditions",
            optional=True,
        ),
        replace(QUESTIONS, only=_WITH_QUESTIONS),
        Control("shuffle", "Questions in a random order", "tick", only=_WITH_QUESTIONS),
    ),
    additions={
        "Add instructions": _NEW_PAGE,
        "Add a questionnaire": _NEW_PAGE | _ASKING | {"kind": "questionnaire"},
        "Add a comprehension check": _NEW_PAGE
        | {"kind": "check", "questions": [_defaults(Question) | {"kind": "choice"}]},
    },
    stem="page",
)

SCALES = Control(
    "scales",
    "Scales",
    "rows",
    noun="Scale",
    parts=(
        _ID,
        Control(
            "score",
            "Scored as",
            "menu",
            menu={"mean": "The mean", "sum": "The sum", "percent": "A percentage of the range"},
        ),
        Control("min_answered", "Answers needed", "number", "Empty means all.", optional=True),
        Control("items", "Its items", "ticks", source="items"),
        Control("reversed", "Reversed items", "ticks", source="items"),
    ),
    additions={"Add a scale": _defaults(Scale)},
    stem="scale",
)

CONDITIONS = Control(
    "conditions",
    "Conditions",
    "rows",
    noun="Condition",
    parts=(
        _ID,
        Control("pace", "Its pace", "menu", menu=AS_THE_STUDY | PACES, optional=True),
        Control(
            "autopilot",
            "Its autopilot",
            hint="off, allowed, or a share such as 25%.",
            optional=True,
            needs="has_autopilot",
            more=True,
        ),
        Control(
            "read_back",
            "Shows how commands were read",
            "menu",
            menu=AS_THE_STUDY | {"yes": "Yes", "no": "No"},
            optional=True,
            more=True,
        ),
        Control(
            "instructions",
            "Its instructions",
            "text",
            "In Markdown. They replace the study's.",
            optional=True,
            or_none="No instructions",
        ),
        Control(
            "executors",
            "Only these executors",
            "ticks",
            "Tick none for all.",
            source="executors",
            optional=True,
            more=True,
        ),
        Control(
            "opponents", "Its opponents", "list", optional=True, needs="has_opponents", more=True
        ),
        Control(
            "examples",
            "Its example commands",
            "lines",
            "One a line.",
            optional=True,
            or_none="No examples",
            more=True,
        ),
    ),
    additions={"Add a condition": {}},
    stem="group",
)

CONTRASTS = Control(
    "contrasts",
    "Planned contrasts",
    "rows",
    "Compare two executors, two conditions, or two of each for their interaction. A single name "
    "restricts the test to it. With no contrast, the primary outcome is tested for any difference.",
    noun="Contrast",
    parts=(
        Control(
            "outcome",
            "Outcome",
            "menu",
            menu={"": "The primary outcome"} | OUTCOMES,
            source="outcomes",
            optional=True,
        ),
        Control(
            "margin",
            "Equivalence margin",
            "number",
            "In the outcome's units, with 10% as 0.1. Leave it empty to test for a difference.",
            optional=True,
        ),
        Control("executors", "Executors compared", "pair", source="executors"),
        Control("conditions", "Conditions compared", "pair", source="conditions", optional=True),
    ),
    additions={"Add a contrast": {}},
)

TEXTS = Control(
    "texts",
    "Reworded texts",
    "rows",
    "Any button, heading or message that participants see can have other words.",
    noun="Text",
    parts=(
        Control(
            "original",
            "The usual text",
            hint="Type a few of its words, and choose it from the list.",
            suggestions="fixed-texts",
            wide=True,
        ),
        Control(
            "instead",
            "Your words",
            "text",
            "Keep any {name} in braces where its value should go.",
            height=2,
        ),
    ),
    additions={"Reword a text": {}},
)
