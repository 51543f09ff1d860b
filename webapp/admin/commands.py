"""The searchable table of commands."""

from functools import partial

from flask import abort, request

from webapp.admin.cohort_view import CohortView
from webapp.analysis import jobs
from webapp.core.settings import settings
from webapp.web.access import admin_blueprint

blueprint = admin_blueprint("commands")

MAX_SEARCH = 200  # the length of the longest command


@blueprint.get("/studies/<slug>/commands")
def page(slug: str) -> str:
    view = CohortView.requested(slug)
    search, executor = request.args.get("q", ""), request.args.get("executor", "")
    if len(search) > MAX_SEARCH:
        abort(400, f"A search can be at most {MAX_SEARCH} characters long.")
    wanted = (search, executor, request.args.get("page", 1, type=int))
    job = partial(jobs.command_page, settings(), view.cohort, view.since, *wanted)
    answer = view.newest("commands", job, wanted)
    return view.render(
        "admin/commands.html",
        answer,
        search=search,
        executor=executor,
        number=wanted[-1],
        max_search=MAX_SEARCH,
    )
