"""PostgreSQL, Redis and nginx of the tests' own, on loopback.

As a program, it runs its arguments with GROUNDED_TEST_POSTGRES naming a throwaway server.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.conftest import ROOT, wait_until


def program(name):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    found = shutil.which(name, path=os.pathsep.join(folders))
    assert found, f"{name} is not installed: apt-get install postgresql redis-server nginx"
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service:
    def __init__(self, port, command, ready=None, stop_signal=signal.SIGTERM, **how):
        self.port, self._command, self._how = port, list(map(str, command)), how
        self._ready, self._stop_signal = ready or self._listening, stop_signal

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, **self._how)
        wait_until(lambda: self._process.poll() is not None or self._ready())
        assert self._process.poll() is None, f"{self._command[0]} did not start"
        return self

    def stop(self, *_):
        self._process.send_signal(self._stop_signal)
        self._process.wait(60)

    @contextmanager
    def suspended(self):
        """It stops answering, and closes no connection."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    __enter__, __exit__ = start, stop

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def postgres():
    """It stops as in a crash, and recovers from its log at the next start."""
    with tempfile.TemporaryDirectory() as folder:
        how = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL will not run as root
            shutil.chown(folder, how.setdefault("user", "nobody"))
        options = ["-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([program("initdb"), *options], check=True, stdout=subprocess.DEVNULL, **how)
        where = ["-h", "127.0.0.1", "-p", str(port := free_port())]
        command = [program("postgres"), "-D", folder, "-k", "", *where]

        def ready():
            return subprocess.run([program("pg_isready"), "-q", *where]).returncode == 0

        with Service(port, command, ready, signal.SIGQUIT, **how) as service:
            service.url = f"postgresql+psycopg://postgres@127.0.0.1:{port}/postgres"
            yield service


def redis(folder):
    options = ["--bind", "127.0.0.1", "--port", port := free_port(), "--save", ""]
    return Service(port, [program("redis-server"), *options], cwd=folder)


def nginx(folder, port, upstream_ports):
    """The shipped configuration, with its ports and certificate changed and nothing else."""
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", folder / "privkey.pem", "-out", folder / "fullchain.pem"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files]
    subprocess.run(request, check=True, capture_output=True)
    shipped = (ROOT / "docs/deploy/nginx.conf").read_text()
    changes = {"listen 443": f"listen 127.0.0.1:{port}", "/etc/ssl/grounded": str(folder)}
    changes |= {f":{8001 + n};": f":{each};" for n, each in enumerate(upstream_ports)}
    for old, new in changes.items():
        assert old in shipped
        shipped = shipped.replace(old, new)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    outer = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{outer} http {{ {scratch}\n{shipped} }}")
    return Service(port, [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"])


if __name__ == "__main__":
    with postgres() as database:
        ran = subprocess.run(
            sys.argv[1:], env=os.environ | {"GROUNDED_TEST_POSTGRES": database.url}
        )
    sys.exit(ran.returncode)
