"""What the dashboard asks of its workers. SciPy and matplotlib load there, not in the server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from time import time

from sqlalchemy.orm import Session

from webapp.analysis.baseline import Baselines, read_baselines
from webapp.analysis.cohort import Cohort
from webapp.analysis.command_table import CommandTable, Page, read_command_table
from webapp.analysis.findings import Analysis, Results
from webapp.core.settings import Settings
from webapp.storage.database import Database

# The last table read, and when. It stays in the worker: a large one is slow to send.
_tables: dict[Cohort, tuple[CommandTable, float]] = {}


@contextmanager
def snapshot(settings: Settings) -> Iterator[Session]:
    with closing(Database(settings.database_url)) as database, database.read() as session:
        yield session


def analysis(settings: Settings, cohort: Cohort) -> Analysis:
    from webapp.analysis.queries import read_analysis

    with snapshot(settings) as session:
        return read_analysis(session, cohort)


def figure(found: Analysis, results: Results, name: str, file_format: str) -> bytes:
    from webapp.analysis.figures import draw

    return draw(found, results, name, file_format)


def baselines(settings: Settings, cohort: Cohort) -> dict[tuple[str, ...], Baselines]:
    with snapshot(settings) as session:
        return read_baselines(session, cohort, settings)


def command_page(
    settings: Settings, cohort: Cohort, since: float, search: str, executor: str, number: int
) -> Page:
    with snapshot(settings) as session:
        began = time()
        table, read_at = _tables.get(cohort, (None, 0.0))
        if table is None or read_at < since or not table.counted <= cohort.ids(session):
            del table
            _tables.clear()
            table = read_command_table(session, cohort)
            _tables[cohort] = (table, began)
    return table.page(search, executor, number)
