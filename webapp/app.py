"""The application factory."""

from collections.abc import Callable, Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from flask_compress import Compress
from werkzeug.middleware.proxy_fix import ProxyFix

from webapp.admin.register import init_admin
from webapp.core.paths import STATIC
from webapp.core.settings import Settings
from webapp.play.register import init_play
from webapp.storage.schema import open_data_folder
from webapp.study.routes import init_study
from webapp.web.errors import init_errors
from webapp.web.framing import init_framing
from webapp.web.guards import init_guards, limit_addresses
from webapp.web.language import init_language
from webapp.web.monitoring import init_monitoring


def create_app(settings: Settings, check: Callable[[], None] | None = None) -> Flask:
    """The first game worker runs `check` before it takes a game."""
    app = Flask("webapp", static_folder=STATIC, static_url_path="/static")
    app.config.update(
        SECRET_KEY=settings.secret_key(),
        SESSION_COOKIE_NAME="grounded_session",
        SESSION_COOKIE_PATH=settings.cookie_path,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=settings.secure,
        # Not pages: a compressed one's length can give away its form token.
        COMPRESS_MIMETYPES=["text/css", "text/javascript"],
    )
    Compress(app)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.extensions["settings"] = settings
    app.extensions["database"] = open_data_folder(settings)

    init_monitoring(app)  # first, so that it times requests that a guard refuses
    init_framing(app)  # before the guards, one of whose headers it changes
    init_guards(app)
    init_language(app)
    init_errors(app)
    init_study(app)
    init_admin(app)
    app.extensions["play"] = init_play(app, check)
    limit_addresses(app, settings.signups_per_hour)
    if settings.public_url:
        app.wsgi_app = _behind_proxy(app.wsgi_app, settings.public_url)  # type: ignore[method-assign, assignment]
    return app


def _behind_proxy(inner: WSGIApplication, public_url: str) -> WSGIApplication:
    """Links and origin checks use the public address, whichever headers the proxy passes on.

    The proxy passes a sub-path on. Requests without it, such as health checks, are served too.
    """
    public = urlsplit(public_url)

    def outer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ.update({"wsgi.url_scheme": public.scheme, "HTTP_HOST": public.netloc})
        environ["SCRIPT_NAME"] = public.path
        if f"{environ['PATH_INFO']}/".startswith(f"{public.path}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(public.path)
        return inner(environ, start_response)

    return ProxyFix(outer, x_proto=0)  # limits count by the forwarded address
