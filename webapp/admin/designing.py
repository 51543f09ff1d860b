"""The page on which a study is designed, with its expected duration and power."""

import math

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from webapp.admin.design_form import editing, layout
from webapp.admin.design_form.choices import choices
from webapp.admin.design_form.controls import SWITCHES, Typed
from webapp.admin.design_form.typed import from_design, from_form
from webapp.admin.design_form.values import design_from
from webapp.admin.design_form.wording import Fault, differences, explain, in_words
from webapp.admin.rehearsing import rehearsal_view
from webapp.analysis.planned_power import planned_power
from webapp.core.refusal import Refusal
from webapp.core.settings import settings
from webapp.storage import audit
from webapp.storage.database import database
from webapp.storage.states import StudyStatus
from webapp.study import catalogue, pictures
from webapp.study.catalogue import study_or_404
from webapp.study.checkpoints import check_sources
from webapp.study.counterbalancing import williams_square
from webapp.study.design import Design, design_of, stamp
from webapp.study.timeline import expected_minutes
from webapp.web.access import actor, admin_blueprint
from webapp.web.unsent_forms import sent_form

blueprint = admin_blueprint("designing")

MAX_PICTURE_BYTES = 16_000_000  # in one upload
MAX_TEXT_BYTES = 4_000_000
MAX_FIELDS = 50_000


@blueprint.url_value_preprocessor
def _allow_a_large_form(_endpoint: str | None, _values: dict[str, str] | None) -> None:
    """Runs before the check of the form's token, which reads the body."""
    if request.method == "POST" and current_user.is_authenticated:
        request.max_content_length = MAX_PICTURE_BYTES + MAX_TEXT_BYTES
        request.max_form_memory_size = MAX_TEXT_BYTES
        request.max_form_parts = MAX_FIELDS


@blueprint.get("/studies/<slug>/design")
def page(slug: str) -> str:
    return _show(slug, from_form(sent_form()))


@blueprint.post("/studies/<slug>/design")
def save(slug: str) -> ResponseReturnValue:
    """Every button sends the whole form, so that nothing typed is lost."""
    form, typed = request.form, from_form(request.form)
    if "edit" in form:
        return _show(slug, typed, focus=editing.apply(typed, form["edit"]))
    if "upload" in form or "remove_picture" in form:
        return _change_pictures(slug, typed)
    opening = "open" in form
    outcome = "The study was not opened." if opening else "Nothing was saved."
    with database().read() as session:
        saved = design_of(study_or_404(session, slug))
    try:
        design = design_from(typed, saved)
        return _open(slug, design) if opening else _save(slug, design)
    except catalogue.StaleDesign as stale:
        return _show(slug, typed, f"{outcome} {stale}", shown=design), 409
    except Refusal as refusal:
        fault = explain(refusal, typed)
        return _show(slug, typed, f"{outcome} {fault.sentence}", fault), 400


def _show(
    slug: str,
    typed: Typed,
    error: str | None = None,
    fault: Fault | None = None,
    shown: Design | None = None,
    focus: str = "",
) -> str:
    """`shown` is a form's design that is not the saved one. Having been told, it may replace it."""
    with database().read() as session:
        study = study_or_404(session, slug)
        held, missing = pictures.names(session, study), pictures.missing(session, study)
    design = design_of(study)
    executors = max(len(group.executors) for group in design.groups.values())
    whole, rehearsal = from_design(design) | typed, rehearsal_view(study)
    return render_template(
        "admin/design.html",
        study=study,
        design=design,
        sections=layout.SECTIONS,
        switches=SWITCHES,
        typed=whole,
        choices=choices(whole, design.game),
        unsaved=bool(typed) and not _is_saved(typed, design),
        seen=sent_form().get("seen", stamp(study)) if shown is None else stamp(study),
        differences=differences(design, shown) if shown else {},
        saved=in_words(design),
        fault=fault,
        focus=fault.field if fault else focus,
        error=error,
        pictures=held,
        missing_pictures=missing,
        most_bytes=MAX_PICTURE_BYTES,
        minutes=math.ceil(expected_minutes(design)),
        games=executors * (design.practice_games + design.scored_games),
        balanced=balanced_size(design),
        rehearsal=rehearsal,
        power=planned_power(design, rehearsal.result),
    )


def balanced_size(design: Design) -> int:
    """The fewest participants who make the conditions equal, and the orders within each."""
    orders = [len(williams_square(len(group.executors))) for group in design.groups.values()]
    return len(orders) * math.lcm(*orders)


def _is_saved(typed: Typed, saved: Design) -> bool:
    try:
        return not differences(saved, design_from(typed, saved))
    except Refusal:
        return False


def _save(slug: str, design: Design) -> ResponseReturnValue:
    check_sources(settings(), design)
    with database().write() as session:
        study = study_or_404(session, slug)
        catalogue.redesign(session, study, design, actor(), request.form.get("seen"))
    flash("The design has been saved.")
    if request.form.get("pictures"):  # Save sends only their names
        flash("The pictures were not sent. Choose them again, and press Upload.")
    return redirect(url_for(".page", slug=slug), 303)


def _open(slug: str, shown: Design) -> ResponseReturnValue:
    if "freeze" not in request.form:
        raise Refusal("Tick the box above Open the study, to say that the design is final.")
    seen = request.form.get("seen", "")
    with database().read() as session:
        study = study_or_404(session, slug)
        if seen == stamp(study) and differences(design_of(study), shown):
            raise catalogue.StaleDesign("The form has changes that are not saved.")
    catalogue.change_status(database(), settings(), slug, StudyStatus.OPEN, actor(), seen)
    flash("The study's status is now open.")
    return redirect(url_for("recruit.page", slug=slug), 303)


def _change_pictures(slug: str, typed: Typed) -> ResponseReturnValue:
    files = [(file.filename, file) for file in request.files.getlist("pictures") if file.filename]
    try:
        with database().write() as session:
            study = study_or_404(session, slug)
            if name := request.form.get("remove_picture"):
                pictures.remove(session, study, name)
                done = f"deleted {name[:90]!r}"
            elif files:
                stored = [pictures.store(session, study, name, file.read()) for name, file in files]
                done = f"uploaded {', '.join(stored)}"
            else:
                raise Refusal("Choose a file first.")
            audit.record(session, actor(), "edit", study.slug, done)
    except Refusal as refusal:
        fault = Fault("pictures", str(refusal))
        return _show(slug, typed, f"The pictures were not changed. {refusal}", fault), 400
    return _show(slug, typed, focus="pictures")
