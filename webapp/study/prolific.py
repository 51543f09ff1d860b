"""Prolific's rules. docs/study-design.md links to the source of each."""

import hashlib
import re
from urllib.parse import urlencode

RETURN_URL = "https://app.prolific.com/submissions/complete"

# A study this long or longer may reject a submission only for two failed attention checks.
TWO_CHECKS_FROM_MINUTES = 5

_ID = re.compile(r"[0-9a-z][0-9a-z_.@-]*")
_NOT_IDS = ("prolific_pid", "none", "null", "undefined")
# A submission's id has 24 hexadecimal digits. The Preview button makes up a shorter one.
_PREVIEW_SESSION = re.compile(r"0[0-9a-z]{9,12}")


def is_id(text: str) -> bool:
    """False for a placeholder that was never filled in, however it was mangled."""
    return _ID.fullmatch(text.lower()) is not None and text.lower() not in _NOT_IDS


def is_preview(session_id: str) -> bool:
    return _PREVIEW_SESSION.fullmatch(session_id) is not None


def id_digest(slug: str, prolific_id: str) -> str:
    """Recognises an id that comes again, and differs from study to study."""
    return hashlib.sha256(f"{slug} {prolific_id.lower()}".encode()).hexdigest()


def may_reject(failed_checks: int, minutes: float) -> bool:
    return failed_checks >= (2 if minutes >= TWO_CHECKS_FROM_MINUTES else 1)


def return_url(code: str) -> str:
    return f"{RETURN_URL}?{urlencode({'cc': code})}"
