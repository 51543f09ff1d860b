"""The page on which a study is designed, with its expected duration and power."""

import math
from typing import Any

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.admin.access import actor, admin_blueprint, study_or_404
from webapp.admin.design_form import check_checkpoint_lines, read_form
from webapp.analysis.power import simulated_power
from webapp.refusal import Refusal
from webapp.settings import settings
from webapp.storage.database import database
from webapp.study import catalogue
from webapp.study.checkpoints import check_sources
from webapp.study.design import design_of, parse_design
from webapp.study.orders import williams_square
from webapp.study.schedule import expected_minutes
from webapp.worlds import executor_names

blueprint = admin_blueprint("designing")


@blueprint.get("/studies/<slug>/design")
def page(slug: str, fields: dict[str, Any] | None = None, error: str | None = None) -> str:
    with database().read() as session:
        study = study_or_404(session, slug)
    design = design_of(study)
    executors = len(design.executors)
    return render_template(
        "admin/design.html",
        study=study,
        design=design,
        fields=fields or study.design,
        error=error,
        shipped=executor_names(design.world),
        minutes=math.ceil(expected_minutes(design)),
        orders=len(williams_square(executors)),
        power=simulated_power(
            design.target_size, executors, outcome=design.primary_outcome, games=design.scored_games
        ),
    )


@blueprint.post("/studies/<slug>/design")
def save(slug: str) -> ResponseReturnValue:
    fields = read_form(request.form)
    try:
        check_checkpoint_lines(fields)
        design = parse_design(fields)
        check_sources(settings(), design)
        with database().write() as session:
            catalogue.redesign(session, study_or_404(session, slug), design, actor())
    except Refusal as refusal:
        return page(slug, fields, f"Nothing was saved. {refusal}"), 400
    flash("The design has been saved.")
    return redirect(url_for(".page", slug=slug), 303)
