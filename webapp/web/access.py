"""Who may see the dashboard. A login is a row, so signing out also voids copied cookies."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from flask import Blueprint, Flask, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user, user_logged_out
from flask_wtf.csrf import CSRFError
from sqlalchemy import delete, update
from werkzeug.datastructures import MultiDict

from webapp.storage.columns import now
from webapp.storage.database import database
from webapp.storage.models import Login
from webapp.web import unsent_forms

LIFETIME = timedelta(days=14)

_logins = LoginManager()
_logins.login_view = "login.page"
_logins.login_message = None
_logins.session_protection = None  # a laptop changes address between networks


class Researcher(UserMixin):  # type: ignore[misc]
    def __init__(self, token: str, login: Login) -> None:
        self.id = token
        self.name = login.admin
        self.login = login


def init_access(app: Flask) -> None:
    _logins.user_loader(_load_researcher)
    _logins.init_app(app)
    user_logged_out.connect(_end_login, app)
    app.add_template_global(unsent_forms.sent_form)


def start_login(name: str, unsent_form: dict[str, Any] | None = None) -> None:
    """Sign this browser in, ending any login that it had."""
    _end_login(None, current_user)
    token = secrets.token_urlsafe(32)
    login = Login(token_hash=_hash(token), admin=name, unsent=unsent_form)
    with database().write() as session:
        session.execute(delete(Login).where(Login.created_at < now() - LIFETIME))
        session.add(login)
    login_user(Researcher(token, login))


def require_login() -> ResponseReturnValue | None:
    if not current_user.is_authenticated:
        refusal: ResponseReturnValue = (
            _sign_in_first() if request.method == "POST" else _logins.unauthorized()
        )
        return refusal
    kept = current_user.login.unsent
    if kept and request.method == "GET" and kept["page"] == request.script_root + request.path:
        _keep(None)
        g.unsent_form = MultiDict(kept["fields"])
        flash("Your session had ended, so the form was not sent. Check it, and send it again.")
    return None


def admin_blueprint(name: str) -> Blueprint:
    """A blueprint under /admin, every route of which needs a login."""
    blueprint = Blueprint(name, __name__, url_prefix="/admin")
    blueprint.before_request(require_login)
    blueprint.register_error_handler(CSRFError, _form_of_an_earlier_session)
    return blueprint


def actor() -> str:
    """The signed-in researcher's name, for the audit log."""
    name: str = current_user.name
    return name


def _load_researcher(token: str) -> Researcher | None:
    with database().read() as session:
        login = session.get(Login, _hash(token))
    return Researcher(token, login) if login and now() < login.created_at + LIFETIME else None


def _end_login(_app: object, user: Researcher) -> None:
    if user.is_authenticated:
        with database().write() as session:
            session.execute(delete(Login).filter_by(token_hash=user.login.token_hash))


def _sign_in_first() -> ResponseReturnValue:
    """A 307 makes the browser repeat its POST there, so nothing is stored before a sign-in."""
    return redirect(url_for("login.page", next=unsent_forms.form_page()), 307)


def _form_of_an_earlier_session(_error: CSRFError) -> ResponseReturnValue:
    """Refill a form whose CSRF token is stale, if it came from our page. It is never acted on."""
    if not unsent_forms.is_from_our_page():
        return unsent_forms.refusal()
    if not current_user.is_authenticated:
        return _sign_in_first()
    page = unsent_forms.form_page()
    _keep({"page": page, "fields": unsent_forms.fields_to_keep()})
    return redirect(page, 303)


def _keep(form: dict[str, Any] | None) -> None:
    own = update(Login).filter_by(token_hash=current_user.login.token_hash)
    with database().write() as session:
        session.execute(own.values(unsent=form))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
