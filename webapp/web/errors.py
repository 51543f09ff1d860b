"""Error pages that say what happened and what to do."""

from flask import Flask, current_app, g, render_template, request
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import BadRequest, HTTPException, ServiceUnavailable

from webapp.core.refusal import Refusal
from webapp.core.texts import N_
from webapp.storage.database import OUTAGES, cause_of

Page = tuple[str, int]


def init_errors(app: Flask) -> None:
    app.register_error_handler(HTTPException, _error_page)
    app.register_error_handler(CSRFError, _stale_form)
    app.register_error_handler(Refusal, _refusal)
    for outage in OUTAGES:
        app.register_error_handler(outage, _database_down)


def offer_way_back(url: str, label: str) -> None:
    """Set where this request's error page leads, should it fail."""
    g.way_back = {"back_url": url, "back_label": label}


def _error_page(error: HTTPException) -> Page:
    return render_template("error.html", error=error, **g.get("way_back", {})), error.code or 500


def _stale_form(_error: CSRFError) -> Page:
    advice = N_(
        "That form is out of date. Reload its page and send it again, with cookies allowed."
    )
    if not request.cookies:
        advice = N_(
            "Your browser is blocking cookies for this site, which needs them to keep your place. "
            "Allow them, then go back with the button below."
        )
    return _error_page(BadRequest(advice))


def _refusal(error: Refusal) -> Page:
    return _error_page(BadRequest(str(error)))


def _database_down(error: SQLAlchemyError) -> Page:
    current_app.logger.error("The database failed: %s", cause_of(error))
    advice = N_(
        "The database is not answering, so nothing new was saved. Reload in a moment to retry."
    )
    return _error_page(ServiceUnavailable(advice))
