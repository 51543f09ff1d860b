"""The page on which a saved design is rehearsed."""

from dataclasses import dataclass

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.analysis.planned_power import planned_power
from webapp.analysis.rehearsal.plan import Plan, plan_of
from webapp.analysis.rehearsal.result import COMMANDERS, DRIVERS, Rehearsal
from webapp.analysis.rehearsal.runner import Progress, Rehearsals
from webapp.core.refusal import Refusal
from webapp.core.settings import settings
from webapp.storage.database import database
from webapp.storage.models import Study
from webapp.study.catalogue import study_or_404
from webapp.study.design import design_of
from webapp.web.access import admin_blueprint

blueprint = admin_blueprint("rehearsing")

USUAL_GAMES = 100
MOST_GAMES = 2000


@dataclass(frozen=True)
class RehearsalView:
    """Where a study's rehearsal stands."""

    progress: Progress | None = None  # while it runs, nothing else is filled in
    other: Progress | None = None  # another study's, which holds this one up
    plan: Plan | None = None
    obstacle: str | None = None  # why there is no plan
    result: Rehearsal | None = None
    failure: str | None = None


def rehearsal_view(study: Study) -> RehearsalView:
    rehearsals = Rehearsals(settings())
    running = rehearsals.running()
    if running and running.slug == study.slug:
        return RehearsalView(progress=running)
    try:
        plan = plan_of(settings(), study)
    except Refusal as refusal:
        return RehearsalView(obstacle=str(refusal))
    # The one that is running may be of a copy of this study, and then has not failed.
    failure = None if running else rehearsals.failure(plan)
    return RehearsalView(other=running, plan=plan, result=rehearsals.result(plan), failure=failure)


@blueprint.get("/studies/<slug>/rehearsal")
def page(slug: str, error: str | None = None) -> str:
    study = _study(slug)
    design, view = design_of(study), rehearsal_view(study)
    return render_template(
        "admin/rehearsal.html",
        study=study,
        design=design,
        rehearsal=view,
        power=planned_power(design, view.result) if view.result else (),
        drivers=DRIVERS,
        commanders=COMMANDERS,
        games=request.form.get("games", view.result.games if view.result else USUAL_GAMES),
        most_games=MOST_GAMES,
        error=error,
    )


@blueprint.post("/studies/<slug>/rehearsal")
def start(slug: str) -> ResponseReturnValue:
    study = _study(slug)
    games = request.form.get("games", 0, type=int) if "games" in request.form else USUAL_GAMES
    try:
        if not 1 <= games <= MOST_GAMES:
            raise Refusal(f"Games: give a whole number from 1 to {MOST_GAMES}.")
        Rehearsals(settings()).start(study.slug, plan_of(settings(), study), games)
    except Refusal as refusal:
        return page(slug, str(refusal)), 400
    return redirect(url_for(".page", slug=slug), 303)


@blueprint.post("/studies/<slug>/rehearsal/stop")
def stop(slug: str) -> ResponseReturnValue:
    """Stops the rehearsal of `whose`, which may be another study's, or a deleted one's."""
    Rehearsals(settings()).stop(request.form.get("whose", ""))
    return redirect(url_for(".page", slug=slug), 303)


def _study(slug: str) -> Study:
    with database().read() as session:
        return study_or_404(session, slug)
