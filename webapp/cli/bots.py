"""`grounded bots`."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import click

from webapp.core.refusal import Refusal

KEYS = ("completed", "games", "commands", "votes", "rankings", "errors")


@click.command("bots")
@click.argument("study_url")
@click.option(
    "--participants",
    type=click.IntRange(1, 100_000),
    default=4,
    show_default=True,
    help="How many bots take the study.",
)
@click.option(
    "--at-once",
    type=click.IntRange(1, 1000),
    default=16,
    show_default=True,
    help="How many take it at the same time.",
)
@click.option(
    "--game-seconds",
    type=click.FloatRange(0, 3600),
    default=1.5,
    show_default=True,
    help="How long a bot stays in a game before it resigns.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="For the bots' choices.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts as one JSON object.")
def command(
    study_url: str, participants: int, at_once: int, game_seconds: float, seed: int, as_json: bool
) -> None:
    """Send bots through the study at STUDY_URL. They are flagged, and left out of its results."""
    from requests import RequestException

    from webapp.play.client import PlayError
    from webapp.study.bots import Bot

    url = study_url if "://" in study_url else f"http://{study_url}"
    try:
        if "consent" not in Bot(url, "", 0).open_link().forms:
            raise Refusal(f"{url} is not a study's link, which ends in /s/SLUG")
    except RequestException as error:
        raise Refusal(f"cannot reach {url}; is `grounded serve` running there?") from error

    def run(number: int) -> Counter[str]:
        bot = Bot(url, f"{seed} {number}", game_seconds)
        try:
            bot.take_study()
            lost = bot.counts["errors"]
            note = f" Games interrupted: {lost}." if lost else ""
            click.echo(f"Bot {number} of {participants} finished.{note}", err=True)
        except (Refusal, PlayError, RequestException) as error:
            click.echo(f"Bot {number} of {participants} stopped: {error}", err=True)
            bot.counts["errors"] += 1
        return bot.counts

    with ThreadPoolExecutor(at_once) as pool:
        counts = sum(pool.map(run, range(1, participants + 1)), Counter[str]())
    totals = {key: counts[key] for key in KEYS}
    click.echo(json.dumps(totals) if as_json else ", ".join(f"{k} {n}" for k, n in totals.items()))
    if totals["errors"]:
        raise SystemExit(1)
