"""What the results and commands pages share: whose data they show, and how fresh it is."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import UTC, datetime
from time import time
from typing import Any, Protocol, Self, TypeVar

from flask import abort, current_app, render_template, request, url_for
from sqlalchemy import func, select

from webapp.analysis import wording
from webapp.analysis.cohort import NAMES, WARNINGS, Cohort
from webapp.analysis.worker import Answer, Worker
from webapp.storage.database import database
from webapp.storage.models import Participant, Study
from webapp.storage.states import ParticipantKind
from webapp.study.catalogue import study_or_404
from webapp.study.design import design_of, stamp

# After this long a page is sent with what there is, and its script fetches the rest.
PATIENCE_SECONDS = 0.5


class AboutParticipants(Protocol):
    @property
    def counted(self) -> frozenset[str]: ...


A = TypeVar("A", bound=AboutParticipants)


def worker(name: str) -> Worker:
    """One for each kind of job, so that a slow one holds up no other."""
    found: Worker = current_app.extensions.setdefault(f"worker.{name}", Worker())
    return found


@dataclass(frozen=True)
class CohortView:
    study: Study
    cohort: Cohort
    counted: frozenset[str]
    sizes: dict[ParticipantKind, int]  # participants of each kind, excluded ones too
    asked_at: float
    since: float  # findings from before this time are out of date

    @classmethod
    def requested(cls, slug: str) -> Self:
        kinds = {name: kind for kind, name in NAMES.items()}
        kind = kinds.get(request.args.get("of", "volunteers"))
        if kind is None:
            abort(400, f"Results are of {', '.join(kinds)}.")
        # A search, a later page or a figure names its page's time, and so shares its snapshot.
        asked_at = time()
        since = max(0.0, min(asked_at, request.args.get("since", asked_at, type=float)))
        with database().read() as session:
            study = study_or_404(session, slug)
            cohort = Cohort(study.id, kind)
            sizes = session.execute(
                select(Participant.kind, func.count())
                .where(Participant.study_id == study.id)
                .group_by(Participant.kind)
            ).all()
            return cls(study, cohort, cohort.ids(session), dict(sizes), asked_at, since)

    def newest(
        self, name: str, job: Callable[[], A], key: Hashable = (), *, wait: bool = False
    ) -> Answer[A] | None:
        """Perhaps out of date, but never with anyone who has since been erased or excluded."""
        key = (self.cohort, stamp(self.study), key)
        patience = None if wait else PATIENCE_SECONDS
        answer = worker(name).newest(key, job, self.since, patience)
        if not self._may_show(answer):
            answer = worker(name).newest(key, job, self.asked_at, None if wait else 0)
        return answer if self._may_show(answer) else None

    def _may_show(self, answer: Answer[A] | None) -> bool:
        return answer is None or (
            answer.asked_at >= self.asked_at or answer.value.counted <= self.counted
        )

    def is_fresh(self, answer: Answer[Any] | None) -> bool:
        return answer is not None and answer.asked_at >= self.since

    def link(self, endpoint: str, **values: Any) -> str:  # noqa: ANN401
        """To the same cohort and snapshot."""
        of = NAMES[self.cohort.kind]
        return url_for(endpoint, slug=self.study.slug, of=of, since=self.since, **values)

    def render(self, template: str, answer: Answer[Any] | None, **context: object) -> str:
        return render_template(
            template,
            view=self,
            study=self.study,
            design=design_of(self.study),
            cohorts=NAMES,
            warning=WARNINGS.get(self.cohort.kind),
            found=answer and answer.value,
            fresh=self.is_fresh(answer),
            as_of=answer and datetime.fromtimestamp(min(answer.asked_at, self.since), UTC),
            words=wording,
            **context,
        )
