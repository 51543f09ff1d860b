"""The methods' account of the sample: who took part, who left where, and who was excluded."""

from collections import Counter

from sqlalchemy import ColumnElement, case, exists, func, select
from sqlalchemy.orm import Session

from webapp.analysis.cohort import NAMES, Cohort
from webapp.analysis.findings import Analysis
from webapp.analysis.wording import counted, listed, sentences
from webapp.export import markdown
from webapp.export.design_summary import exclusion_rules
from webapp.export.participant_tables import STEPS
from webapp.storage.models import AuditEntry, Game, Participant, Study
from webapp.storage.states import GameStatus, IdProblem, ParticipantKind
from webapp.study.counterbalancing import has_dropped_out, orders_by_cell
from webapp.study.design import Design
from webapp.study.exclusion_categories import RULE_ACTOR, exclusion_category

_NEVER_PLAYED = "before their first game"


def sample_section(
    session: Session, study: Study, design: Design, analysis: Analysis
) -> list[str | None]:
    cohort = Cohort(study.id, analysis.kind)
    analysed = analysis.counts.analysed
    return [
        markdown.table((NAMES[cohort.kind].capitalize(), "Count"), _flow(session, study, cohort)),
        sentences(
            [
                f"At least one outcome counts {counted(analysed, 'participant')}."
                if analysed
                else None,
                _others(session, cohort),
                *_id_problems(session, cohort),
            ]
        ),
        _rules(design, analysis),
        *_overrides(session, study, cohort),
        _orders(session, design, cohort),
    ]


def count_participants(session: Session, *conditions: ColumnElement[bool]) -> int:
    return session.scalars(select(func.count(Participant.id)).where(*conditions)).one()


def _flow(session: Session, study: Study, cohort: Cohort) -> list[tuple[str, int]]:
    """Everyone who consented is in exactly one of the rows below the first."""
    erasers = session.scalars(
        select(AuditEntry.actor).where(
            AuditEntry.study == study.slug,
            AuditEntry.action == "erase",
            AuditEntry.detail.contains(f"({cohort.kind})"),
        )
    ).all()
    withdrew = erasers.count("participant")
    rows = {"Withdrew and erased their data": withdrew}
    rows["Erased by a researcher"] = len(erasers) - withdrew

    played = exists().where(
        Game.participant_id == Participant.id, Game.status != GameStatus.WAITING
    )
    people = session.execute(
        select(
            exclusion_category().label("excluded"),
            Participant.finished_at,
            Participant.step,
            played.label("played"),
            case((has_dropped_out(), True), else_=False).label("left"),
        ).where(cohort.enrolled)
    ).all()
    excluded = Counter(person.excluded for person in people if person.excluded)
    rows |= {f"Excluded. {markdown.plain(why)}": count for why, count in sorted(excluded.items())}
    kept = [person for person in people if not person.excluded]
    unfinished = Counter(
        (person.left, STEPS[person.step] if person.played else _NEVER_PLAYED)
        for person in kept
        if not person.finished_at
    )
    for left, verb in ((True, "Left"), (False, "Still taking part,")):
        places = (_NEVER_PLAYED, *STEPS.values())
        rows |= {f"{verb} {place}": unfinished[left, place] for place in places}
    return [
        ("Consented", len(people) + len(erasers)),
        *((title, count) for title, count in rows.items() if count),
        ("Finished, and not excluded", len(kept) - unfinished.total()),
    ]


def _others(session: Session, cohort: Cohort) -> str | None:
    kinds = select(Participant.kind, func.count()).where(Participant.study_id == cohort.study_id)
    sizes = dict(session.execute(kinds.group_by(Participant.kind)).all())
    nouns = {ParticipantKind.PILOT: "pilot", ParticipantKind.BOT: "bot"}
    others = [counted(sizes[kind], noun) for kind, noun in nouns.items() if kind in sizes]
    if cohort.kind != ParticipantKind.HUMAN or not others:
        return None
    return f"Not counted here: {listed(others)}."


def _id_problems(session: Session, cohort: Cohort) -> list[str]:
    problems = {
        IdProblem.REPEATED: "with the Prolific id of an earlier record",
        IdProblem.PLACEHOLDER: "with no real Prolific id",
    }
    return [
        f"Not excluded: {counted(count, 'record')} {described}."
        for problem, described in problems.items()
        if (count := count_participants(session, cohort.counted, Participant.id_problem == problem))
    ]


def _rules(design: Design, analysis: Analysis) -> str:
    in_force, counts = exclusion_rules(design), analysis.counts
    if not in_force:
        return "The design has no exclusion rule."
    unfinished = counts.consented - counts.excluded - counts.finished
    return sentences(
        [
            in_force,
            f"They were not applied to the {unfinished} who did not finish."
            if unfinished
            else None,
        ]
    )


def _overrides(session: Session, study: Study, cohort: Cohort) -> list[str]:
    """Every exclusion that a researcher reversed. Their own notes stay private."""
    people = select(Participant.id, Participant.exclusion.is_(None)).where(cohort.enrolled)
    counts_now = dict(session.execute(people).all())
    decisions = select(AuditEntry).where(
        AuditEntry.study == study.slug, AuditEntry.action.in_(["exclude", "restore"])
    )
    excluded_by: dict[str, str] = {}
    rows = []
    for entry in session.scalars(decisions.order_by(AuditEntry.id)):
        person, _, reason = entry.detail.partition(": ")
        if person not in counts_now:
            continue
        if entry.action == "exclude":
            by_rule = entry.actor == RULE_ACTOR
            excluded_by[person] = markdown.plain(reason) if by_rule else "A researcher"
        else:
            counts = "yes" if counts_now[person] else "no"
            rows.append(
                (
                    f"`{person}`",
                    excluded_by.get(person, "not logged"),
                    markdown.time(entry.created_at),
                    counts,
                )
            )
    if not rows:
        return []
    return [
        f"Researchers reversed {counted(len(rows), 'exclusion')}:",
        markdown.table(("Participant", "Excluded by", "Restored", "Counts now"), rows),
    ]


def _orders(session: Session, design: Design, cohort: Cohort) -> str | None:
    cell = (Participant.condition, Participant.executors)
    filled = session.execute(
        select(*cell, func.count(), func.count(Participant.finished_at))
        .where(cohort.counted)
        .group_by(*cell)
    ).all()
    if not filled:
        return None
    orders = {(c.condition, " ".join(order)): (0, 0) for c, order in orders_by_cell(design).items()}
    orders |= {(group, order): (assigned, finished) for group, order, assigned, finished in filled}
    heading = "Condition and order" if design.conditions else "Order"
    return markdown.table(
        (heading, "Assigned, and not excluded", "Finished"),
        [
            (f"`{group}`: `{order}`" if group else f"`{order}`", *sizes)
            for (group, order), sizes in orders.items()
        ],
    )
