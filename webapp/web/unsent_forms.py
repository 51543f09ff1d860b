"""A form that was sent after its session ended. Signing in leads back to it, with its text."""

from urllib.parse import unquote, urlsplit

from flask import current_app, g, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import BadRequest

PREFIX = "unsent."  # of the hidden fields that carry it through the sign-in page
_SECRETS = ("csrf_token", "password", "current", "new")


def sent_form() -> MultiDict[str, str]:
    """What to fill a page's form with again: this request's fields, or those kept for it."""
    form: MultiDict[str, str] = g.get("unsent_form", request.form)
    return form


def fields_to_keep(prefix: str = "") -> dict[str, list[str]]:
    return {
        name.removeprefix(prefix): values
        for name, values in request.form.lists()
        if name.startswith(prefix) and name not in _SECRETS
    }


def refusal() -> ResponseReturnValue:
    """For a form that has no valid token and cannot be kept."""
    advice = "That form is out of date. Reload its page and send it again, with cookies allowed."
    return current_app.handle_http_exception(BadRequest(advice))


def is_from_our_page() -> bool:
    return (request.referrer or "").startswith(request.root_url)


def form_page() -> str:
    """The page that showed this request's form: its referrer, or the nearest page above it."""
    routes = current_app.url_map.bind("")
    path = request.path
    if is_from_our_page():
        path = unquote(urlsplit(request.referrer).path).removeprefix(request.script_root)
    while path.isprintable() and path.startswith(("/admin/", "/preview/")):
        if "GET" in routes.allowed_methods(path):
            return request.script_root + path
        path = path.rpartition("/")[0]
    return url_for("studies.home")
