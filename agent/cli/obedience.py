"""`grounded obedience`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from agent.cli.options import executor_option, json_option, open_executor

if TYPE_CHECKING:
    from agent.evaluation.obedience.measure import Obedience


@click.command("obedience")
@executor_option
@click.option(
    "--wording",
    type=click.Choice(["familiar", "diagnostic", "final"], case_sensitive=False),
    default="familiar",
    show_default=True,
    help="The training grammar, or one of the two sets of phrasings written apart from it.",
)
@click.option("--trials", type=click.IntRange(1, 5000), default=200, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--failures", is_flag=True, help="List each failed trial.")
@json_option
def command(
    executor: str, wording: str, trials: int, seed: int, failures: bool, as_json: bool
) -> None:
    """Measure from the game's state how often commands are obeyed, with --trials a family."""
    from agent.evaluation.obedience.families import CHAT, FAMILIES
    from agent.evaluation.obedience.measure import measure, pooled
    from agent.evaluation.obedience.trials import TrialSet

    loaded, source = open_executor(executor), TrialSet(trials, seed, wording)
    click.echo("family     trials  obeyed  95% interval     with another's text", err=as_json)
    results = {}
    # The written sets hold no chat, so the grammar words it whatever the wording.
    for family in (*FAMILIES, CHAT):
        if found := source.of(family):
            results[family] = measure(loaded, found)
            click.echo(_row(family, results[family]), err=as_json)
            for failure in results[family].failures if failures else ():
                click.echo(f"    {failure.phase}, {failure.fault}: {failure.text}", err=as_json)
    overall = pooled(result for family, result in results.items() if family != CHAT)
    click.echo(_row("overall", overall), err=as_json)
    if as_json:
        families = {family: asdict(result) for family, result in results.items()}
        summary = {key: value for key, value in asdict(overall).items() if key != "failures"}
        click.echo(json.dumps(summary | {"wording": wording, "families": families}))


def _row(name: str, result: "Obedience") -> str:
    low, high = result.ci95
    return (
        f"{name:10} {result.trials:6} {result.rate:7.1%} {low:6.1%} to {high:6.1%}"
        f" {result.swapped_rate:8.1%}"
    )
