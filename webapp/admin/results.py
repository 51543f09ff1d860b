"""The results page and its figures."""

from functools import partial

from flask import Response, abort, request

from webapp.admin.cohort_view import CohortView, worker
from webapp.analysis import jobs, plan_wording
from webapp.analysis.findings import ALPHA, FIGURE_TYPES, FIGURES
from webapp.core.settings import settings
from webapp.web.access import admin_blueprint

blueprint = admin_blueprint("results")


@blueprint.get("/studies/<slug>/results")
def page(slug: str) -> str:
    view = CohortView.requested(slug)
    answer = view.newest("results", partial(jobs.analysis, settings(), view.cohort))
    alone = None
    if scored := bool(answer and answer.value.counts.scored_endings):
        job = partial(jobs.baselines, settings(), view.cohort)
        alone = worker("baselines").newest(view.cohort, job, view.since, patience=0.1)
    return view.render(
        "admin/results.html",
        answer,
        baselines=alone.value if alone else {},
        playing_alone=scored and not view.is_fresh(alone),
        figures=FIGURES,
        alpha=ALPHA,
        plan_wording=plan_wording,
    )


@blueprint.get("/studies/<slug>/figures/<name>.<suffix>")
def figure(slug: str, name: str, suffix: str) -> Response:
    if name not in FIGURES or suffix not in FIGURE_TYPES:
        abort(404, "There is no such figure.")
    view = CohortView.requested(slug)
    answer = view.newest("results", partial(jobs.analysis, settings(), view.cohort), wait=True)
    if answer is None:
        abort(409, "The participants changed while the figure was drawn. Reload to draw it again.")
    results = dict(enumerate(answer.value.sets)).get(request.args.get("set", 0, type=int))
    if results is None or name not in results.figures:
        abort(404, "This study has no such figure.")
    drawing = worker("results").run(partial(jobs.figure, answer.value, results, name, suffix))
    response = Response(drawing, mimetype=FIGURE_TYPES[suffix])
    # As an attachment it still shows in an <img>, and is never opened as a page of this site.
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}.{suffix}")
    return response
