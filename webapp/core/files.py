"""Files in a data folder: for their owner only, and on the disk before they are relied on."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path


def keep_private(path: Path) -> None:
    """Leaves alone what is missing, someone else's, or shared on purpose, as /tmp is."""
    with suppress(OSError):
        mode = path.stat().st_mode
        if mode & 0o077 and not mode & stat.S_ISVTX:
            path.chmod(mode & 0o700)


def flush(path: Path) -> None:
    """Of a file, its content. Of a folder, the names in it."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_whole(path: Path, content: bytes) -> None:
    """A reader, a full disk or a power cut leaves the old file or the new, never a part."""
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as scratch:
        unfinished = Path(scratch, path.name)
        unfinished.touch(mode=0o600)
        unfinished.write_bytes(content)
        flush(unfinished)
        unfinished.replace(path)
    flush(path.parent)
