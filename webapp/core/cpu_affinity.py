"""Which cores a server's processes use, on Linux.

Only one of its threads runs Python at a time. Passing that turn between cores, thousands of times a
second, costs more than the games do, so the threads stay on one core and helpers take the rest.
"""

import os
import sys
from contextlib import suppress

_SPARE = "GROUNDED_SPARE_CORES"  # in the environment, which every helper process inherits


def core_count() -> int:
    """Of those that the server was allowed when it started."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0) | set(map(int, os.environ.get(_SPARE, "").split())))
    return os.cpu_count() or 1


def keep_to_one_core(port: int) -> None:
    """Call it before any thread starts. Servers on consecutive ports get different cores."""
    if sys.platform == "linux":
        # Under this policy a woken thread waits its turn. Otherwise each socket's thread would
        # push aside the one that woke it, only to find that it still holds Python's lock.
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            with suppress(OSError):  # some sandboxes have no other policy
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores.pop(port % len(cores))])
        os.environ[_SPARE] = " ".join(map(str, cores))


def share_own_core(pid: int) -> None:
    """Let that process use this one's core as well as the spare ones."""
    if sys.platform == "linux":
        os.sched_setaffinity(pid, os.sched_getaffinity(0) | os.sched_getaffinity(pid))


def move_to_spare_cores(pid: int) -> None:
    """With 0, the calling thread and those that it goes on to start."""
    if sys.platform == "linux" and (spare := os.environ.get(_SPARE)):
        os.sched_setaffinity(pid, map(int, spare.split()))
