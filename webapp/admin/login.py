"""Signing in and out."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_login import logout_user
from flask_wtf.csrf import CSRFError

from webapp.admin.accounts import authenticate
from webapp.storage.database import database
from webapp.web import unsent_forms
from webapp.web.access import start_login
from webapp.web.counts import STORAGE_URI

blueprint = Blueprint("login", __name__, url_prefix="/admin")

# Addresses are counted in memory only, and forgotten when their window ends.
limiter = Limiter(get_remote_address, storage_uri=STORAGE_URI)
_THROTTLED = "There have been too many wrong passwords from here, so signing in is paused."


def _address_and_name() -> str:
    """Not the name alone, or a stranger could lock its owner out."""
    return f"{get_remote_address()} {request.form.get('name', '').strip().lower()[:40]}"


def _is_own_form() -> bool:
    """Otherwise it is another page's, sent on because its session had ended."""
    return "password" in request.form


def _failed(response: Response) -> bool:
    return response.status_code == 401


@blueprint.get("/login")
def page(error: str | None = None) -> str:
    kept = unsent_forms.fields_to_keep(unsent_forms.PREFIX if _is_own_form() else "")
    name = request.form.get("name") if _is_own_form() else None
    return render_template(
        "admin/login.html", error=error, name=name, kept=kept, prefix=unsent_forms.PREFIX
    )


@blueprint.errorhandler(CSRFError)
def _form_of_an_earlier_session(_error: CSRFError) -> ResponseReturnValue:
    if (
        request.endpoint == "login.sign_in"
        and unsent_forms.is_from_our_page()
        and not _is_own_form()
    ):
        return page()
    return unsent_forms.refusal()


@blueprint.post("/login")
@limiter.limit(
    "5/minute;30/hour", key_func=_address_and_name, deduct_when=_failed, error_message=_THROTTLED
)
@limiter.limit("100/hour", deduct_when=_failed, error_message=_THROTTLED)
def sign_in() -> ResponseReturnValue:
    if not _is_own_form():
        return page()
    with database().read() as session:
        form = request.form
        account = authenticate(session, form.get("name", ""), form.get("password", ""))
    if account is None:
        return page("Wrong name or password."), 401
    wanted = request.args.get("next", "")
    ours = (f"{request.script_root}/admin/", f"{request.script_root}/preview/")
    is_ours = wanted.startswith(ours) and wanted.isprintable()
    target = wanted if is_ours else url_for("studies.home")
    fields = unsent_forms.fields_to_keep(unsent_forms.PREFIX)
    start_login(account.name, {"page": target, "fields": fields} if fields else None)
    return redirect(target, 303)


@blueprint.post("/logout")
def sign_out() -> ResponseReturnValue:
    logout_user()
    return redirect(url_for("login.page"), 303)
