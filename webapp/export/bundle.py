"""Which files an export or a report holds. All are read in one transaction."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, and_, select
from sqlalchemy.orm import Session

from webapp.analysis import jobs
from webapp.analysis.baseline import read_baselines
from webapp.analysis.cohort import NAMES, Cohort
from webapp.analysis.findings import FIGURE_TYPES, Analysis
from webapp.analysis.latex import latex_table, planned_table
from webapp.core.settings import Settings
from webapp.export import plan_tables
from webapp.export.answer_tables import PAGES, QUESTIONNAIRES, SCALES, scale_rows
from webapp.export.briefings import briefing_sentence
from webapp.export.call_tables import CALLS, has_calls
from webapp.export.codebook import Digest, codebook, data_package
from webapp.export.csv_text import ROWS_AT_ONCE, csv_pieces
from webapp.export.episodes import episode_lines
from webapp.export.game_tables import COMMANDS, GAMES, ORDERS, RATINGS, VOTES
from webapp.export.participant_tables import PARTICIPANTS, RANKINGS, RECRUITER_IDS
from webapp.export.result_tables import ESTIMATES, TESTS, estimate_rows, significance_rows
from webapp.export.schema import Table
from webapp.storage.columns import now
from webapp.storage.models import Participant, Study
from webapp.storage.states import ParticipantKind
from webapp.study.catalogue import require_study
from webapp.study.design import design_of

DATA_TABLES = (
    PARTICIPANTS,
    GAMES,
    COMMANDS,
    VOTES,
    RANKINGS,
    RATINGS,
    QUESTIONNAIRES,
    PAGES,
    ORDERS,
)

# A relative path and its contents, which must be read to the end before asking for the next file.
File = tuple[str, Iterable[bytes]]


@dataclass(frozen=True)
class Request:
    slug: str
    report: bool = False  # with the statistics, figures and descriptions
    include_bots: bool = False
    include_pilots: bool = False
    include_recruiter_ids: bool = False
    raw: bool = False

    @property
    def kinds(self) -> list[ParticipantKind]:
        pilots = [ParticipantKind.PILOT] * self.include_pilots
        return [ParticipantKind.HUMAN, *pilots, *[ParticipantKind.BOT] * self.include_bots]

    def describe(self) -> str:
        """For the log of exports."""
        parts = [NAMES[kind] for kind in self.kinds]
        parts += ["recruiter ids"] * self.include_recruiter_ids + ["raw text"] * self.raw
        return f"{'report' if self.report else 'data'}: {', '.join(parts)}"


def files(settings: Settings, request: Request) -> Iterator[File]:
    with jobs.snapshot(settings) as session:
        yield from _Bundle(session, settings, request).files()


def _figures(analysis: Analysis, folder: str) -> Iterator[File]:
    """Where conditions differ in their executors, a figure is named after its first condition."""
    for results in analysis.sets:
        group = f".{results.conditions[0]}" if len(analysis.sets) > 1 else ""
        for name in results.figures:
            for suffix in FIGURE_TYPES:
                drawing = jobs.figure(analysis, results, name, suffix)
                yield f"{folder}{name}{group}.{suffix}", [drawing]


class _Bundle:
    def __init__(self, session: Session, settings: Settings, request: Request) -> None:
        self._session = session
        self._settings = settings
        self._request = request
        self._study: Study = require_study(session, request.slug)
        self._taken_at = now()
        self._digests: dict[Table, Digest] = {}

    @property
    def _chosen(self) -> ColumnElement[bool]:
        return and_(
            Participant.study_id == self._study.id, Participant.kind.in_(self._request.kinds)
        )

    def files(self) -> Iterator[File]:
        for table in (*DATA_TABLES, *[RECRUITER_IDS] * self._request.include_recruiter_ids):
            yield table.file_name, self._csv(table, self._rows(table))
        scores = scale_rows(self._session, design_of(self._study), self._chosen)
        yield SCALES.file_name, self._csv(SCALES, scores)
        if has_calls(self._session, self._chosen):
            yield CALLS.file_name, self._csv(CALLS, self._rows(CALLS))
        yield "episodes.jsonl", episode_lines(self._session, self._chosen)
        if self._request.report:
            yield from self._report()

    def _report(self) -> Iterator[File]:
        # Only a report needs SciPy and statsmodels.
        from webapp.analysis.queries import read_analysis
        from webapp.export.methods import methods
        from webapp.export.preregistration import design_json, preregistration
        from webapp.export.r_script import r_script

        session, study = self._session, self._study
        cohorts = [Cohort(study.id, kind) for kind in self._request.kinds]
        analyses = [read_analysis(session, cohort) for cohort in cohorts]
        estimates = [
            row
            for cohort, analysis in zip(cohorts, analyses, strict=True)
            for row in estimate_rows(analysis, read_baselines(session, cohort, self._settings))
        ]
        yield ESTIMATES.file_name, self._csv(ESTIMATES, estimates)
        tests = [row for analysis in analyses for row in significance_rows(analysis)]
        yield TESTS.file_name, self._csv(TESTS, tests)
        design, digests = design_of(study), self._digests
        for table, rows_of, applies in (
            (plan_tables.PLANNED, plan_tables.planned_rows, True),
            (plan_tables.BETWEEN_GROUPS, plan_tables.between_group_rows, design.conditions),
            (plan_tables.WIN_MODEL, plan_tables.win_model_rows, design.scored_games),
            (plan_tables.RELIABILITY, plan_tables.reliability_rows, design.scales),
        ):
            if applies:
                rows = [row for analysis in analyses for row in rows_of(analysis)]
                yield table.file_name, self._csv(table, rows)

        yield "preregistration.md", [preregistration(study).encode()]
        yield "design.json", [design_json(study)]
        # Without the recruiter's ids, which are not published with the rest.
        published = [table for table in digests if table is not RECRUITER_IDS]
        yield "analysis.R", [r_script(design, published).encode()]
        briefings = briefing_sentence(session, design.game, self._chosen)
        described = codebook(design, list(digests), self._request.raw, briefings)
        yield "codebook.md", [described.encode()]
        package = data_package(study.slug, design, self._taken_at, digests)
        yield "datapackage.json", [package.encode()]
        for analysis in analyses:
            folder = "" if analysis.kind == ParticipantKind.HUMAN else f"{NAMES[analysis.kind]}/"
            summary = methods(session, study, analysis, self._taken_at, digests)
            yield f"{folder}methods.md", [summary.encode()]
            yield f"{folder}results.tex", [latex_table(analysis).encode()]
            yield f"{folder}planned.tex", [planned_table(analysis).encode()]
            yield from _figures(analysis, folder)

    def _rows(self, table: Table) -> Iterator[Sequence[Any]]:
        assert table.rows
        sources = [column.source for column in table.columns if column.source is not None]
        query = select(*sources).select_from(Participant).where(self._chosen)
        query = table.rows(query.order_by(Participant.created_at, Participant.id))
        yield from self._session.connection().execute(
            query.execution_options(yield_per=ROWS_AT_ONCE)
        )

    def _csv(self, table: Table, rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
        size, sha256 = 0, hashlib.sha256()
        for piece in csv_pieces(table, rows, self._request.raw):
            size += len(piece)
            sha256.update(piece)
            yield piece
        self._digests[table] = Digest(size, sha256.hexdigest())
