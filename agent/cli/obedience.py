"""`grounded obedience`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from agent.cli.options import executor_option, json_option, open_executor

if TYPE_CHECKING:
    from agent.evaluation.obedience.measure import Obedience

WORDINGS = ("familiar", "diagnostic", "final", "plans_diagnostic", "plans_final")
HEADER = "family         trials  obeyed  95% interval     another's text  do nothing  rejected"


@click.command("obedience")
@executor_option
@click.option(
    "--wording",
    type=click.Choice(WORDINGS, case_sensitive=False),
    default="familiar",
    show_default=True,
    help="The training grammar, or one of the sets of phrasings written apart from it.",
)
@click.option(
    "--family",
    "asked",
    multiple=True,
    metavar="NAME",
    help="Only this family, or all of `one_part` or `plans`. May be repeated.",
)
@click.option("--trials", type=click.IntRange(1, 5000), default=200, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--control/--no-control",
    default=True,
    show_default=True,
    help="Also play each trial with another family's text.",
)
@click.option("--failures", is_flag=True, help="List each failed trial.")
@json_option
def command(
    executor: str,
    wording: str,
    asked: tuple[str, ...],
    trials: int,
    seed: int,
    control: bool,
    failures: bool,
    as_json: bool,
) -> None:
    """Measure from the game's state how often commands are obeyed, with --trials a family."""
    from agent.evaluation.obedience.families import ASK_NOTHING, POOLS
    from agent.evaluation.obedience.measure import measure, pooled
    from agent.evaluation.obedience.trials import TrialSet

    families = _families(asked, wording)
    loaded, source = open_executor(executor), TrialSet(trials, seed, wording)
    click.echo(HEADER, err=as_json)
    results = {}
    for family in families:
        if not (found := source.of(family)).trials:
            click.echo(f"{family:14} no feasible trial was found", err=as_json)
            continue
        results[family] = measure(loaded, found, control)
        click.echo(_row(family, results[family]), err=as_json)
        for failure in results[family].failures if failures else ():
            click.echo(f"    {failure.phase}, {failure.fault}: {failure.text}", err=as_json)
    if not results:
        raise click.ClickException("no feasible trial was found; ask for more --trials")

    click.echo(err=as_json)
    pools = {}
    for name, members in POOLS.items():
        if measured := [results[family] for family in members if family in results]:
            pools[name] = pooled(measured)
            click.echo(_row(name, pools[name]), err=as_json)
    understandable = [result for family, result in results.items() if family not in ASK_NOTHING]
    overall = pooled(understandable or results.values())
    click.echo(_row("overall", overall), err=as_json)
    if understandable:
        click.echo(
            f"{overall.declined_rate:.1%} of understandable commands were declined", err=as_json
        )
    if as_json:
        details = {
            "wording": wording,
            "families": {family: asdict(result) for family, result in results.items()},
            "pooled": {name: _figures(result) for name, result in pools.items()},
        }
        click.echo(json.dumps(_figures(overall) | details))


def _families(asked: tuple[str, ...], wording: str) -> list[str]:
    from agent.evaluation.obedience.families import POOLS, families_of

    offered = families_of(wording)
    wanted: set[str] = set()
    for name in asked:
        folded = name.strip().lower().replace("-", "_")
        if not (found := set(POOLS.get(folded, [folded])).intersection(offered)):
            choices = f"the {wording} wording has {', '.join(offered)}"
            raise click.ClickException(f"no family {name!r}: {choices}")
        wanted |= found
    return [family for family in offered if family in wanted or not asked]


def _figures(result: "Obedience") -> dict[str, Any]:
    return {key: value for key, value in asdict(result).items() if key != "failures"}


def _row(name: str, result: "Obedience") -> str:
    low, high = result.ci95
    swapped = "" if result.swapped_rate is None else f"{result.swapped_rate:.1%}"
    return (
        f"{name:14} {result.trials:6} {result.rate:7.1%} {low:6.1%} to {high:6.1%}"
        f" {swapped:>15} {result.do_nothing_rate:11.1%} {result.rejected:9}"
    )
