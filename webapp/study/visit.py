"""What every request to a study's link shares: who has arrived, and how a page is sent."""

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.storage.models import Study
from webapp.study.design import design_of
from webapp.study.enrolment import Arrival
from webapp.study.recruiters.recruiter import Ids, carried
from webapp.study.steps.base import Page
from webapp.web.identity import current_owner, signed_by_browser


def arrival(study: Study) -> Arrival:
    """A preview or a bot is nobody, so it uses up no recruiter's id."""
    if request.blueprint == "preview":
        condition = request.args.get("condition", "").strip().lower()
        return Arrival(current_owner(), preview=True, condition=condition)
    link = {name.lower(): value.strip() for name, value in request.args.items()}
    bot, invitation = link.get("bot") == "1", carried(link, "invite")
    return Arrival(
        current_owner(),
        bot=bot,
        invitation=invitation,
        invitation_proof=invitation and signed_by_browser(f"invitation {invitation}"),
        ids=Ids() if bot else design_of(study).recruited_by.ids_in(link),
    )


def link_query() -> str:
    """Passed on by every link and form that comes before someone is recognised."""
    query = request.url.partition("?")[2]
    return f"?{query}" if query else ""


def back_to_link(slug: str) -> ResponseReturnValue:
    return redirect(url_for(".page", slug=slug) + link_query(), 303)


def show(study: Study, page: Page, error: str | None = None) -> str:
    shared = {
        "error": error,
        "slug": study.slug,
        "design": design_of(study),
        "link_query": link_query(),
        "next_url": url_for(".page", slug=study.slug),
    }
    return render_template(page.template, **shared | page.context)
