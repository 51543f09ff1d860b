import copy
import gzip
import json
import pickle
import shutil

import numpy as np
import pytest

from agent.demonstrations.dataset import Demonstrations
from game_server.minirts.rules import OrderKind
from tests.agent.demonstrations.learning import bc_loss_before_and_after, log_likelihoods
from tests.agent.demonstrations.public_format import (
    order,
    played,
    processed,
    raw_dump,
    training_set,
)
from tests.webapp.visitors import run


@pytest.fixture(scope="module")
def games():
    return [played(seed) for seed in range(3)]


@pytest.fixture
def bring(tmp_path):
    """Write these files, import `path` among them, and return the report or the error."""

    def bring(files, path="", status=0):
        (tmp_path / "in").mkdir(exist_ok=True)
        for name, content in files.items():
            data = content if type(content) is bytes else json.dumps(content).encode()
            (tmp_path / "in" / name).write_bytes(gzip.compress(data) if ".gz" in name else data)
        out = ("--out", tmp_path / "out", "--json", "--replace")
        ran = run("demos", "import", tmp_path / "in" / path, *out, status=status)
        return ran.stderr if status else json.loads(ran.stdout)

    return bring


def test_all_three_forms_give_back_the_game_that_was_played(games, bring, tmp_path):
    (frames, truth), found = games[0], []
    forms = [raw_dump(frames), processed(frames, "a"), training_set([processed(frames, "a")])]
    for name, form in zip(("a.p0.json", "A.JSON.gz", "train.json"), forms, strict=True):
        assert bring({name: form}, name)["games"] == 1
        found.append(Demonstrations.read(tmp_path / "out"))
    assert len({each.sha256 for each in found}) == 1

    imported, kinds = found[0], set()
    for ours, label in zip(imported.observations, imported.labels, strict=True):
        step = ours["tick"] // 50
        (seen, given), count = truth[step], ours["unit_count"]
        assert imported.texts[label["command"]] == frames[step]["instruction"].strip()
        for field in ("gold", "unit_count", "visible", "explored", "water"):
            assert np.array_equal(ours[field], seen[field]), field
        for field in ("type", "side", "x", "y", "hp", "order", "making"):
            assert np.array_equal(ours["units"][field][:count], seen["units"][field][:count]), field
        if chosen := label["order"]["units"][: label["order"]["count"]].tolist():
            assert label["order"]["kind"] == given["kind"]
            assert set(seen["units"]["id"][chosen]) <= set(given["units"][: given["count"]])
            kinds.add(given["kind"])
    assert {OrderKind.GATHER, OrderKind.BUILD, OrderKind.TRAIN} <= kinds
    assert log_likelihoods(imported).min() > -100
    before, after = bc_loss_before_and_after(tmp_path / "out")
    assert after < before / 2


def test_the_commonest_order_is_kept_and_the_rest_are_counted(games, bring, tmp_path):
    frame = copy.deepcopy(games[0][0][0])
    *peasants, hall = (unit["unit_id"] for unit in frame["my_units"])
    moves = [
        order(OrderKind.MOVE, each, x=x, y=9) for each, x in zip(peasants, (4, 4, 20), strict=True)
    ]
    frame["targets"] = [*moves, order(OrderKind.TRAIN, hall, made=1), order(OrderKind.MOVE, 999)]
    report = bring({"a.json": [frame]})
    assert (report["frames"], report["orders_kept"]) == (1, 2)
    assert report["orders_dropped"] == {"other_type": 1, "other_target": 1, "unknown_unit": 1}
    kept = Demonstrations.read(tmp_path / "out").labels["order"]
    assert kept[["kind", "x", "y", "count"]].tolist() == [(OrderKind.MOVE, 4, 9, 2)]


@pytest.mark.parametrize("packing", ["", "zip", "gztar"])
def test_an_archive_keeps_its_split_and_its_pickle_is_never_loaded(games, bring, tmp_path, packing):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    a, b, c = (processed(frames, f"game{n}") for n, (frames, _) in enumerate(games))
    files = {"train.json": training_set([a, b]), "val.json": training_set([c]), "dev.json": a[:9]}
    files |= {"train_files.json": ["a"], "dict.pt": pickle.dumps(Trap()), "game2.json": c}
    report = bring(files)
    if packing:
        report = bring({}, shutil.make_archive(tmp_path / "all", packing, tmp_path / "in"))
    assert (report["games"], report["validation_games"], report["duplicate_games"]) == (3, 1, 2)
    assert "never loaded" in bring({}, "dict.pt", status=1)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: len(text) // 2], "the file is cut short"),
        (lambda text: text.replace(b'"resource"', b'"gold"'), "frame 1, within the first"),
        (lambda text: b"name,age\n", "not JSON"),
        (lambda text: b"[" * 100_000, "nested more than 64 deep"),
    ],
    ids=["cut", "field", "csv", "nested"],
)
def test_a_spoiled_file_is_named_with_its_position_and_leaves_no_output(
    games, bring, tmp_path, spoil, cause
):
    spoiled = spoil(json.dumps(games[1][0]).encode())
    error = bring({"a.json": games[0][0], "b.json": spoiled}, status=1)
    assert ("b.json, frame " in error, cause in error, error.count("\n")) == (True, True, 1)
    assert not (tmp_path / "out").exists()


def test_what_holds_no_frame_is_skipped_and_counted(games, bring):
    first, *rest = games[0][0]
    untimed = {name: value for name, value in first.items() if name != "tick"}
    files = {"a.json": [first, untimed, {}, *rest], "b.json": [], "train.json-stats.json": {"n": 1}}
    report = bring(files)
    assert (report["games"], report["frames"]) == (1, 1 + len(rest))
    assert (report["files_without_frames"], report["entries_without_tick"]) == (2, 2)
    assert "expected a JSON array of frames" in bring({}, "train.json-stats.json", status=1)
