import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from limits.storage import storage_from_string

from webapp.web.counts import STORAGE_URI


def test_two_requests_that_meet_in_the_count_both_go_through(monkeypatch):
    counts, met = storage_from_string(STORAGE_URI), threading.Barrier(2)
    counts.timer.join()

    def store_then_wait(self, name, value):
        """The switch of threads that is otherwise rare."""
        object.__setattr__(self, name, value)
        with suppress(threading.BrokenBarrierError):
            time.sleep(0.1 * met.wait(0.3))  # one goes on first

    monkeypatch.setattr(type(counts), "__setattr__", store_then_wait, raising=False)
    with ThreadPoolExecutor(2) as requests:
        assert sorted(requests.map(counts.incr, ["address"] * 2, [60] * 2)) == [1, 2]
