import os
import threading
import time
from functools import partial
from pathlib import Path

import pytest

from webapp.analysis.worker import Worker, WorkerError
from webapp.core import supervisor


def test_a_failed_or_killed_job_is_reported_and_the_next_one_runs():
    worker = Worker()
    assert worker.run(os.getpid) != os.getpid()
    with pytest.raises(WorkerError, match="invalid literal"):
        worker.newest("key", partial(int, "x"), 0, None)
    assert worker.newest("key", partial(int, "7"), 0, None).value == 7
    with pytest.raises(WorkerError, match="ended unexpectedly"):
        worker.run(partial(os._exit, 1))
    assert worker.run(partial(int, "8")) == 8


def deadlock_once(mark):
    if not mark.exists():
        mark.touch()
        supervisor._heart.patience /= 100  # endless, unless the worker has set it
        threading.Event().wait()
    return "done"


def test_a_job_that_deadlocks_is_run_again_in_a_new_process(tmp_path):
    assert Worker().run(partial(deadlock_once, tmp_path / "mark")) == "done"
    assert supervisor.incidents()[0].what == "stopped answering, and was killed"


def test_a_slow_job_leaves_the_older_answer_until_it_is_done(tmp_path):
    worker = Worker()
    worker.newest("key", partial(str, "old"), 0, None)
    assert worker.newest("key", partial(str, "not asked"), 0, None).value == "old"

    os.mkfifo(pipe := tmp_path / "pipe")
    slow, since = partial(Path.read_text, pipe), time.time()
    stale = worker.newest("key", slow, since, 0.01)
    assert stale.value == "old" and stale.asked_at < since
    pipe.write_text("new")
    fresh = worker.newest("key", slow, since, None)
    assert fresh.value == "new" and fresh.asked_at >= since
