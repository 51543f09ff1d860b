"""Checks on every request, and security headers on every response."""

from urllib.parse import unquote_to_bytes

from flask import Flask, Response, request
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_wtf import CSRFProtect

from webapp.core.refusal import Refusal
from webapp.core.texts import N_
from webapp.web.counts import STORAGE_URI
from webapp.web.identity import send_token

MAX_REQUEST_BYTES = 256 * 1024
FREE_GAMES_PER_SIGNUP = 10

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def init_guards(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.config["WTF_CSRF_TIME_LIMIT"] = None  # a visit may last hours
    app.before_request(_refuse_broken_text)  # first, since reading the token consumes the body
    CSRFProtect(app)
    app.after_request(send_token)
    app.after_request(_add_security_headers)


def limit_addresses(app: Flask, signups_per_hour: int) -> None:
    """Limit sign-ups and new games by IP address, since a script can always get a new cookie.

    Addresses are counted in memory only, and forgotten when their hour ends. Those who have
    already signed up go on whatever the count.
    """
    limiter = Limiter(get_remote_address, app=app, storage_uri=STORAGE_URI)
    free_games = FREE_GAMES_PER_SIGNUP * signups_per_hour
    starts = [endpoint for endpoint in app.view_functions if endpoint.startswith("play.start")]
    for what, count, endpoints in (
        (N_("sign-ups"), signups_per_hour, ["study.consent"]),
        ("new games", free_games, starts),
    ):
        words = N_(
            "Your network has reached its {count} {what} for this hour. Come back later.",
            count=format(count, ","),
            what=what,
        )
        limit = limiter.shared_limit(f"{count}/hour", scope=what, error_message=words)
        for endpoint in endpoints:
            app.view_functions[endpoint] = limit(app.view_functions[endpoint])  # type: ignore[assignment]


def _refuse_broken_text() -> None:
    """Refuse a form that is not valid UTF-8. Werkzeug would silently alter its text."""
    is_form = request.mimetype == "application/x-www-form-urlencoded"
    try:
        unquote_to_bytes(request.get_data() if is_form else b"").decode()
    except UnicodeDecodeError as error:
        words = N_(
            "That form has a character that cannot be saved, such as half an emoji. Retype it."
        )
        raise Refusal(words) from error


def _add_security_headers(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    if request.endpoint != "static":
        # With no cached pages, the Back button shows the participant's current step, and a shared
        # computer keeps nothing.
        response.headers.setdefault("Cache-Control", "no-store")
    return response
