"""Executors that keep state, in the commands that play without a server."""

import json
import sys

import pytest
from werkzeug import Response

from agent.policy import registry
from tests.agent.policy.plugin_package import example, install, install_example
from tests.chat_server import answer, parrot
from tests.webapp.visitors import run


def episode(tmp_path, executor, commands, steps, status=0):
    listed = [{"step": step, "text": text} for step, text in commands.items()]
    line = {"id": 1, "seed": 1, "opponent": "idle", "steps": steps, "commands": listed}
    (tmp_path / "a.jsonl").write_text(json.dumps(line))
    ran = run("run", tmp_path / "a.jsonl", "--executor", executor, status=status)
    return ran.stderr if status else json.loads(ran.stdout)["frames"]


@pytest.fixture
def file(chat_server, tmp_path):
    return chat_server.file(tmp_path / "chat.toml")


def test_red_carries_out_what_the_model_says_and_a_question_disturbs_nothing(
    chat_server, file, tmp_path
):
    chat_server.answers = [parrot, answer("train 2 spearmen"), parrot]
    frames = episode(tmp_path, file, {0: "gold?", 2: "two of the pointy ones", 12: "gold?"}, 25)
    assert frames[2]["gold"][0] == 500
    assert (frames[2]["passed_on"], frames[12]["reply"]) == ("train 2 spearmen", "You said gold?")
    direct = episode(tmp_path, "red", {0: "hello", 2: "train 2 spearmen"}, 25)
    assert frames[-1]["units"] == direct[-1]["units"]
    assert [unit["type"] for unit in frames[-1]["units"]].count("spearman") == 2
    assert len(chat_server.requests) == 3


def test_an_outage_stops_the_run_and_is_not_scored(chat_server, file, tmp_path):
    chat_server.answers = [Response("gone", 404)]
    assert episode(tmp_path, file, {0: "mine"}, 2, status=1).endswith("answered 404: gone\n")


def test_a_model_that_passes_every_command_on_measures_as_its_carrier(chat_server, file):
    compared = json.loads(
        run("compare", "red", file, "--commander", "oracle", "--games", 1, "--json").stdout
    )
    assert (compared["pairs"][0]["same_orders"], compared["pairs"][0]["difference"]) == (1, 0)
    calls = len(chat_server.requests)
    assert json.loads(run("eval", "--executor", file, "--games", 1, "--json").stdout)["games"] == 1
    assert len(chat_server.requests) - calls == calls / 2 < 10
    del chat_server.requests[:]
    options = ("--family", "build", "--trials", 2, "--no-control", "--json")
    red, chat = (run("obedience", "--executor", each, *options).stdout for each in ("red", file))
    assert json.loads(red)["rate"] == json.loads(chat)["rate"]
    assert [len(request.json["messages"]) for request in chat_server.requests] == [2, 2]


def test_the_manuals_stateful_example_remembers_replies_and_is_told_the_end(tmp_path, monkeypatch):
    install_example(tmp_path)
    install(tmp_path, "repeat", {registry.ENTRY_POINTS: {"repeat": "repeat:Repeat"}})
    (tmp_path / "repeat.py").write_text(example("repeat.py"))
    monkeypatch.syspath_prepend(tmp_path)
    registry._entry_points.cache_clear()
    try:
        registry.load_executor("repeat")
        endings = []
        sys.modules["repeat"].RepeatGame.end = lambda game, outcome: endings.append(outcome)
        frames = episode(tmp_path, "repeat", {0: "attack", 1: None, 2: "again"}, 3)
    finally:
        for cache in (registry._entry_points, registry.load_plugin):
            cache.cache_clear()
        for module in ("rush", "repeat"):
            sys.modules.pop(module, None)
    peasants = [
        [u for u in f["units"] if (u["owner"], u["type"]) == (0, "peasant")] for f in frames
    ]
    assert [each[0]["order"] for each in peasants[1:]] == ["move", "gather", "move"]
    assert (frames[2]["reply"], endings) == ("Doing: attack", [None])
