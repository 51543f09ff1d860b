"""The pages that come before someone has consented."""

import math

from webapp.study import markdown
from webapp.study.design import Design
from webapp.study.enrolment import AlreadyBegun, NotAdmitted, ProlificPreview
from webapp.study.steps.base import Page
from webapp.study.timeline import expected_minutes
from webapp.study.versions import fingerprint
from webapp.study.waiting import CHAT_NOTICE


def consent_text(design: Design) -> str:
    """What everyone reads, in Markdown."""
    bonus = design.bonus
    if not bonus.per_win:
        return design.consent
    amount, cap = (
        bonus.in_words(each or 0, design.language) for each in (bonus.per_win, bonus.cap)
    )
    return f"{design.consent}\n\n{design.say(bonus.promise, amount=amount, cap=cap)}"


def recruiter_notice(design: Design) -> str:
    """Added for whoever comes with a recruiter's id."""
    recruiter = design.recruited_by
    return " ".join(design.say(each, id=design.say(recruiter.id_name)) for each in recruiter.notice)


def consent_page(design: Design, recruited: bool, chat_model: bool) -> Page:
    """Alike for every condition, since none has been assigned yet."""
    sizes = {len(group.executors) for group in design.groups.values()}
    texts = [consent_text(design)]
    if recruited or design.needs_recruiter_id:
        texts.append(recruiter_notice(design))
    if chat_model:
        texts.append(design.say(CHAT_NOTICE))
    context = {
        "consent": markdown.render("\n\n".join(texts)),
        "minutes": math.ceil(expected_minutes(design)),
        "executors": sizes.pop() if len(sizes) == 1 else None,
        "terms": fingerprint(design, chat_model),
    }
    return Page("study/consent.html", context)


def refusal_page(refusal: NotAdmitted) -> Page:
    context = {
        "cause": str(refusal),
        "already_begun": isinstance(refusal, AlreadyBegun),
        "prolific_preview": isinstance(refusal, ProlificPreview),
    }
    return Page("study/shut.html", context)
