"""The little Markdown that the codebook and the methods summary are written in."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime


def plain(text: str) -> str:
    """Someone's own words on one line, with nothing in them that Markdown or HTML would act on."""
    return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", " ".join(text.split()))


def time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def document(blocks: Iterable[str | None]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
