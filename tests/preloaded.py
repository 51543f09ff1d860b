"""Imported once by the fork server of `tests.forking`, so that each `grounded` starts loaded."""

import gc
import os
import sys

gc.disable()

from agent.policy.registry import load_executor  # noqa: E402
from game_server.minirts.game import warm_up  # noqa: E402
from webapp import cli  # noqa: E402
from webapp.server import process, startup  # noqa: E402, F401

warm_up()
load_executor("red")
gc.freeze()
gc.enable()


def run(arguments, folder, environment, streams):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY), number)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115 (multiprocessing closed the first)
    cli.main(arguments, prog_name="grounded")
