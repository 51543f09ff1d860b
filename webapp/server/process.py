"""Running the app: one threaded gunicorn worker, or Werkzeug on Windows."""

import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable

from flask import Flask

from webapp.app import create_app
from webapp.core.cpu_affinity import keep_to_one_core
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.play.sockets import threads_needed


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise Refusal(f"cannot listen on {host} port {port}: {cause}") from error


if sys.platform == "win32":
    from werkzeug.serving import make_server

    def run(settings: Settings, listener: socket.socket, ready: Callable[[], None]) -> None:
        host, port = listener.getsockname()[:2]
        listener.close()
        logging.getLogger("werkzeug").setLevel(logging.WARNING)  # its access log has addresses
        app = create_app(settings)
        server = make_server(host, port, app, threaded=True)
        ready()
        try:
            server.serve_forever()
        finally:
            app.extensions["play"].stop()

else:
    from gunicorn.app.base import BaseApplication
    from gunicorn.workers.base import Worker

    def run(settings: Settings, listener: socket.socket, ready: Callable[[], None]) -> None:
        # Only the supervisor keeps the writing end, so the pipe closes when it dies.
        lifeline, held_end = os.pipe()

        def start_worker(worker: Worker) -> None:
            os.close(held_end)
            _stop_with_supervisor(lifeline)
            _stop_on_signals(worker.wsgi)
            ready()

        port = listener.getsockname()[1]
        threads = threads_needed(settings.capacity)
        options = {
            "bind": f"fd://{listener.detach()}",
            "worker_class": "gthread",
            "threads": threads,
            "worker_connections": 4 * threads,
            "timeout": 120,
            "graceful_timeout": 10,
            "loglevel": "error",  # its warnings about malformed requests name the IP address
            "control_socket_disable": True,
            "post_worker_init": start_worker,
        }

        class Application(BaseApplication):  # type: ignore[misc]
            def load_config(self) -> None:
                for name, value in options.items():
                    self.cfg.set(name, value)

            def load(self) -> Flask:
                keep_to_one_core(port)
                return create_app(settings)

        Application().run()

    def _stop_with_supervisor(lifeline: int) -> None:
        """An orphaned worker would keep the port and go on writing beside its successor."""

        def watch() -> None:
            os.read(lifeline, 1)
            os._exit(1)

        threading.Thread(target=watch, name="lifeline", daemon=True).start()

    def _stop_on_signals(app: Flask) -> None:
        """Gunicorn would wait for open sockets, which never finish by themselves."""
        stops = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)

        def stop(*_: object) -> None:
            for number in stops:
                signal.signal(number, signal.SIG_IGN)
            try:
                app.extensions["play"].stop()
            finally:
                os._exit(0)

        for number in stops:
            signal.signal(number, stop)
