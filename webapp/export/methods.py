"""The methods summary: what a paper must say about the design, the sample and the analysis.

Each sentence is built from the fact that it states, and is left out when that fact is absent.
"""

import platform
import textwrap
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from importlib.metadata import version

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from webapp.analysis import wording
from webapp.analysis.cohort import COMPARED, WARNINGS, Cohort
from webapp.analysis.findings import Analysis
from webapp.export import markdown
from webapp.export.briefings import briefing_sentence
from webapp.export.call_tables import has_calls, waiting_sentences
from webapp.export.codebook import Digest
from webapp.export.design_summary import design_summary
from webapp.export.preregistration import design_hash
from webapp.export.results_summary import analysis_section, results_section
from webapp.export.sample import count_participants, sample_section
from webapp.export.schema import Table
from webapp.storage.models import (
    AuditEntry,
    Call,
    DesignVersion,
    Game,
    Participant,
    Recruitment,
    Study,
)
from webapp.storage.states import GameStatus
from webapp.study.design import Design, design_of
from webapp.study.pages import consent_text, recruiter_notice
from webapp.study.waiting import CHAT_NOTICE

_LIBRARIES = ("grounded-play", "numpy", "scipy", "statsmodels", "choix", "matplotlib")


def methods(
    session: Session,
    study: Study,
    analysis: Analysis,
    taken_at: datetime,
    digests: Mapping[Table, Digest],
) -> str:
    cohort = Cohort(study.id, analysis.kind)
    versions = _versions(session, cohort)
    design = versions[max(versions)] if versions else design_of(study)
    warning = WARNINGS.get(analysis.kind)
    return markdown.document(
        [
            f"# Methods: {markdown.plain(design.title)}",
            warning and f"**{warning}.**",
            f"Study `{study.slug}` ({study.status}), as it stood at {markdown.time(taken_at)}.",
            "## Design",
            _version_note(session, cohort, versions),
            *design_summary(design),
            _history(session, study, cohort),
            "## Participants",
            *sample_section(session, study, design, analysis),
            _play(session, cohort, analysis),
            briefing_sentence(session, design.game, cohort.counted),
            wording.sentences(waiting_sentences(session, cohort.counted)),
            *_section("Analysis", analysis_section(analysis)),
            *_section("Results", results_section(design, analysis)),
            "## Versions and hashes",
            *_provenance(session, study, cohort, digests),
            "## Consent text",
            *_consent(session, cohort, versions or {1: design}),
        ]
    )


def _section(title: str, blocks: list[str | None]) -> list[str | None]:
    return [f"## {title}", *blocks] if any(blocks) else []


def _versions(session: Session, cohort: Cohort) -> dict[int, Design]:
    """The designs that these participants consented to. Only pilots and bots can have several."""
    taken = select(Participant.design_version).where(cohort.enrolled)
    stored = select(DesignVersion).where(
        DesignVersion.study_id == cohort.study_id, DesignVersion.number.in_(taken)
    )
    versions = session.scalars(stored.order_by(DesignVersion.number))
    return {each.number: Design.model_validate(each.design) for each in versions}


def _version_note(session: Session, cohort: Cohort, versions: Mapping[int, Design]) -> str:
    unknown = count_participants(session, cohort.enrolled, Participant.design_version.is_(None))
    return wording.sentences(
        [
            f"Participants took {len(versions)} versions of the design, and version "
            f"{max(versions)} is described here. participants.csv gives each one's."
            if len(versions) > 1
            else None,
            f"The design was not recorded for {wording.counted(unknown, 'participant')}, and may "
            "have differed."
            if unknown
            else None,
        ]
    )


def _consent(session: Session, cohort: Cohort, versions: Mapping[int, Design]) -> list[str | None]:
    numbers = defaultdict(list)
    for number, design in versions.items():
        numbers[consent_text(design)].append(str(number))
    blocks: list[str | None] = []
    for text, shown_in in numbers.items():
        blocks.append(f"In version {wording.listed(shown_in)}:" if len(numbers) > 1 else None)
        blocks.append(textwrap.indent(text, "    "))
    latest = versions[max(versions)]
    recruited = exists().where(Recruitment.participant_id == Participant.id)
    if count_participants(session, cohort.enrolled, recruited):
        blocks.append("This release adds the following for anyone who comes from a recruiter:")
        blocks.append(textwrap.indent(recruiter_notice(latest), "    "))
    if has_calls(session, cohort.enrolled & Call.prompt.is_not(None)):
        blocks += [
            "With a chat model, it also says:",
            textwrap.indent(latest.say(CHAT_NOTICE), "    "),
        ]
    return blocks


def _history(session: Session, study: Study, cohort: Cohort) -> str:
    if not study.opened_at:
        return "The study has not opened, so its design can still change."
    early = count_participants(session, cohort.counted, Participant.created_at < study.opened_at)
    told = [
        f"The design and its primary outcome were frozen at {markdown.time(study.opened_at)}.",
        f"preregistration.md describes it, with the SHA-256 `{design_hash(study)}`.",
        f"{wording.counted(early, 'participant')} began before then." if early else None,
    ]
    changes = select(AuditEntry).where(
        AuditEntry.study == study.slug,
        AuditEntry.action == "status",
        AuditEntry.detail.contains("closed"),
    )
    for change in session.scalars(changes.order_by(AuditEntry.id)):
        what = "A researcher reopened the study"
        if change.detail.endswith("closed"):
            full = change.actor == "target size"
            what = (
                "The study closed at its planned size" if full else "A researcher closed the study"
            )
        told.append(f"{what} at {markdown.time(change.created_at)}.")
    return wording.sentences(told)


def _play(session: Session, cohort: Cohort, analysis: Analysis) -> str | None:
    kept = analysis.counts.consented - analysis.counts.excluded
    if not kept:
        return None
    played = session.execute(
        select(Participant.executors, func.count(Game.executor.distinct()))
        .join(Game)
        .where(cohort.counted, COMPARED, Game.status == GameStatus.FINISHED)
        .group_by(Participant.id, Participant.executors)
    )
    with_each = sum(len(order.split()) == met for order, met in played)
    every = "every executor" + " of their condition" * (len(analysis.sets) > 1)
    ranked = sum(results.participants("rank") for results in analysis.sets)
    ending = f", and {ranked} ranked them" if analysis.sets[0].rank_shares else ""
    return f"Of the {kept} not excluded, {with_each} finished a game with {every}{ending}."


def _provenance(
    session: Session, study: Study, cohort: Cohort, digests: Mapping[Table, Digest]
) -> list[str | None]:
    keys = (Game.executor, Game.checkpoint_sha256, Game.rules_version)
    played = session.execute(
        select(*keys, func.count())
        .join(Participant)
        .where(cohort.counted, COMPARED, Game.checkpoint_sha256.is_not(None))
        .group_by(*keys)
        .order_by(*keys)
    ).all()
    seen = {row.executor for row in played}
    unplayed = [(name, sha, "", 0) for name, sha in study.checkpoints.items() if name not in seen]
    checkpoints = [(f"`{name}`", f"`{sha}`", *rest) for name, sha, *rest in [*played, *unplayed]]
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    files = [(f"`{table.file_name}`", f"`{digest.sha256}`") for table, digest in digests.items()]
    return [
        f"Analysed with {libraries}, on Python {platform.python_version()}.",
        markdown.table(("Executor", "Checkpoint SHA-256", "Rules version", "Games"), checkpoints)
        if checkpoints
        else None,
        markdown.table(("File", "SHA-256"), files),
    ]
