"""The researcher's dashboard."""

from flask import Flask


def init_admin(app: Flask) -> None:
    # Imported here, so that the command line can manage accounts without loading every page.
    from webapp.admin import (
        access,
        commands,
        designing,
        downloads,
        login,
        participants,
        recruit,
        results,
        studies,
        team,
        watch,
    )

    access.init_access(app)
    login.limiter.init_app(app)
    findings = (results, commands, downloads)
    for pages in (login, studies, designing, recruit, watch, participants, team, *findings):
        app.register_blueprint(pages.blueprint)
