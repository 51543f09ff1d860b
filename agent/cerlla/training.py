"""From nothing to the BabyAI checkpoints. A stage is skipped if its folder shows it done."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import nn

from agent.cerlla.baseline import LanguageDQN, TaskProblem
from agent.cerlla.checkpoints import save_baseline, save_cerlla
from agent.cerlla.composition import Skills
from agent.cerlla.parsing import PARSER_STEPS, PASSES, ParserLearner
from agent.cerlla.proposers.alignment import AlignmentProposer
from agent.cerlla.qlearning import ROOMS, Learner
from agent.cerlla.scoring import CURVE_EPISODES, Evaluation
from agent.cerlla.values import GoalProblem, WorldValues
from agent.training.options import TrainingError
from game_server.babyai.tasks import EVERY_TASK, TASKS, split_tasks

CURVE_POINTS = 20


def train(folder: Path, steps: int, seed: int) -> list[Path]:
    """Each baseline gets the steps of the pre-training and the parser's whole allowance."""
    folder.mkdir(parents=True, exist_ok=True)
    command = f"grounded babyai train --out DIR --steps {steps} --seed {seed}"
    record, begun = {"command": command, "seed": seed}, folder / "babyai-command.txt"
    if begun.exists() and begun.read_text("utf-8") != command:
        raise TrainingError(f"{folder} was started by `{begun.read_text('utf-8')}`")
    begun.write_text(command, "utf-8")
    stages = {"cerlla": None, "dqn": EVERY_TASK, "dqn_half": split_tasks(seed)[0]}
    paths = [folder / f"{name}.safetensors" for name in stages]
    for path, tasks in zip(paths, stages.values(), strict=True):
        if not path.exists():
            torch.manual_seed(seed)
            if tasks is None:
                _train_cerlla(path, steps, seed, record)
            else:
                _train_baseline(path, tasks, steps + PARSER_STEPS, seed, record)
            path.with_suffix(".state").unlink()
    return paths


def _train_cerlla(path: Path, steps: int, seed: int, record: Mapping[str, object]) -> None:
    values = WorldValues()
    learner = Learner(values, GoalProblem(), path.parent, path.stem, seed)
    for loss in learner.rounds(steps):
        learner.run.log(loss=loss)
    started = time.process_time()
    skills = Skills.shuffled(values.half().float(), seed)  # as it will be stored
    parser = ParserLearner(skills, AlignmentProposer(seed), TASKS, seed)
    for _ in parser.visits(PARSER_STEPS, PASSES):
        pass
    cost = {
        "samples": learner.run.samples,
        "parser_steps": parser.env_steps,
        "cpu_seconds": round(learner.run.cpu_seconds + time.process_time() - started),
    }
    save_cerlla(skills, parser.examples, path, {**record, **cost})


class _Curve(nn.Module):
    """Each task's success as training goes on. It is saved with the run, and so resumes."""

    def __init__(self) -> None:
        super().__init__()
        self.steps = nn.Buffer(torch.zeros(CURVE_POINTS, dtype=torch.int64))
        self.rates = nn.Buffer(torch.zeros(CURVE_POINTS, len(TASKS), dtype=torch.float64))


def _train_baseline(
    path: Path, tasks: Sequence[int], steps: int, seed: int, record: Mapping[str, object]
) -> None:
    network, curve = LanguageDQN(), _Curve()
    problem = TaskProblem(network, tasks, seed)
    learner = Learner(problem, problem, path.parent, path.stem, seed, curve=curve)
    evaluation, rounds = Evaluation(EVERY_TASK, CURVE_EPISODES, seed), steps // ROOMS
    due = {rounds * (point + 1) // CURVE_POINTS * ROOMS: point for point in range(CURVE_POINTS)}
    for loss in learner.rounds(steps):
        learner.run.log(loss=loss)
        if (point := due.get(learner.run.samples)) is not None:
            curve.steps[point] = learner.run.samples
            curve.rates[point] = torch.from_numpy(evaluation.of_baseline(network))
    facts = {
        "samples": learner.run.samples,
        "cpu_seconds": round(learner.run.cpu_seconds),
        "tasks": list(tasks),
        "curve": {"steps": curve.steps.tolist(), "rates": curve.rates.tolist()},
    }
    save_baseline(network, path, {**record, **facts})
