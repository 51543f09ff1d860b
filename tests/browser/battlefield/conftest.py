import logging
import threading

import pytest
from flask import Flask, render_template_string
from werkzeug.serving import make_server

from tests.browser.battlefield.stage import Stage
from webapp.core.paths import STATIC
from webapp.web.language import init_language

PAGE = """{% extends "base.html" %}
{% block content %}<input aria-label="Command"><div id="board"></div>{% endblock %}"""


@pytest.fixture(scope="session")
def stage_url():
    """The site's own files under a strict security policy, with no database or executors."""
    app = Flask("webapp", static_folder=STATIC, static_url_path="/static")
    init_language(app)
    headers = {"Content-Security-Policy": "default-src 'self'"}
    app.add_url_rule("/", "stage", lambda: (render_template_string(PAGE), headers))
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture
def new_stage(new_page, stage_url):
    return lambda held=True, **options: Stage(new_page(**options), stage_url, held)


@pytest.fixture
def stage(new_stage):
    return new_stage()
