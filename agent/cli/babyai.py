"""`grounded babyai`."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from platformdirs import user_cache_path

from agent.cli.options import json_option
from agent.policy.registry import SHIPPED_FOR_BABYAI, WEIGHTS, checkpoint_path

if TYPE_CHECKING:
    from agent.cerlla.proposers import Proposer

LOCAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FOLDER = click.Path(file_okay=False, path_type=Path)

seed_option = click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
weights_option = click.option(
    "--weights", type=FOLDER, default=WEIGHTS, help="The folder of `train`, if not the shipped one."
)
episodes_option = click.option(
    "--episodes",
    type=click.IntRange(1, 1000),
    default=100,
    show_default=True,
    help="Fresh episodes of each task, played in Minigrid.",
)


@click.group("babyai")
def command() -> None:
    """Train and measure CERLLA and its baseline in the BabyAI pick-up game."""


@command.command("train")
@click.option("--out", type=FOLDER, required=True, help="A stopped run goes on from it.")
@click.option(
    "--steps",
    type=click.IntRange(1000),
    default=2_000_000,
    show_default=True,
    help="Environment steps that pre-train the world value functions.",
)
@seed_option
def train(out: Path, steps: int, seed: int) -> None:
    """Train the value functions and the parser, then the baseline on 162 and on 81 tasks."""
    from agent.cerlla import training

    with _working():
        for path in training.train(out, steps, seed):
            click.echo(path)
    click.echo(f"For free wording: grounded babyai teach --weights {out} --out DIR", err=True)


@command.command("teach")
@click.option("--out", type=FOLDER, required=True)
@click.option(
    "--vectors",
    metavar="MODEL",
    help="Take the word vectors from this Hugging Face model, not from the shipped checkpoint.",
)
@seed_option
@weights_option
def teach(out: Path, vectors: str | None, seed: int, weights: Path) -> None:
    """Teach free wording to a trained CERLLA and its baseline."""
    from agent.cerlla import teaching
    from agent.cerlla.checkpoints import load_babyai
    from agent.cerlla.reading.vectors import from_model, from_vocabulary

    with _working():
        if vectors:
            try:
                table = from_model(vectors)
            except (ImportError, OSError, ValueError) as error:
                raise click.ClickException(f"cannot load the model {vectors}: {error}") from error
        else:
            shipped = load_babyai(checkpoint_path("cerlla")).screen
            assert shipped is not None
            table = from_vocabulary(shipped.vocabulary)
        for path in teaching.teach(weights, out, table, seed, partial(click.echo, err=True)):
            click.echo(path)


@command.command("read")
@click.argument("text", nargs=-1, required=True)
@weights_option
@json_option
def read(text: tuple[str, ...], weights: Path, as_json: bool) -> None:
    """Show how CERLLA reads an instruction, and which objects it would accept."""
    from agent.cerlla.checkpoints import load_babyai
    from agent.cerlla.executors import CerllaExecutor
    from game_server.babyai.tasks import KINDS

    with _working():
        executor = load_babyai(path := weights / "cerlla.safetensors")
        if not isinstance(executor, CerllaExecutor):
            raise click.ClickException(f"{path} is a checkpoint of the baseline, not of CERLLA")
        reading, kinds = executor.read(" ".join(text)), executor.accepts(" ".join(text))
    accepts = None if kinds is None else [" ".join(kind) for kind in compress(KINDS, kinds)]
    words, unreadable = executor.describe(reading), list(reading.unreadable)
    if as_json:
        _show({"accepts": accepts, "reading": words or None, "unreadable": unreadable}, as_json)
    elif accepts is not None:
        click.echo(f"Read as: {words}\nAccepts: {', '.join(accepts) or 'nothing'}")
    elif unreadable:
        click.echo(f"Abstains: it cannot read {', '.join(map(repr, unreadable))}")
    else:
        click.echo("Abstains: it cannot work out what this asks for")


@command.command("wording")
@click.option("--test", is_flag=True, help="Score the test set, not the development set.")
@weights_option
@json_option
def wording(test: bool, weights: Path, as_json: bool) -> None:
    """Score how both executors read model-written instructions that they were not trained on."""
    from agent.cerlla.checkpoints import load_babyai
    from agent.cerlla.wording.held_out import score

    with _working():
        executors = {n: load_babyai(weights / f"{n}.safetensors") for n in SHIPPED_FOR_BABYAI}
        which = "test" if test else "development"
        _show({name: score(each.accepts, which) for name, each in executors.items()}, as_json)


@command.command("eval")
@seed_option
@click.option(
    "--proposer",
    type=click.Choice(["alignment", "local", "endpoint"], case_sensitive=False),
    default="alignment",
    show_default=True,
)
@click.option("--model", help=f"A language model's name. For `local`: {LOCAL_MODEL} by default.")
@click.option("--url", help="An OpenAI-compatible endpoint, such as http://127.0.0.1:8080/v1.")
@click.option("--api-key", envvar="GROUNDED_API_KEY", show_envvar=True)
@click.option(
    "--answers",
    type=FOLDER,
    help="Keep the endpoint's answers here. By default they are kept until the run has finished.",
)
@click.option("--held-out", is_flag=True, help="Learn from 81 tasks, and score the other 81 too.")
@click.option("--passes", type=click.IntRange(1), default=30, show_default=True)
@episodes_option
@weights_option
@json_option
def evaluate(
    seed: int,
    held_out: bool,
    passes: int,
    episodes: int,
    weights: Path,
    as_json: bool,
    answers: Path | None,
    **source: str | None,
) -> None:
    """Learn the parser from no examples, then test it on fresh episodes."""
    from agent.cerlla.checkpoints import load_values
    from agent.cerlla.experiments import Experiment
    from game_server.babyai.tasks import EVERY_TASK, split_tasks

    with _working(), _kept_answers(answers, seed, source["url"], source["model"]) as folder:
        training, others = split_tasks(seed) if held_out else (list(EVERY_TASK), [])
        values = load_values(weights / "cerlla.safetensors")
        experiment = Experiment(values, _proposer(seed, folder, **source), training, seed)
        learner = experiment.learner

        def report() -> None:
            if learner.visited % len(training) == 0:
                done = f"{len(learner.examples.all)} examples, {learner.env_steps:,} steps"
                click.echo(f"pass {learner.visited // len(training)}: {done}", err=True)

        experiment.learn(passes=passes, after_visit=report)
        result = asdict(experiment.score(training, episodes))
        result |= {"oracle_success_rate": experiment.oracle(episodes)}
        result |= {"env_steps": learner.env_steps}
        if others:
            result["held_out"] = asdict(experiment.score(others, episodes))
    _show(result, as_json)


@command.command("reproduce")
@click.option("--out", type=FOLDER, default="results/babyai", show_default=True)
@seed_option
@episodes_option
@weights_option
@json_option
def reproduce(out: Path, seed: int, episodes: int, weights: Path, as_json: bool) -> None:
    """Draw the three plots, and measure the oracle, the parser and the baseline."""
    from agent.cerlla import reproduction

    with _working():
        _show(reproduction.reproduce(weights, out, seed, episodes), as_json)


def _proposer(
    seed: int,
    answers: Path,
    proposer: str | None,
    model: str | None,
    url: str | None,
    api_key: str | None,
) -> "Proposer":
    if proposer == "endpoint":
        from agent.cerlla.proposers.endpoint import EndpointProposer

        if not (url and model):
            raise click.UsageError("--proposer endpoint needs --url and --model")
        return EndpointProposer(url, model, api_key, answers=answers)
    if proposer == "local":
        try:
            from agent.cerlla.proposers.local import LocalProposer
        except ImportError as error:
            raise click.ClickException(f"{error}: pip install transformers") from error
        return LocalProposer(model or LOCAL_MODEL, seed)
    from agent.cerlla.proposers.alignment import AlignmentProposer

    return AlignmentProposer(seed)


@contextmanager
def _kept_answers(chosen: Path | None, *run: object) -> Iterator[Path]:
    """The default folder outlasts only a run that fails, so the next finished one draws afresh."""
    name = hashlib.sha256(repr(run).encode()).hexdigest()[:16]
    folder = chosen or user_cache_path("grounded-play") / "answers" / name
    yield folder
    if not chosen:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _working() -> Iterator[None]:
    from agent.cerlla.proposers import ProposerError
    from agent.policy.weight_file import CheckpointError
    from agent.training.options import TrainingError
    from agent.training.ranks import on_device

    try:
        with on_device("cpu"):
            yield
    except (CheckpointError, ProposerError, TrainingError) as error:
        raise click.ClickException(str(error)) from error


def _show(result: dict[str, Any], as_json: bool) -> None:
    import rich

    click.echo(json.dumps(result)) if as_json else rich.print_json(data=result)
