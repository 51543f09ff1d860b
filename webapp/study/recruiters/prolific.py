"""Prolific's own rules. docs/recruiting.md links to the source of each."""

import re

# A study this long or longer may reject a submission only for two failed attention checks.
TWO_CHECKS_FROM_MINUTES = 5

# A submission's id has 24 hexadecimal digits. The Preview button makes up a shorter one.
_PREVIEW_SESSION = re.compile(r"0[0-9a-z]{9,12}")


def is_preview(session_id: str) -> bool:
    return _PREVIEW_SESSION.fullmatch(session_id) is not None


def may_reject(failed_checks: int, minutes: float) -> bool:
    return failed_checks >= (2 if minutes >= TWO_CHECKS_FROM_MINUTES else 1)
