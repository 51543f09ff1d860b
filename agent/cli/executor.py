"""`grounded executor`."""

import json
import time
from pathlib import Path

import click

from agent.cli.options import json_option
from agent.policy.registry import carrier_path, read_executor_file


@click.group("executor")
def command() -> None:
    """Work with executor files, which make a chat model an executor."""


@command.command("check")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--command", "text", default="build a stable", show_default=True, help="What to say.")
@click.option("--show-prompt", is_flag=True, help="Print the messages that were sent.")
@json_option
def check(file: Path, text: str, show_prompt: bool, as_json: bool) -> None:
    """Make one call, as at the start of a game, and show what came back or what is wrong."""
    settings, carrier = read_executor_file(file), carrier_path(file)
    from agent.remote.executor import Conversation
    from game_server.live.listening import plain_text
    from game_server.minirts.game import MiniRTS

    observation, began = MiniRTS(0).observe(), time.monotonic()
    answer = Conversation(settings).hear(observation, text, 1)
    seconds = time.monotonic() - began
    for message in (answer.prompt or ()) if show_prompt else ():
        click.echo(f"[{message['role']}]\n{message['content']}\n", err=as_json)
    if answer.failure:
        raise click.ClickException(f"{file}: {answer.failure}")
    written = plain_text(answer.text or "", 500)
    if answer.unreadable:
        raise click.ClickException(
            f'{file}: the model must answer {{"command": ..., "say": ...}}, but wrote '
            f"{written!r}. Try constrain = true, or another prompt"
        )
    result = {
        "answer": answer.text if as_json else written,
        "command": answer.command,
        "say": answer.say,
        "seconds": round(seconds, 2),
        "prompt_tokens": answer.prompt_tokens,
        "answer_tokens": answer.answer_tokens,
        "executor": str(carrier),
    }
    if as_json:
        click.echo(json.dumps(result))
        return
    for name, value in result.items():
        click.echo(f"{name.replace('_', ' '):14} {'none' if value is None else value}")
