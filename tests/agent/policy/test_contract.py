"""What every executor must do, the manual's example among them."""

import json
import os
import sys

import numpy as np
import pytest

from agent.policy import registry
from game_server.minirts.batch import Games
from game_server.minirts.orders import ORDER
from game_server.minirts.state import join
from tests.agent.policy.plugin_package import install, install_example
from tests.webapp.visitors import Researcher, Visitor, run
from webapp.play.client import GameClient, new_session, start_free_game

TEXTS = [None, "attack", "mine", "快点 🏰", "x" * 200, "?!"]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder on the path, in which packages can be installed."""
    caches = (registry._entry_points, registry._working_plugins, registry.load_plugin)
    monkeypatch.syspath_prepend(tmp_path)
    for cache in caches:
        cache.cache_clear()
    yield tmp_path
    sys.modules.pop("rush", None)
    sys.modules.pop("faulty", None)
    for cache in caches:
        cache.cache_clear()


@pytest.mark.parametrize("name", [*registry.SHIPPED, "rush"])
def test_an_executor_gives_each_game_its_own_order_whatever_the_batch(name, site, demonstrations):
    install_example(site)
    executor = registry.load_executor(name)
    games = Games(join([demonstrations.states[:6]] * 2))
    texts = TEXTS + TEXTS[::-1]
    games.set_commands(True, [text is not None for text in texts])
    seen = games.observe()
    before, orders = seen.tobytes(), executor.decide(seen, texts)
    assert (orders.dtype, orders.shape, seen.tobytes()) == (ORDER, (12,), before)
    for row, text in enumerate(texts):
        alone = executor.decide(seen[row : row + 1], [text])
        assert alone[["kind", "what", "count"]][0] == orders[["kind", "what", "count"]][row]
    assert games.give(orders)["count"].any()
    assert len(executor.sha256) == 64


def test_switch_is_bc_under_a_command_and_rl_without(demonstrations):
    switch, bc, rl = map(registry.load_executor, ("switch", "bc", "rl"))
    seen = Games(join([demonstrations.states])).observe()
    for text, same, other in (("train cavalry", bc, rl), (None, rl, bc)):
        texts = [text] * len(seen)
        assert np.array_equal(switch.decide(seen, texts), same.decide(seen, texts))
        assert not np.array_equal(switch.decide(seen, texts), other.decide(seen, texts))


def test_the_manuals_example_works_in_eval_run_and_obedience(site):
    install_example(site)
    assert (
        json.loads(run("eval", "--executor", "rush", "--games", 2, "--json").stdout)["games"] == 2
    )
    (site / "a.jsonl").write_text('{"id": 1, "seed": 1, "opponent": "idle", "steps": 2}')
    last = json.loads(run("run", site / "a.jsonl", "--executor", "Rush").stdout)["frames"][-1]
    assert {u["order"] for u in last["units"] if (u["owner"], u["type"]) == (0, "peasant")} == {
        "gather"
    }
    scores = json.loads(run("obedience", "--executor", "rush", "--trials", 2, "--json").stdout)
    assert scores["families"]["build"]["rate"] == 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import nothing_here", "ModuleNotFoundError"),
        ("class It: pass", "no method `decide`"),
        ("class It:\n def decide(self, seen, texts): return [0, 0]", "must return an array"),
    ],
)
def test_a_faulty_plug_in_is_named_and_not_offered(site, source, cause):
    install(site, "faulty", {registry.ENTRY_POINTS: {"faulty": "faulty:It"}})
    (site / "faulty.py").write_text(source)
    assert cause in run("eval", "--executor", "faulty", status=1).stderr
    assert registry.executor_names() == registry.SHIPPED


def test_a_plug_in_plays_freely_and_in_a_study_which_notices_a_change_to_it(
    tmp_path, start_server, monkeypatch
):
    module = install_example(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    server = start_server("--speed", "10", program=[sys.executable, "-m", "webapp"])
    http, researcher = new_session(), Researcher(server)
    with GameClient(server.url, http, start_free_game(server.url, http, executor="rush")) as game:
        game.command("mine")
        game.wait_until(lambda: any("mine gold" in e.get("text", "") for e in game.entries))

    assert 'value="rush"' in researcher.get("/studies/demo/design").text
    visitor = Visitor(server, researcher.new_study(executors=["rush", "bc"])).go_to("finished")
    assert "rush" in visitor.record.executors
    server.stop()
    module.write_text(module.read_text() + "# changed\n")
    with pytest.raises(AssertionError, match="is not the executor rush that it opened with"):
        server.start()
