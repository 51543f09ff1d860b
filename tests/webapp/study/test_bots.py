import json
import socket

from tests.webapp.visitors import participants, read_csv, run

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
