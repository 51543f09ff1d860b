"""Who a browser is: a random token in a cookie, of which the database holds only a hash."""

import hashlib
import hmac
import secrets
from datetime import timedelta

from flask import Response, g, request

from webapp.core.settings import settings

COOKIE = "grounded_player"
LIFETIME = timedelta(days=365)


def current_owner() -> str:
    """This browser's `owner` in the tables. Works in a page's view and in a socket's handler."""
    return hashlib.sha256(_token().encode()).hexdigest()


def free_play_owner() -> str:
    """Its `owner` of free games. Without the cookie, nobody can match it to `current_owner`."""
    return signed_by_browser("free play")


def signed_by_browser(text: str) -> str:
    """An HMAC of the text, keyed by this browser's token. Only that cookie can reproduce it."""
    return hmac.new(_token().encode(), text.encode(), "sha256").hexdigest()


def is_stranger() -> bool:
    """Whether this browser gets its identity only now, and so owns nothing."""
    return bool(_token() == g.get("new_token"))


def become_stranger() -> None:
    """Give this browser a new identity, for the next person at a shared computer."""
    _new_token()


def send_token(response: Response) -> Response:
    if "new_token" in g:
        response.set_cookie(
            COOKIE,
            g.new_token,
            max_age=LIFETIME,
            path=settings().cookie_path,
            httponly=True,
            samesite="Lax",
            secure=settings().secure,
        )
    return response


def _token() -> str:
    token: str = g.get("new_token") or request.cookies.get(COOKIE) or _new_token()
    return token


def _new_token() -> str:
    g.new_token = token = secrets.token_urlsafe(32)
    return token
