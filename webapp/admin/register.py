"""Adding the dashboard's pages to the app."""

from flask import Flask

from webapp.admin import (
    commands,
    designing,
    downloads,
    executor_health,
    login,
    participants,
    recruit,
    rehearsing,
    results,
    studies,
    team,
    watch,
)
from webapp.web import access


def init_admin(app: Flask) -> None:
    access.init_access(app)
    login.limiter.init_app(app)
    app.add_template_global(executor_health.alerts, "executor_alerts")
    planning, findings = (designing, rehearsing), (results, commands, downloads)
    for pages in (login, studies, *planning, recruit, watch, participants, team, *findings):
        app.register_blueprint(pages.blueprint)
