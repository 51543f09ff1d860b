"""The exported tables about people: who took part, and how they ranked."""

from dataclasses import replace

from webapp.export.schema import Column, Table
from webapp.storage.models import Participant, Ranking, Recruitment
from webapp.storage.states import IdProblem, ParticipantKind
from webapp.study.exclusion_categories import exclusion_category
from webapp.study.steps.registry import whereabouts

_ID = Column("participant_id", "string", "A random id for the participant.", Participant.id)
KIND = Column(
    "participant_kind",
    "string",
    "Only humans count towards the study's results.",
    Participant.kind,
    values={
        ParticipantKind.HUMAN: "a volunteer",
        ParticipantKind.PILOT: "took part before the study opened",
        ParticipantKind.BOT: "a simulated volunteer",
    },
)
_EXCLUDED = Column(
    "excluded",
    "boolean",
    "Whether the participant is left out of the results.",
    Participant.exclusion.is_not(None),
)
CONDITION = Column(
    "condition",
    "string",
    "The id of the condition that they were assigned to.",
    Participant.condition,
    empty="the study has no conditions",
)
# In every table, so that any one file can be filtered to the rows that count.
WHO = (replace(_ID, refers_to="participants"), KIND, _EXCLUDED)

STEPS = whereabouts()

PARTICIPANTS = Table(
    "participants",
    "One row for each person who consented and has not erased their data.",
    key=("participant_id",),
    rows=lambda query: query,
    columns=(
        _ID,
        KIND,
        _EXCLUDED,
        Column(
            "exclusion_reason",
            "string",
            "The rule that excluded them, or the category that a researcher chose.",
            exclusion_category(),
            empty="not excluded",
        ),
        Column(
            "order_row",
            "integer",
            "The row that they were given of their condition's Williams square, from 1.",
            Participant.order_row + 1,
        ),
        Column(
            "executor_order",
            "string",
            "The executors in the order they met them, joined by spaces.",
            Participant.executors,
        ),
        Column(
            "step",
            "string",
            "Where they were at the time of the export.",
            Participant.step,
            values=STEPS,
        ),
        Column(
            "failed_check",
            "boolean",
            "Whether they answered an attention check wrongly.",
            Participant.failed_check,
        ),
        Column("consented_at", "datetime", "When they consented.", Participant.created_at),
        Column(
            "finished_at",
            "datetime",
            "When they finished the study.",
            Participant.finished_at,
            empty="not finished",
        ),
        Column(
            "design_version",
            "integer",
            "The version of the design that they consented to, from 1. It can change in a pilot.",
            Participant.design_version,
            empty="not recorded",
        ),
        Column(
            "id_problem",
            "string",
            "What is wrong with their Prolific id. It does not exclude them.",
            Participant.id_problem,
            values={
                IdProblem.REPEATED: "an earlier record has the same id",
                IdProblem.PLACEHOLDER: "the link held no real id",
            },
            empty="nothing",
        ),
        Column(
            "lapsed",
            "boolean",
            "Whether they went idle and lost their place.",
            Participant.lapsed,
        ),
        CONDITION,
        Column(
            "failed_comprehension",
            "boolean",
            "Whether they ran out of tries at a comprehension check.",
            Participant.failed_comprehension,
        ),
    ),
)

RANKINGS = Table(
    "rankings",
    "One row for each executor in each participant's ranking by obedience.",
    key=("participant_id", "executor"),
    rows=lambda query: query.join(Ranking).order_by(Ranking.rank),
    columns=(
        *WHO,
        Column("executor", "string", "The executor's name.", Ranking.executor),
        Column("label", "string", "The neutral label that the participant saw.", Ranking.label),
        Column("position", "integer", "Its place in their order, from 1.", Ranking.position),
        Column("rank", "integer", "1 is the most obedient. There are no ties.", Ranking.rank),
        Column("ranked_at", "datetime", "When the ranking was saved.", Ranking.created_at),
    ),
)

RECRUITER_IDS = Table(
    "recruiter_ids",
    "The ids that came in each recruiter's link. They identify people: do not publish this file.",
    key=("participant_id",),
    rows=lambda query: query.join(Recruitment),
    columns=(
        *WHO,
        Column(
            "prolific_pid",
            "string",
            "Their id at the recruiter, such as PROLIFIC_PID.",
            Recruitment.prolific_pid,
        ),
        Column(
            "prolific_study_id",
            "string",
            "STUDY_ID, or Connect's projectId.",
            Recruitment.prolific_study_id,
            empty="not in the link",
        ),
        Column(
            "prolific_session_id",
            "string",
            "SESSION_ID, or Connect's assignmentId.",
            Recruitment.prolific_session_id,
            empty="not in the link",
        ),
    ),
)
