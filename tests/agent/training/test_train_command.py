import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from agent.policy.checkpoint import training_record
from agent.policy.registry import load_executor
from tests.conftest import ROOT, wait_until
from tests.webapp.visitors import run

TINY = ["--phrasings", "1", "--samples", "600"]
LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"


def test_every_method_trains_from_one_start_on_own_and_synthetic_demonstrations(
    grounded, demonstrations_folder, tmp_path
):
    mix = ["--demos", demonstrations_folder, "--synthetic-share", 0.25, "--games", 2]
    ran = grounded("train", "all", "--out", tmp_path, *TINY, *mix, "--decisions", 512, check=True)
    paths = list(map(Path, ran.stdout.split()))
    assert [path.stem for path in paths] == ["bc", "rl", "joint", "red", "irl", "switch"]
    assert len({load_executor(path).sha256 for path in paths}) == 6
    record = training_record(tmp_path / "red.safetensors")
    assert (record["samples"], [each["share"] for each in record["demonstrations"]]) == (
        512,
        [0.75, 0.25],
    )
    assert list(tmp_path.glob("tensorboard/red/events.*"))

    assert "add --resume" in run("train", "bc", "--out", tmp_path, status=1).stderr
    refused = run("train", "bc", "--out", tmp_path, "--resume", "--seed", 5, status=1)
    assert "was started with --seed 0, not 5" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"), [("--demos nowhere", "no such folder"), ("--beta nan", "a number")]
)
def test_bad_options_are_refused_before_any_work(grounded, tmp_path, arguments, cause):
    ran = grounded("train", "joint", "--out", tmp_path / "out", *arguments.split())
    assert (ran.returncode, ran.stderr.count("\n"), cause in ran.stderr) == (1, 1, True)
    assert not (tmp_path / "out").exists()


def test_two_ranks_keep_equal_weights_play_other_games_and_resume_after_one_is_killed(
    demonstrations_folder, tmp_path
):
    def torchrun(*more):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        launch = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
        train = ["train", "red", "--out", tmp_path / "out", "--demos", demonstrations_folder]
        script = [Path(__file__).with_name("rank.py"), *train, *TINY, "--decisions", "6144"]
        command = [sys.executable, "-m", "torch.distributed.run", *launch, *script, *more]
        return subprocess.Popen(
            command, cwd=ROOT, env=os.environ | {"GLOO_SOCKET_IFNAME": LOOPBACK}
        )

    def notes(rank):
        path = tmp_path / f"rank{rank}.txt"
        return [line.split() for line in path.read_text().splitlines()] if path.exists() else []

    launcher = torchrun()
    try:
        wait_until(lambda: len(notes(1)) >= 4 or launcher.poll() is not None, 300)
        os.kill(int(notes(1)[0][0]), signal.SIGKILL)
        assert launcher.wait(120) != 0
        launcher = torchrun("--resume")
        assert launcher.wait(300) == 0
    finally:
        launcher.terminate()

    first, second = ([line for line in notes(r) if line[0] == notes(r)[-1][0]] for r in (0, 1))
    assert 2 <= int(first[0][1]) < int(first[-1][1]) == 11
    assert [line[1:3] for line in first] == [line[1:3] for line in second]
    assert len({line[2] for line in first}) > 1
    assert not {line[3] for line in first} & {line[3] for line in second}
    record = training_record(tmp_path / "out/red.safetensors")
    assert (record["processes"], record["samples"]) == (2, 6144)
