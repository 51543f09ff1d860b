"""From nothing to trained executors. Each stage is skipped if its folder shows it done."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import click
import torch

from agent.commanders.model import CommanderModel
from agent.policy.checkpoint import load_checkpoint, save_checkpoint, training_record
from agent.policy.command_encoder import CommandEncoder
from agent.policy.executor import NeuralExecutor
from agent.policy.registry import checkpoint_path
from agent.training import ranks, teaching
from agent.training.bc import train_bc
from agent.training.demo_sampler import DemoSampler
from agent.training.encoder import train_encoder
from agent.training.gate import train_gate
from agent.training.irl import Discriminator, in_half_the_games, train_irl
from agent.training.joint import train_joint
from agent.training.options import (
    ENCODER,
    PPO_METHODS,
    TrainingError,
    TrainingOptions,
    keep_options,
)
from agent.training.phrasings_file import read_phrasings_file
from agent.training.ppo import PPO, PPOOptions
from agent.training.proxy import train_proxy
from agent.training.red import train_red
from agent.training.rl import train_rl
from agent.training.rollouts import CommanderFactory, RolloutCollector
from agent.training.run import Run
from agent.training.sources import Sources, open_sources, own_demonstrations
from game_server.minirts.state import join

GATE_SHARE = 0.3  # decisions that the part gate sees, for each sample of BC
TAUGHT_FROM = "wordings.copy"  # of --phrasings-file, which may not change under a resumed run


def train(methods: Sequence[str], folder: Path, options: TrainingOptions) -> list[Path]:
    """Write each method's checkpoint into the folder, and BC's, from which they all start."""
    own_demonstrations(options)  # a wrong folder or checkpoint is refused before any work
    _check_wordings(methods, folder, options, _starting_point(options).reader)
    with ranks.first_rank() as first:
        if first:
            keep_options(folder, options)
            if options.phrasings_file:
                (folder / TAUGHT_FROM).write_bytes(Path(options.phrasings_file).read_bytes())
    stages = Stages(folder, options)
    if ENCODER in methods:
        if not stages.path(ENCODER).exists():
            stages.teach_checkpoint()
        return [stages.path(ENCODER)]
    wanted = ["bc", *(method for method in PPO_METHODS if method in methods)]
    for method in wanted:
        if not stages.path(method).exists():
            torch.manual_seed(options.seed)  # all ranks start from the same weights
            stages.clone() if method == "bc" else stages.reinforce(method)
    if "rl" in wanted:
        stages.assemble_switch()
        wanted.append("switch")
    return [stages.path(method) for method in wanted]


def _starting_point(options: TrainingOptions) -> NeuralExecutor:
    if not options.init:
        return NeuralExecutor()
    executor = load_checkpoint(checkpoint_path(options.init))
    executor.autopilot = None
    return executor


def _check_wordings(
    methods: Sequence[str], folder: Path, options: TrainingOptions, reader: CommandEncoder
) -> None:
    reads_already = options.init and reader.reads_plans
    if ENCODER in methods and not (reads_already and options.phrasings_file):
        raise TrainingError(
            "`train encoder` needs --phrasings-file, and --init with a checkpoint that reads plans"
        )
    if not options.phrasings_file:
        return
    path, copy = Path(options.phrasings_file), folder / TAUGHT_FROM
    phrasings = read_phrasings_file(path)
    used = any((folder / name).exists() for name in ("wordings.state", "wordings.txt"))
    if used and copy.exists() and copy.read_bytes() != path.read_bytes():
        raise TrainingError(f"{path} has changed since {folder} learned it: choose another folder")
    if reads_already:
        teaching.label(reader, phrasings)


def _cost(run: Run) -> dict[str, int]:
    return {"samples": run.samples, "cpu_seconds": round(run.cpu_seconds)}


class Stages:
    def __init__(self, folder: Path, options: TrainingOptions) -> None:
        self.folder, self.options = folder, options

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.safetensors"

    @cached_property
    def sources(self) -> Sources:
        return open_sources(self.folder, self.options)

    def clone(self) -> None:
        folder, options, executor = self.folder, self.options, _starting_point(self.options)
        runs = []
        if not (options.init and executor.reader.reads_plans):
            executor.reader, reading = train_encoder(folder, options.seed, options.phrasings)
            runs.append(reading)
        if options.phrasings_file:
            runs.append(self._teach(executor.reader))
        if planned := [each for each in self.sources.sets if len(each.plans)]:
            samples = round(options.samples * GATE_SHARE)
            runs.append(train_gate(executor.gate, planned[-1], folder, options.seed, samples))
        demos = DemoSampler(self.sources.sets, executor.reader, self.sources.shares)
        self._learn_commanders()
        cloning = train_bc(
            executor.network, demos, folder, options.seed, options.samples, options.hidden
        )
        earlier = {run.name: _cost(run) for run in runs} | {"demonstrations": self.sources.cost()}
        self._save(executor, demos, earlier, cloning, *runs)

    def teach_checkpoint(self) -> None:
        """The checkpoint of --init, changed in nothing but its command encoder."""
        start = checkpoint_path(self.options.init)
        executor, earlier = load_checkpoint(start), training_record(start)
        run = self._teach(executor.reader)
        record = earlier | {
            "command": f"grounded train {ENCODER} --out DIR {self.options.flags(ENCODER)}",
            "started_from": {"sha256": executor.sha256, "command": earlier.get("command")},
            "cpu_seconds": earlier.get("cpu_seconds", 0) + round(run.cpu_seconds),
            "stages": earlier.get("stages", {}) | {run.name: _cost(run)},
        }
        with ranks.first_rank() as first:
            if first:
                save_checkpoint(executor, self.path(ENCODER), record)
                run.state_path.unlink()

    def reinforce(self, method: str) -> None:
        options, executor = self.options, load_checkpoint(self.path("bc"))
        demos = DemoSampler(self.sources.sets, executor.reader, self.sources.shares)
        settings = PPOOptions.for_run(options.decisions)
        new_commander = self._commander_factory(
            {"irl": "proxy", "red": options.commands}.get(method, "na")
        )
        if method == "irl" and new_commander:
            new_commander = in_half_the_games(new_commander)
        states = join([each.states for each in self.sources.sets])
        collector = RolloutCollector(executor, settings.games, states, new_commander)
        own = {"discriminator": Discriminator()} if method == "irl" else {}
        ppo = PPO(collector, demos, settings, self.folder, method, options.seed, **own)
        if method == "rl":
            train_rl(ppo, options.decisions)
        elif method == "joint":
            train_joint(ppo, options.decisions, options.beta)
        elif method == "irl":
            train_irl(ppo, own["discriminator"], options.decisions)
        else:
            train_red(ppo, options.decisions, options.own_wins, options.demos_kept)
        self._save(executor, demos, training_record(self.path("bc"))["stages"], ppo.run)

    def assemble_switch(self) -> None:
        """Switch has no training of its own: it is BC under a command and RL without one."""
        bc, rl = self.path("bc"), self.path("rl")
        switch = load_checkpoint(bc)
        switch.autopilot = load_checkpoint(rl).network
        record = training_record(rl) | {"validation_nll": training_record(bc)["validation_nll"]}
        with ranks.first_rank() as first:
            if first:
                save_checkpoint(switch, self.path("switch"), record)

    def _teach(self, reader: CommandEncoder) -> Run:
        own = teaching.label(reader, read_phrasings_file(Path(self.options.phrasings_file)))
        before = teaching.score(reader, own)
        run = teaching.teach(reader, own, self.folder, self.options.seed)
        with ranks.first_rank() as first:
            if first:
                after, listing = teaching.score(reader, own), self.folder / "wordings.txt"
                listing.write_text(teaching.account(reader, own), encoding="utf-8")
                click.echo(
                    f"Read as meant: {after.own:.0%} of your {len(own):,} wordings (before, "
                    f"{before.own:.0%}), and {after.grammar:.1%} of the grammar's (before, "
                    f"{before.grammar:.1%}). {listing} lists yours.",
                    err=True,
                )
        return run

    def _learn_commanders(self) -> None:
        if not self.path("commanders").exists():
            with torch.random.fork_rng():
                model, run = train_proxy(self.sources.sets, self.folder, self.options.seed)
            with ranks.first_rank() as first:
                if first:
                    model.save(self.path("commanders"), self._record("bc") | _cost(run))
                    run.state_path.unlink()

    def _commander_factory(self, commands: str) -> CommanderFactory | None:
        if commands == "na":
            return None
        self._learn_commanders()
        model = CommanderModel.load(self.path("commanders"))
        return model.proxy if commands == "proxy" else model.random

    def _record(self, method: str) -> dict[str, Any]:
        return {
            "command": f"grounded train {method} --out DIR {self.options.flags(method)}",
            "seed": self.options.seed,
            "processes": ranks.size(),
            "demonstrations": self.sources.record(),
        }

    def _save(
        self, executor: NeuralExecutor, demos: DemoSampler, earlier: dict[str, Any], *runs: Run
    ) -> None:
        """The first run names the checkpoint. None of them needs to be resumed any more."""
        method = runs[0].name
        stages = earlier | {method: _cost(runs[0])}
        record = self._record(method) | {
            "samples": runs[0].samples,
            "cpu_seconds": sum(stage["cpu_seconds"] for stage in stages.values()),
            "stages": stages,
            "validation_nll": round(demos.validation_nll(executor.network), 4),
        }
        with ranks.first_rank() as first:
            if first:
                save_checkpoint(executor, self.path(method), record)
                for run in runs:
                    run.state_path.unlink()
