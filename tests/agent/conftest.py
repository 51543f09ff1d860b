import pytest
import torch

from agent.demonstrations.dataset import Demonstrations, Source
from agent.demonstrations.synthetic import generate
from agent.demonstrations.writer import write_demonstrations
from agent.training.options import TrainingOptions

torch.set_num_threads(1)


@pytest.fixture(scope="session")
def demonstrations_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demonstrations")
    with write_demonstrations(folder, Source.SYNTHETIC) as writer:
        list(generate(writer, 4, seed=0, latitude=TrainingOptions.latitude))
    return folder


@pytest.fixture(scope="session")
def demonstrations(demonstrations_folder):
    return Demonstrations.read(demonstrations_folder)
