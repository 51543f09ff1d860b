"""`grounded train`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from agent.training.options import (
    ENCODER,
    LATITUDES,
    METHODS,
    TRAINING_COMMANDS,
    TrainingError,
    TrainingOptions,
    open_folder,
)

COUNT = click.IntRange(min=1)


def _kept(name: str, kind: click.ParamType[Any], text: str) -> Callable[[Any], Any]:
    """An option that the folder remembers, so its default applies only to a new folder."""
    default = getattr(TrainingOptions(), name.replace("-", "_"))
    return click.option(f"--{name}", type=kind, help=f"{text}  [default: {default}]")


@click.command("train")
@click.argument("method", type=click.Choice([*METHODS, "all", ENCODER], case_sensitive=False))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for checkpoints, curves and synthetic demonstrations.",
)
@click.option("--resume", is_flag=True, help="Go on from what the folder holds, with its options.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True)
@click.option(
    "--demos",
    multiple=True,
    type=click.Path(resolve_path=True),
    help="Learn from this folder of `grounded demos`. May be repeated.",
)
@_kept(
    "synthetic-share",
    click.FloatRange(0, 1, max_open=True),
    "With --demos, the share of each batch that is synthetic.",
)
@_kept("init", click.STRING, "Start BC from this checkpoint: a name or a path.")
@_kept("seed", click.IntRange(0, 2**32), "Seeds every stage.")
@_kept("phrasings", COUNT, "Texts that pre-train the command encoder.")
@click.option(
    "--phrasings-file",
    type=click.Path(resolve_path=True),
    help="Also teach it your own wordings: a CSV file with the columns text and means.",
)
@_kept("games", click.IntRange(min=2), "Games of synthetic demonstration.")
@_kept("latitude", click.Choice(LATITUDES), "How much they vary where a command is silent.")
@_kept("samples", COUNT, "Samples that BC sees.")
@_kept("hidden", click.FloatRange(0, 0.9), "The share of those with the command hidden.")
@_kept("decisions", COUNT, "Decisions that PPO plays.")
@_kept("beta", click.FloatRange(0, 1000), "Joint's weight on the BC loss.")
@_kept("commands", click.Choice(TRAINING_COMMANDS), "RED's commander in training (Figure 3).")
@_kept("own-wins", click.FloatRange(0, 16), "RED's own wins in each BC batch (Table 4).")
@_kept("demos-kept", click.FloatRange(0, 1, min_open=True), "RED's demonstrations, likewise.")
def command(
    method: str,
    out: Path,
    resume: bool,
    device: str,
    demos: tuple[str, ...],
    **options: float | str | None,
) -> None:
    """Train executors. Every method starts from BC, and `rl` also writes Switch.

    `encoder` only teaches the checkpoint of --init the wordings of --phrasings-file.
    Under torchrun, the processes share the work.
    """
    from agent.demonstrations.dataset import DemonstrationsError
    from agent.policy.checkpoint import CheckpointError
    from agent.training import ranks
    from agent.training.pipeline import train

    try:
        with ranks.on_device(device):
            settings = options | {"demos": list(demos) or None, "processes": ranks.size()}
            given = {name: value for name, value in settings.items() if value is not None}
            methods = METHODS if method == "all" else [method]
            for path in train(methods, out, open_folder(out, given, resume)):
                if ranks.rank() == 0:
                    click.echo(path)
    except (TrainingError, CheckpointError, DemonstrationsError) as error:
        raise click.ClickException(str(error)) from error
