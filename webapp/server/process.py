"""Running the web process: one threaded gunicorn worker, or Werkzeug on Windows."""

import ctypes
import multiprocessing
import os
import signal
import socket
import sys
import threading

from webapp.core.capacity import threads_needed
from webapp.core.cpu_affinity import keep_to_one_core
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.server.site import Site

# Longer than proxies keep an idle connection, so that it is never closed under a request.
KEEP_ALIVE_SECONDS = 620


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise Refusal(f"cannot listen on {host} port {port}: {cause}") from error


if sys.platform == "win32":
    import logging

    from werkzeug.serving import make_server

    def run(settings: Settings, listener: socket.socket, address: str, connections: int) -> None:
        host, port = listener.getsockname()[:2]
        listener.close()
        logging.getLogger("werkzeug").setLevel(logging.WARNING)  # its access log has addresses
        site, refusals = Site(settings, address, first=True), []
        server = make_server(host, port, site, threaded=True)

        def open_site() -> None:
            if refusal := site.open():
                refusals.append(refusal)
                server.shutdown()

        threading.Thread(target=open_site, name="start", daemon=True).start()
        try:
            server.serve_forever()
        finally:
            site.stop()
        if refusals:
            raise Refusal(refusals[0])

else:
    from gunicorn.app.base import BaseApplication
    from gunicorn.arbiter import Arbiter
    from gunicorn.workers.base import Worker

    _STOPS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)

    def run(settings: Settings, listener: socket.socket, address: str, connections: int) -> None:
        """Gunicorn's own process replaces the web process if that dies or hangs."""
        # Shared with each web process.
        has_opened = multiprocessing.RawValue(ctypes.c_bool)
        refusal = multiprocessing.RawArray(ctypes.c_char, 4096)

        def start_worker(worker: Worker) -> None:
            site: Site = worker.wsgi
            # Gunicorn would wait for open sockets, which never finish by themselves.
            worker.cfg.set("graceful_timeout", 0)
            for number in _STOPS:
                signal.signal(number, lambda *_: _stop(site))

            def open_site() -> None:
                if cause := site.open():
                    refusal.value = cause.encode(errors="replace")[: len(refusal)]
                    os.kill(worker.ppid, signal.SIGTERM)
                else:
                    has_opened.value = True

            threading.Thread(target=open_site, name="start", daemon=True).start()

        def end_worker(_arbiter: Arbiter, worker: Worker) -> None:
            """It has found its parent gone, and must not write beside a successor."""
            if worker.pid == os.getpid() and worker.booted:
                _stop(worker.wsgi)

        port = listener.getsockname()[1]
        options = {
            "bind": f"fd://{listener.detach()}",
            "worker_class": "gthread",
            "threads": threads_needed(settings.capacity),
            "worker_connections": connections,
            "keepalive": KEEP_ALIVE_SECONDS,
            "timeout": 30,
            "graceful_timeout": 15,
            "loglevel": "error",  # its warnings about malformed requests name the IP address
            "control_socket_disable": True,
            "post_worker_init": start_worker,
            "worker_exit": end_worker,
        }

        class Application(BaseApplication):  # type: ignore[misc]
            def load_config(self) -> None:
                for name, value in options.items():
                    self.cfg.set(name, value)

            def load(self) -> Site:
                keep_to_one_core(port)
                return Site(settings, address, first=not has_opened.value)

        try:
            Application().run()
        except SystemExit:
            if refusal.value:
                raise Refusal(refusal.value.decode(errors="replace")) from None
            raise

    def _stop(site: Site) -> None:
        for number in _STOPS:
            signal.signal(number, signal.SIG_IGN)
        try:
            site.stop()
        finally:
            os._exit(0)
