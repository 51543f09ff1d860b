"""How many games a machine holds, and the processes, threads and open files that they need."""

import math
import sys

from webapp.core.cpu_affinity import core_count

GAMES_PER_CORE = 200
GAMES_PER_WORKER = 250
MOST_GAMES = 500  # by default. One web process sends every frame, whatever the number of cores

PAGE_THREADS = 32  # never given to sockets
SOCKETS_PER_GAME = 5  # its own, and a queue four times the capacity
SPARE_SOCKETS = 32
OTHER_FILES = 128  # the database, helpers' pipes, and files on their way to a browser
MOST_FILES = 10_240  # macOS refuses more, though its hard limit says otherwise


def default_capacity() -> int:
    return min(GAMES_PER_CORE * core_count(), MOST_GAMES)


def worker_count(capacity: int) -> int:
    """No more than the capacity needs, since each holds its own copy of torch."""
    return max(1, min(core_count() - 1, math.ceil(capacity / GAMES_PER_WORKER)))


def sockets_allowed(capacity: int) -> int:
    return SOCKETS_PER_GAME * capacity + SPARE_SOCKETS


def threads_needed(capacity: int) -> int:
    """A socket holds a thread for life."""
    return sockets_allowed(capacity) + PAGE_THREADS


def switch_seconds(sockets: int) -> float:
    """For `sys.setswitchinterval`. Each thread that waits for Python's lock wakes this often.

    At Python's 5 ms, one stall leaves so many waiting that their waking alone fills the core.
    """
    return max(0.005, sockets * 0.000_12)


def claim_connections(capacity: int) -> int:
    """Raise the limit on open files as far as is useful and allowed. Returns how many may be open.

    Three quarters of them are idle connections, which are simply not kept when there is no room.
    """
    wanted = 4 * threads_needed(capacity)
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return wanted
    ceiling = MOST_FILES if hard == resource.RLIM_INFINITY else hard
    soft = max(soft, min(wanted + OTHER_FILES, ceiling))
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return min(wanted, soft - OTHER_FILES)


def capacity_within(connections: int) -> int:
    """The most games whose threads can all have a connection. Below 1, nothing can be served."""
    return (connections - 1 - threads_needed(0)) // SOCKETS_PER_GAME
