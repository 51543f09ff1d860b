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
from webapp.analysis.findings import Analysis, Measure, Results
from webapp.export import markdown
from webapp.export.codebook import Digest
from webapp.export.game_tables import GAMES
from webapp.export.sample import count_participants, sample_section
from webapp.export.schema import Table
from webapp.storage.models import AuditEntry, DesignVersion, Game, Participant, Recruitment, Study
from webapp.storage.states import GameStatus
from webapp.study.defaults import PROLIFIC_NOTICE
from webapp.study.design import Design, design_of
from webapp.study.places import has_fixed_places

_LIBRARIES = ("grounded-play", "numpy", "scipy", "choix", "matplotlib")
_PACES = next(column.values for column in GAMES.columns if column.name == "pace")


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
            _plan(design),
            _settings(design),
            _history(session, study, cohort),
            "## Participants",
            *sample_section(session, study, design, analysis),
            _play(session, design, cohort, analysis),
            *_section("Analysis", _analysis(analysis)),
            *_section("Results", _results(design, analysis.results)),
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
        numbers[design.consent].append(str(number))
    blocks: list[str | None] = []
    for text, shown_in in numbers.items():
        blocks.append(f"In version {wording.listed(shown_in)}:" if len(numbers) > 1 else None)
        blocks.append(textwrap.indent(text, "    "))
    recruited = exists().where(Recruitment.participant_id == Participant.id)
    if count_participants(session, cohort.enrolled, recruited):
        blocks.append("This release adds the following for anyone who comes from Prolific:")
        blocks.append(textwrap.indent(PROLIFIC_NOTICE, "    "))
    return blocks


def _plan(design: Design) -> str:
    scored = wording.counted(design.scored_games, "scored game")
    return wording.sentences(
        [
            f"The design asks each participant to command {len(design.executors)} executors in "
            f"{design.game.title}, under neutral labels, in an order from a Williams square, "
            "and to rank them by obedience after the practice games.",
            f"It then asks for {scored} with each." if design.scored_games else None,
            "Scenarios are tied to a game's place in the schedule, not to the executor.",
        ]
    )


def _settings(design: Design) -> str:
    opponents = ", ".join(f"`{name}`" for name in design.opponents)
    settings = {
        "Executors": ", ".join(f"`{name}`" for name in design.executors),
        "Tutorial with a scripted partner": design.tutorial and "yes",
        "Practice games for each executor": f"at least {design.practice_games}",
        "Scored games for each executor": design.scored_games,
        "Games as the executor": design.demonstration_games,
        "Opponents": design.game.has_opponents and opponents,
        "The clock runs": _PACES[design.pace],
        "Scenario seed": str(design.seed),
        "Primary outcome": f"`{design.primary_outcome}`",
        "Recruitment": design.recruitment,
        "Planned participants": design.target_size,
        "Planned stopping": "at that size" if has_fixed_places(design) else "by the researcher",
    }
    return markdown.table(("Setting", "Value"), [row for row in settings.items() if row[1]])


def _history(session: Session, study: Study, cohort: Cohort) -> str:
    if not study.opened_at:
        return "The study has not opened, so its design can still change."
    early = count_participants(session, cohort.counted, Participant.created_at < study.opened_at)
    told = [
        f"The design and its primary outcome were frozen at {markdown.time(study.opened_at)}.",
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


def _play(session: Session, design: Design, cohort: Cohort, analysis: Analysis) -> str | None:
    kept = analysis.counts.consented - analysis.counts.excluded
    if not kept:
        return None
    finished = (Game.participant_id == Participant.id, Game.status == GameStatus.FINISHED, COMPARED)
    with_each = [exists().where(*finished, Game.executor == name) for name in design.executors]
    return (
        f"Of the {kept} not excluded, {count_participants(session, cohort.counted, *with_each)} "
        f"finished a game with every executor, and {analysis.results.outcome('rank').participants} "
        "ranked them."
    )


def _analysis(analysis: Analysis) -> list[str | None]:
    results = analysis.results
    by_source = any(measure.participants for measure in results.votes_by_source)
    return [
        wording.counting_rules(analysis.counts),
        wording.speed_warning(analysis.counts),
        wording.sentences(
            [
                wording.ESTIMAND if results.participants else None,
                wording.BY_SOURCE if by_source else None,
                wording.STRENGTHS if isinstance(results.strengths, Measure) else None,
                wording.interval_note(results.measures),
            ]
        ),
        wording.significance_note(results),
    ]


def _results(design: Design, results: Results) -> list[str | None]:
    measures = [
        measure
        for measure in (*results.outcomes, results.practice_autopilot, results.autopilot)
        if measure.participants
    ]
    if not measures:
        return []

    def title(measure: Measure) -> str:
        return measure.title + " (primary)" * (measure.key == design.primary_outcome)

    def cells(measure: Measure) -> list[str]:
        return [
            f"{wording.point(each, measure.share)} {wording.interval(each, measure.share)}"
            for each in measure.estimates
        ]

    header = ("Measure", "Participants", *(f"`{name}`" for name in results.executors))
    rows = [(title(measure), measure.participants, *cells(measure)) for measure in measures]
    tests = {title(m): wording.comparison_sentence(m.comparison) for m in measures if m.comparison}
    by_position = results.by_position[0]
    if by_position.participants and by_position.comparison:
        tests["Mean rank by position"] = wording.comparison_sentence(by_position.comparison)
        tests["First executor"] = wording.first_met_sentence(results.first_met)
    lines = [f"- {name}: {sentence}" for name, sentence in tests.items()]
    return [markdown.table(header, rows), "\n".join(lines)]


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
