"""`grounded reproduce`."""

from functools import partial
from pathlib import Path

import click

from agent.cli.options import games_option, open_executor, seed_option
from agent.policy.registry import SHIPPED

NAMES = ("table1", "table2", "table3", "figure2", "figure4")
QUICK_GAMES = 60


@click.command("reproduce")
@click.argument("exhibits", nargs=-1, type=click.Choice(NAMES, case_sensitive=False))
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default="results", show_default=True
)
@click.option(
    "--weights",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of `grounded train all`, in place of the shipped weights.",
)
@click.option("--quick", is_flag=True, help=f"Play {QUICK_GAMES} games a cell.")
@games_option
@seed_option
def command(
    exhibits: tuple[str, ...], out: Path, weights: Path | None, quick: bool, games: int, seed: int
) -> None:
    """Write the RED paper's tables and figures, or those named. A stopped run goes on."""
    from agent.evaluation.paper.cells import Cells
    from agent.evaluation.paper.exhibits import EXHIBITS

    executors = {
        name: open_executor(str(weights / f"{name}.safetensors") if weights else name)
        for name in SHIPPED
    }
    report = partial(click.echo, err=True)
    cells = Cells(executors, QUICK_GAMES if quick else games, seed, out / "cells", report)
    for name in exhibits or NAMES:
        EXHIBITS[name](cells, out / name)
        click.echo(" ".join(map(str, sorted(out.glob(f"{name}.*")))))
