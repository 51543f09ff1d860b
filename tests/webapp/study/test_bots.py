import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.webapp.visitors import participants, read_csv, run
from webapp.study.bots import Bot

TABLES = ("games", "commands", "votes", "rankings")


def test_bots_take_the_whole_study_and_count_the_rows_that_the_export_holds(
    server, researcher, tmp_path
):
    slug = researcher.new_study(executors=["red", "rl", "bc"], tutorial=True, pace="step")
    ran = run(
        "bots", f"{server.url}/s/{slug}", "--participants", 3, "--game-seconds", 0.15, "--json"
    )
    counts = json.loads(ran.stdout)
    assert counts == {
        "completed": 3,
        "games": 21,
        "commands": 63,
        "votes": 63,
        "rankings": 9,
        "errors": 0,
    }
    people = participants(server, slug)
    assert [(person.kind, person.step) for person in people] == [("bot", "finished")] * 3

    for folder, options in (("all", ["--include-bots"]), ("people", [])):
        where = (*server.storage, "--study", slug, "--out", tmp_path / folder)
        run("export", *where, *options)
    for table in TABLES:
        assert len(read_csv((tmp_path / "all" / f"{table}.csv").read_bytes())) == counts[table]
        assert read_csv((tmp_path / "people" / f"{table}.csv").read_bytes()) == []


def test_a_link_that_leads_to_no_open_study_is_refused_in_one_line(server, researcher):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))  # ours, and not listening
        for url, cause in [
            (f"{server.url}/s/{researcher.new_study('draft')}", "has not opened yet"),
            (f"{server.url}/s/nothing", "no study at this address"),
            (server.url, "is not a study's link"),
            (f"http://127.0.0.1:{silent.getsockname()[1]}/s/demo", "cannot reach"),
        ]:
            ran = run("bots", url, "--json", status=1)
            assert (ran.stdout, ran.stderr.count("\n")) == ("", 1)
            assert cause in ran.stderr


class ClosesAsTheNextRequestArrives(BaseHTTPRequestHandler):
    """A server whose wait on an idle connection always runs out at the worst moment."""

    protocol_version = "HTTP/1.1"

    def handle(self):
        self.handle_one_request()
        if not self.close_connection:
            self.rfile.readline()

    def do_GET(self):
        self.send_response(204)
        self.send_header("Connection", "close" if self.close_connection else "keep-alive")
        self.end_headers()


def test_a_bot_loses_no_request_when_the_server_closes_idle_connections():
    with ThreadingHTTPServer(("127.0.0.1", 0), ClosesAsTheNextRequestArrives) as closing:
        threading.Thread(target=closing.serve_forever).start()
        try:
            bot = Bot(f"http://127.0.0.1:{closing.server_port}/s/demo", "", 0)
            assert [bot.open_link().response.status_code for _ in range(3)] == [204] * 3
        finally:
            closing.shutdown()
