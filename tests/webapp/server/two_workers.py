"""`grounded` with two game workers whatever the cores, and with two ways to make one hang.

The command "spin" keeps its worker's clock busy for ever. A game against `strong` never opens.
"""

import threading

from webapp.cli import main
from webapp.play import setup
from webapp.play.workers import pool, protocol


def prepare(self, row, *rest):
    from webapp.play.workers.hosted_game import HostedGame

    def act(game, request):
        while getattr(request, "text", None) == "spin":
            pass
        game.really_act(request)

    if not hasattr(HostedGame, "really_act"):
        HostedGame.really_act, HostedGame.act = HostedGame.act, act
    if row.opponent == "strong":
        threading.Event().wait()
    return really_prepare(self, row, *rest)


def note_status(self, worker, status):
    really_note(self, worker, status)
    if isinstance(status, protocol.Ready):
        print(f"Ready: {worker.helper.pid}", flush=True)


# Game workers import this file too.
really_prepare, setup.Setups.prepare = setup.Setups.prepare, prepare
really_note, pool.Pool._note_status = pool.Pool._note_status, note_status
pool.worker_count = lambda capacity: 2

if __name__ == "__main__":
    main()
