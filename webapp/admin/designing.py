"""The page on which a study is designed, with its expected duration and power."""

import math

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.admin import design_form
from webapp.analysis.power import simulated_power
from webapp.core.refusal import Refusal
from webapp.core.settings import settings
from webapp.storage.database import database
from webapp.storage.states import StudyStatus
from webapp.study import catalogue
from webapp.study.catalogue import study_or_404
from webapp.study.checkpoints import check_sources
from webapp.study.counterbalancing import williams_square
from webapp.study.design import Design, design_of, stamp
from webapp.study.timeline import expected_minutes
from webapp.web.access import actor, admin_blueprint
from webapp.web.unsent_forms import sent_form

blueprint = admin_blueprint("designing")


@blueprint.get("/studies/<slug>/design")
def page(
    slug: str,
    error: str | None = None,
    fault: design_form.Fault | None = None,
    shown: Design | None = None,
) -> str:
    """`shown` is a form's design that is not the saved one. Having been told, it may replace it."""
    with database().read() as session:
        study = study_or_404(session, slug)
    design = design_of(study)
    executors = len(design.executors)
    form = sent_form()
    filled = "consent" in form
    return render_template(
        "admin/design.html",
        study=study,
        design=design,
        fields=design_form.read_form(form) if filled else design.model_dump(mode="json"),
        unsaved=filled and not _is_saved(design),
        seen=form.get("seen", stamp(study)) if shown is None else stamp(study),
        differences=design_form.differences(design, shown) if shown else {},
        saved=design_form.in_words(design),
        labels=design_form.LABELS,
        menus=design_form.MENUS,
        fault=fault,
        error=error,
        shipped=design.game.executor_names(),
        minutes=math.ceil(expected_minutes(design)),
        orders=len(williams_square(executors)),
        power=simulated_power(
            design.target_size, executors, outcome=design.primary_outcome, games=design.scored_games
        ),
    )


@blueprint.post("/studies/<slug>/design")
def save(slug: str) -> ResponseReturnValue:
    """Opening sends this form too, so that the server can tell what is on the screen."""
    opening = "open" in request.form
    outcome = "The study was not opened." if opening else "Nothing was saved."
    try:
        design = design_form.design_from(request.form)
        return _open(slug, design) if opening else _save(slug, design)
    except catalogue.StaleDesign as stale:
        return page(slug, f"{outcome} {stale}", shown=design), 409
    except Refusal as refusal:
        fault = design_form.explain(refusal)
        return page(slug, f"{outcome} {fault.sentence}", fault), 400


def _is_saved(design: Design) -> bool:
    try:
        return not design_form.differences(design, design_form.design_from(sent_form()))
    except Refusal:
        return False


def _save(slug: str, design: Design) -> ResponseReturnValue:
    check_sources(settings(), design)
    with database().write() as session:
        study = study_or_404(session, slug)
        catalogue.redesign(session, study, design, actor(), request.form.get("seen"))
    flash("The design has been saved.")
    return redirect(url_for(".page", slug=slug), 303)


def _open(slug: str, shown: Design) -> ResponseReturnValue:
    if "freeze" not in request.form:
        raise Refusal("Tick the box above Open the study, to say that the design is final.")
    seen = request.form.get("seen", "")
    with database().write() as session:
        study = study_or_404(session, slug)
        if seen == stamp(study) and design_form.differences(design_of(study), shown):
            raise catalogue.StaleDesign("The form has changes that are not saved.")
        catalogue.change_status(session, settings(), study, StudyStatus.OPEN, actor(), seen)
    flash("The study's status is now open.")
    return redirect(url_for("recruit.page", slug=slug), 303)
