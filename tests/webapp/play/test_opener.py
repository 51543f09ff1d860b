import threading
import time

from tests.conftest import wait_until
from webapp.play.workers import opener


def test_a_job_hangs_when_it_stops_using_the_cpu_and_not_for_being_slow(monkeypatch):
    monkeypatch.setattr(opener, "HUNG_SECONDS", 1.0)
    monkeypatch.setattr(opener, "LOOK_SECONDS", 0.05)
    watched, worked, freed = opener.Opener(), threading.Event(), threading.Event()

    def job():
        while not worked.is_set():
            pass
        freed.wait()

    watched.submit(job)
    try:
        until = time.monotonic() + 2
        wait_until(lambda: watched.hangs() or time.monotonic() > until)
        assert not watched.hangs()
        worked.set()
        wait_until(watched.hangs)
    finally:
        worked.set()
        freed.set()
    wait_until(lambda: not watched.hangs())
