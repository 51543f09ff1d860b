import shutil

import numpy as np
import pytest

from agent.demonstrations.dataset import Demonstrations, DemonstrationsError, Source
from agent.demonstrations.synthetic import generate, pair_win_rate
from agent.demonstrations.writer import write_demonstrations
from agent.training.options import TrainingOptions
from game_server.minirts.players import parse_player
from game_server.minirts.state import raw
from tests.agent.demonstrations.learning import log_likelihoods


def test_the_scripted_pair_is_about_as_good_as_the_papers_people():
    simple = parse_player("simple:random")
    assert 0.40 <= pair_win_rate(simple, 300, seed=0, latitude=TrainingOptions.latitude) <= 0.55


def test_a_seed_gives_the_same_demonstrations_again(demonstrations, tmp_path):
    with write_demonstrations(tmp_path, Source.SYNTHETIC) as writer:
        list(generate(writer, 4, seed=0, latitude=TrainingOptions.latitude))
    assert Demonstrations.read(tmp_path).sha256 == demonstrations.sha256


def test_no_demonstrated_order_is_masked_and_the_split_is_by_game(demonstrations):
    assert log_likelihoods(demonstrations).min() > -100
    games = demonstrations.labels["game"]
    assert set(games[demonstrations.held_out]) == {0}
    assert set(games[~demonstrations.held_out]) == {1, 2, 3}


@pytest.mark.parametrize("rows", [[], [7, 0, 7, -1]])
def test_observations_read_from_the_file_are_those_of_the_map(demonstrations, rows):
    rows = np.array(rows, np.int64) % len(demonstrations.labels)
    read = demonstrations.read_observations(rows)
    assert raw(read).tobytes() == raw(demonstrations.observations)[rows].tobytes()
    assert read.flags.writeable  # or Numba would compile everything again


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda data: data[:-1], "bytes, not"), (lambda data: data[::-1], "fails its checksum")],
)
def test_a_damaged_file_is_named(demonstrations_folder, tmp_path, damage, cause):
    path = shutil.copytree(demonstrations_folder, tmp_path / "copy") / "labels.bin"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DemonstrationsError, match=f"labels.bin: damaged.*{cause}"):
        Demonstrations.read(path.parent)
