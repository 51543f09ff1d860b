"""Between a design and the flat fields of its form, which are named as in the TOML file."""

import re
from typing import Any, NamedTuple

from werkzeug.datastructures import MultiDict

from webapp.core.refusal import Refusal
from webapp.games.registry import DEFAULT_GAME
from webapp.study.design import Design, checkpoints_by_name, parse_design

LABELS = {
    "slug": "Link name",
    "executors": "Executors",
    "questions": "Exit questionnaire",
    "title": "Title",
    "consent": "Consent text",
    "checkpoints": "Your own checkpoints",
    "tutorial": "Begin with the tutorial",
    "practice_games": "Practice games",
    "scored_games": "Scored games",
    "pace": "Pace",
    "demonstration_games": "Games as the executor",
    "opponents": "Opponents",
    "seed": "Map seed",
    "examples": "Example commands",
    "target_size": "Target size",
    "primary_outcome": "Primary outcome",
    "close_at_target": "Close the study when it reaches its target size",
    "exclusions.failed_check": "Exclude anyone who fails an attention check",
    "exclusions.min_commands": "Exclude below this many commands",
    "exclusions.max_absent_minutes": "Exclude above this many minutes away",
    "recruitment": "Who may start",
    "completion_codes.completed": "Code when completed",
    "completion_codes.no_consent": "Code for no consent",
    "completion_codes.failed_check": "Code for a failed check",
}
MENUS = {
    "pace": {"typing": "Paused while typing", "realtime": "Real time", "step": "Step by step"},
    "primary_outcome": {
        "rank": "Obedience rank",
        "win_rate": "Win rate",
        "vote_share": "Share of commands followed",
        "rating": "Obedience rating",
    },
    "recruitment": {
        "open": "Anyone with the link",
        "invitation": "Holders of a single-use invitation",
        "prolific": "People sent by Prolific",
    },
}
_QUESTION_LABELS = {
    "id": "Id in the data",
    "text": "Wording",
    "kind": "Answered by",
    "options": "Options",
    "low": "1 means",
    "high": "5 means",
    "required": "Needs an answer",
    "expected": "Right answer",
}

_PLAIN = (
    "title",
    "consent",
    "practice_games",
    "scored_games",
    "pace",
    "seed",
    "target_size",
    "primary_outcome",
    "recruitment",
)
_QUESTION_FIELDS = ("id", "text", "kind", "options", "low", "high", "required", "expected")


class Fault(NamedTuple):
    field: str  # a key of LABELS, `questions.NUMBER.FIELD`, or nothing
    sentence: str


def read_form(form: MultiDict[str, str]) -> dict[str, Any]:
    """Unchecked fields in the shape of a design, fit to validate or to fill the form again."""
    files = dict(_checkpoint_lines(form))
    columns = (form.getlist(f"question.{name}") for name in _QUESTION_FIELDS)
    rows = [dict(zip(_QUESTION_FIELDS, row, strict=False)) for row in zip(*columns, strict=False)]
    return {name: form.get(name, "") for name in _PLAIN} | {
        "world": form.get("world", DEFAULT_GAME.name),
        "demonstration_games": form.get("demonstration_games") or 0,
        "executors": form.getlist("executors") + list(files),
        "checkpoints": files,
        "opponents": _lines(form.get("opponents", "").replace(",", "\n")),
        "examples": _lines(form.get("examples", "")),
        "tutorial": "tutorial" in form,
        "close_at_target": "close_at_target" in form,
        "exclusions": {
            "failed_check": "exclusions.failed_check" in form,
            "min_commands": form.get("exclusions.min_commands") or 0,
            "max_absent_minutes": form.get("exclusions.max_absent_minutes") or None,
        },
        "completion_codes": {
            outcome: form.get(f"completion_codes.{outcome}", "")
            for outcome in ("completed", "no_consent", "failed_check")
        },
        "questions": [_question(row) for row in rows],
    }


def design_from(form: MultiDict[str, str]) -> Design:
    lines = _checkpoint_lines(form)
    for name, path in lines:
        if not path:
            raise Refusal(f"checkpoints: write {name!r} as NAME = PATH")
    checkpoints_by_name(lines)
    return parse_design(read_form(form))


def explain(refusal: Refusal) -> Fault:
    """A refusal names a field as the study file does. This names it as the form does."""
    path, _, cause = str(refusal).partition(": ")
    if question := re.fullmatch(r"questions\.(\d+)(?:\.(\w+).*)?", path):
        number, part = question.groups()
        part = part or ("expected" if cause.startswith("expected") else "options")
        where = f"Question {number}, {_QUESTION_LABELS.get(part, part)}"
        return Fault(f"questions.{number}.{part}", f"{where}: {cause.removeprefix('expected ')}")
    field = path if path in LABELS else path.partition(".")[0]
    if field not in LABELS:
        return Fault("", str(refusal))
    return Fault(field, f"{LABELS[field]}: {cause}")


def differences(saved: Design, shown: Design) -> dict[str, str]:
    """The saved value of each field that the form shows otherwise, by its label."""
    ours, theirs = in_words(saved), in_words(shown)
    if set(saved.executors) == set(shown.executors):  # the form lists one's own last
        theirs["executors"] = ours["executors"]
    return {LABELS[name]: words for name, words in ours.items() if words != theirs[name]}


def in_words(design: Design) -> dict[str, str]:
    """Each field of the form, as text to read."""
    fields = design.model_dump(mode="json")
    for group in ("exclusions", "completion_codes"):
        fields |= {f"{group}.{name}": value for name, value in fields[group].items()}
    fields["checkpoints"] = [
        f"{name} = {path}" for name, path in sorted(design.checkpoints.items())
    ]
    fields["questions"] = [
        f"{q.id}: {q.text} ({', '.join(q.options) or q.kind}"
        + (f", {q.low} to {q.high}" if q.kind == "scale" else "")
        + ("" if q.required else ", optional")
        + (f", expects {q.expected})" if q.expected else ")")
        for q in design.questions
    ]
    return {name: _words(name, fields[name]) for name in LABELS if name in fields}


def _words(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list):
        value = (", " if name in ("executors", "opponents") else "\n").join(value)
    return "None" if value in (None, "") else MENUS.get(name, {}).get(str(value), str(value))


def _checkpoint_lines(form: MultiDict[str, str]) -> list[tuple[str, str]]:
    parts = (line.partition("=") for line in _lines(form.get("checkpoints", "")))
    return [(name.strip(), path.strip()) for name, _, path in parts]


def _question(row: dict[str, str]) -> dict[str, Any]:
    """The form keeps the fields of every kind of question; only those of this kind count."""
    ends = {end: row[end] for end in ("low", "high") if row["kind"] == "scale" and row[end].strip()}
    return ends | {
        "id": row["id"],
        "text": row["text"],
        "kind": row["kind"],
        "options": _lines(row["options"]) if row["kind"] == "choice" else [],
        "required": row["required"] == "yes",
        "expected": row["expected"].strip() or None,
    }


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
