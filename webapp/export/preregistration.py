"""The preregistration. It follows from the design alone, and no data changes it."""

import hashlib
import json

from webapp.analysis import plan_wording
from webapp.analysis.findings import MIN_PARTICIPANTS
from webapp.analysis.planned_power import planned_power
from webapp.analysis.power import LARGEST_SIMULATED, SIMULATIONS
from webapp.analysis.wording import counted, sentences
from webapp.export import markdown
from webapp.export.design_summary import design_summary, exclusion_rules
from webapp.storage.models import Study
from webapp.study.analysis_plan import outcomes, planned_tests
from webapp.study.design import Design, design_of

# Paths on the researcher's machine, and whatever would let a reader claim a payment.
# Changing this set changes the hash of every design that has such a field.
_PRIVATE = {"checkpoints", "completion_codes", "recruiter"}

_DEFINITIONS = {
    "rank": "The place that a participant gives an executor by obedience; 1 is best.",
    "win_rate": (
        "Wins over finished scored games. Resigned and abandoned games are losses, a game that "
        "reaches the time limit is not won, and interrupted games are left out."
    ),
    "vote_share": (
        "The share of a participant's votes that say a command was followed. Games that were "
        "interrupted because their executor failed to answer are left out."
    ),
    "rating": "The mean of a participant's ratings of obedience, from 1 to 5.",
}


def design_json(study: Study) -> bytes:
    """As it was stored, so that a field which a later release adds does not change the hash."""
    public = {name: value for name, value in study.design.items() if name not in _PRIVATE}
    return (json.dumps(public, indent=2, sort_keys=True, ensure_ascii=False) + "\n").encode()


def design_hash(study: Study) -> str:
    return hashlib.sha256(design_json(study)).hexdigest()


def preregistration(study: Study) -> str:
    design = design_of(study)
    weights = [(f"`{name}`", f"`{sha256}`") for name, sha256 in sorted(study.checkpoints.items())]
    return markdown.document(
        [
            f"# Preregistration: {markdown.plain(design.title)}",
            f"The design of study `{study.slug}` was frozen at {markdown.time(study.opened_at)}, "
            "when it opened to volunteers."
            if study.opened_at
            else f"**Draft.** Study `{study.slug}` has not opened, so its design can still change.",
            f"Design SHA-256: `{design_hash(study)}`",
            "That is the hash of `design.json`, which holds every setting, page and question. "
            "This document is generated from it.",
            "## Planned tests",
            *_tests(design),
            "## Outcomes",
            _outcomes(design),
            "## Design",
            *design_summary(design),
            markdown.table(("Executor", "Checkpoint SHA-256"), weights) if weights else None,
            "## Sample size",
            *_power(design),
            "## Exclusions and missing data",
            exclusion_rules(design) or "The design has no exclusion rule.",
            "A researcher's own exclusions, and any reversal of one, are reported. Pilots and bots "
            "are never counted. Someone who does not finish counts in each test for which they "
            "have the outcome with every executor that it is about. A test is not run on fewer "
            f"than {MIN_PARTICIPANTS} participants in a group, or where their values do not vary.",
        ]
    )


def _tests(design: Design) -> list[str]:
    tests = planned_tests(design)
    rows = [
        (number, markdown.plain(plan_wording.claim(test)), plan_wording.procedure(test))
        for number, test in enumerate(tests, 1)
    ]
    averaged = any(test.outcome.by_executor and not test.executors for test in tests)
    return [
        f"The primary outcome is `{design.primary_outcome}`.",
        markdown.table(("Number", "Hypothesis", "Test"), rows),
        sentences(
            [
                plan_wording.correction(len(tests)),
                "One that cannot be run counts with p = 1." if len(tests) > 1 else None,
                "Tests use each participant's own means.",
                plan_wording.AVERAGED if averaged else None,
                "Every other result is exploratory.",
            ]
        ),
    ]


def _outcomes(design: Design) -> str:
    tested = {test.outcome for test in planned_tests(design)}
    scores = {
        True: "The mean of a participant's scores on this scale after games with an executor.",
        False: "A participant's one score on this scale.",
    }
    rows = [
        (f"`{name}`", _DEFINITIONS.get(name) or scores[outcome.by_executor])
        for name, outcome in outcomes(design).items()
        if outcome in tested
    ]
    return markdown.table(("Outcome", "Definition"), rows)


def _power(design: Design) -> list[str | None]:
    tests = planned_power(design)
    rows = [
        (number, estimate.description, f"{estimate.power:.0%}")
        for number, test in enumerate(tests, 1)
        for estimate in test.estimates
    ]
    shared = f", shared among {len(design.groups)} conditions" * (len(design.groups) > 1)
    size = f"The planned size is {counted(design.target_size, 'participant')}{shared}."
    if not rows:
        return [size]
    method = [
        f"Power is the share of {SIMULATIONS} simulated studies that support the hypothesis.",
        f"Each test is held to 0.05 / {len(tests)}." if len(tests) > 1 else None,
        f"At most {LARGEST_SIMULATED} participants a group are simulated."
        if design.target_size > LARGEST_SIMULATED
        else None,
    ]
    return [sentences([size, *method]), markdown.table(("Test", "Assuming", "Power"), rows)]
