"""The pages that come before someone has consented."""

import math

from webapp.study import markdown
from webapp.study.defaults import PROLIFIC_NOTICE
from webapp.study.design import Design
from webapp.study.enrolment import AlreadyBegun, NotAdmitted, ProlificPreview
from webapp.study.steps.base import Page
from webapp.study.timeline import expected_minutes
from webapp.study.versions import fingerprint
from webapp.study.waiting import CHAT_NOTICE
from webapp.web.language import translated


def consent_text(design: Design, from_prolific: bool = False) -> str:
    """As participants read it, in Markdown."""
    if from_prolific or design.recruitment == "prolific":
        return f"{design.consent}\n\n{PROLIFIC_NOTICE}"
    return design.consent


def consent_page(design: Design, from_prolific: bool, chat_model: bool) -> Page:
    """Alike for every condition, since none has been assigned yet."""
    sizes = {len(group.executors) for group in design.groups.values()}
    texts = [consent_text(design, from_prolific), *[translated(CHAT_NOTICE)] * chat_model]
    context = {
        "consent": markdown.render("\n\n".join(texts)),
        "minutes": math.ceil(expected_minutes(design)),
        "executors": sizes.pop() if len(sizes) == 1 else None,
        "terms": fingerprint(design),
    }
    return Page("study/consent.html", context)


def refusal_page(refusal: NotAdmitted) -> Page:
    context = {
        "cause": str(refusal),
        "already_begun": isinstance(refusal, AlreadyBegun),
        "prolific_preview": isinstance(refusal, ProlificPreview),
    }
    return Page("study/shut.html", context)
