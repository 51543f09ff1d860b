"""Imported once by the fork server of `tests.forking`, so that each `grounded` starts loaded."""

import gc
import os
import sys
from multiprocessing import forkserver
from multiprocessing.context import ForkServerProcess

gc.disable()

from agent.policy import registry  # noqa: E402
from game_server.minirts.game import warm_up  # noqa: E402
from webapp import cli  # noqa: E402
from webapp.core import supervisor  # noqa: E402
from webapp.play.workers import host  # noqa: E402, F401
from webapp.server import process, startup  # noqa: E402, F401

warm_up()
registry.load_executor("red")
registry._entry_points.cache_clear()  # a test may install plug-ins for its server
gc.freeze()
gc.enable()


class Helper(ForkServerProcess):
    """A server's helper process, forked from the same fork server instead of spawned.

    So it is in the server's process group, but is not its descendant. `Server(program=...)` spawns.
    """

    surroundings = None

    def start(self):
        self.surroundings = Helper.surroundings
        super().start()

    def run(self):
        enter(*self.surroundings)
        super().run()


def enter(group, folder, environment, streams):
    os.setpgid(0, group)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY), number)


def run(arguments, *surroundings):
    Helper.surroundings = (os.getpid(), *surroundings)
    enter(*Helper.surroundings)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115 (multiprocessing closed the first)
    supervisor.Process = Helper
    forkserver._forkserver.ensure_running = lambda: None  # it runs: this process came from it
    cli.main(arguments, prog_name="grounded")
