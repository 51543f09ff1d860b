"""The CERLLA poster's three plots, and the final figures behind them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from agent.cerlla.checkpoints import load_baseline, load_values
from agent.cerlla.experiments import Curve, Experiment, Score
from agent.cerlla.proposers.alignment import AlignmentProposer
from agent.cerlla.scoring import SOLVED
from agent.policy.weight_file import training_record
from game_server.babyai.tasks import EVERY_TASK

COLOURS = {"CERLLA": "#0072b2", "DQN": "#d55e00"}


def reproduce(weights: Path, out: Path, seed: int, episodes: int) -> dict[str, Any]:
    """The parser is learned afresh. The baselines' curves come from their training records."""
    paths = {name: weights / f"{name}.safetensors" for name in ("cerlla", "dqn", "dqn_half")}
    values = load_values(paths["cerlla"])
    dqn, dqn_half = load_baseline(paths["dqn"]), load_baseline(paths["dqn_half"])
    records = {name: training_record(path) for name, path in paths.items()}
    training = records["dqn_half"]["tasks"]
    held_out = [task for task in EVERY_TASK if task not in training]
    whole, half = (
        Experiment(values, AlignmentProposer(seed), tasks, seed) for tasks in (EVERY_TASK, training)
    )
    pretraining = records["cerlla"]["samples"]

    def curves(experiment: Experiment, baseline: str) -> dict[str, Curve]:
        own = experiment.learn_with_curve(AlignmentProposer(seed))
        own.steps = [pretraining + steps for steps in own.steps]
        return {"CERLLA": own, "DQN": Curve(**records[baseline]["curve"])}

    on_all, on_half = curves(whole, "dqn"), curves(half, "dqn_half")
    parts = (("all", whole, dqn, EVERY_TASK), ("training", half, dqn_half, training))
    figures: dict[str, Any] = {"oracle_success_rate": whole.oracle(episodes)}
    for name, experiment, baseline, tasks in (*parts, ("held_out", half, dqn_half, held_out)):
        figures[name] = {
            "cerlla": asdict(experiment.score(tasks, episodes)),
            "dqn": asdict(Score.of(experiment.evaluation(tasks, episodes).of_baseline(baseline))),
            "parser_steps": experiment.learner.env_steps,
        }
    figures |= {"pretraining_steps": pretraining, "dqn_steps": records["dqn"]["samples"]}

    out.mkdir(parents=True, exist_ok=True)
    oracle = figures["oracle_success_rate"]
    _plot(out / "success.svg", "Success on all 162 tasks", on_all, {"": EVERY_TASK}, oracle)
    split = {", training": training, ", held out": held_out}
    _plot(out / "held_out.svg", "Success, trained on 81 tasks", on_half, split, oracle)
    _plot(out / "solved.svg", "Tasks solved", on_all, {"": EVERY_TASK}, None)
    (out / "figures.json").write_text(json.dumps(figures, indent=2), encoding="utf-8")
    return figures


def _plot(
    path: Path,
    title: str,
    curves: dict[str, Curve],
    parts: dict[str, Sequence[int]],
    oracle: float | None,
) -> None:
    """With no `oracle` it counts the tasks solved."""
    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes: Axes = figure.subplots()
    if oracle is not None:
        axes.axhline(oracle, color="black", linestyle="--", linewidth=0.8, label="Oracle")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    for method, curve in curves.items():
        for (part, tasks), style in zip(parts.items(), ("-", ":"), strict=False):
            rates = np.array(curve.rates)[:, list(tasks)]
            line = (rates >= SOLVED).sum(axis=1) if oracle is None else rates.mean(axis=1)
            axes.plot(curve.steps, line, style, color=COLOURS[method], label=method + part)
    axes.set(xlabel="Environment steps, pre-training included", ylabel=title, xlim=0, ylim=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None})
