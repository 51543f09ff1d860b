"""Files in a data folder: for their owner only, and on the disk before they are relied on."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path


def keep_private(path: Path) -> None:
    """Remove group and other access. Skips a missing path, another user's, and sticky folders."""
    with suppress(OSError):
        mode = path.stat().st_mode
        if mode & 0o077 and not mode & stat.S_ISVTX:
            path.chmod(mode & 0o700)


def flush(path: Path) -> None:
    """fsync a file's content, or a folder's list of names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_whole(path: Path, content: bytes) -> None:
    """Write atomically: even after a full disk or a power cut, the file is the old or the new."""
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as scratch:
        unfinished = Path(scratch, path.name)
        unfinished.touch(mode=0o600)
        unfinished.write_bytes(content)
        flush(unfinished)
        unfinished.replace(path)
    flush(path.parent)
