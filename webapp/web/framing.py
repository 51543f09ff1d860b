"""A page that is asked for inside another site's frame becomes a link to a new window.

Browsers withhold our cookies in such a frame, and a frame could trick someone into a click.
"""

from flask import Flask, Response, render_template, request

_FRAMES = ("iframe", "frame", "embed", "object")


def init_framing(app: Flask) -> None:
    app.before_request(_offer_new_window)
    app.after_request(_let_the_offer_show)


def _is_framed() -> bool:
    return request.headers.get("Sec-Fetch-Dest") in _FRAMES and request.endpoint != "static"


def _offer_new_window() -> str | None:
    return render_template("framed.html") if _is_framed() else None


def _let_the_offer_show(response: Response) -> Response:
    if _is_framed():
        response.content_security_policy.frame_ancestors = None
    return response
