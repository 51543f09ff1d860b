"""Putting a bundle's files in a folder, or in a ZIP archive that is sent as it is made."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from time import gmtime

from webapp.analysis.worker import WorkerError
from webapp.core import supervisor
from webapp.core.settings import Settings
from webapp.export.bundle import File, Request, files


def write_folder(bundle: Iterable[File], folder: Path) -> list[str]:
    """Returns the files' names. An earlier export stays whole until the new one is complete."""
    folder.mkdir(parents=True, exist_ok=True)
    names: list[str] = []
    with TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        for name, pieces in bundle:
            with Path(scratch, str(len(names))).open("wb") as file:
                file.writelines(pieces)
            names.append(name)
        for number, name in enumerate(names):
            (folder / name).parent.mkdir(exist_ok=True)
            Path(scratch, str(number)).replace(folder / name)
    return names


def stream_archive(settings: Settings, request: Request) -> Iterator[bytes]:
    """Made in another process, which stops if the reader does. A failure cuts the stream short."""
    helper = supervisor.start("export process", _send_archive, settings, request)
    with helper.connection as connection:
        try:
            while piece := connection.recv_bytes():
                yield piece
        except EOFError as error:
            raise WorkerError("the export ended before its archive was complete") from error


class _Sender(io.RawIOBase):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.silenced = False

    def writable(self) -> bool:
        return True

    def write(self, piece: bytes) -> int:  # type: ignore[override]
        if piece and not self.silenced:  # an empty message marks the end
            self._connection.send_bytes(piece)
        return len(piece)


def _send_archive(connection: Connection, settings: Settings, request: Request) -> None:
    sender = _Sender(connection)
    with zipfile.ZipFile(sender, "w") as archive:
        try:
            for name, pieces in files(settings, request):
                entry = zipfile.ZipInfo(name, gmtime()[:6])
                entry.compress_type = zipfile.ZIP_DEFLATED
                entry.external_attr = 0o644 << 16
                with archive.open(entry, "w", force_zip64=True) as file:
                    file.writelines(pieces)
        except Exception:
            sender.silenced = True  # closing writes an index, with which a part would look whole
            raise
    connection.send_bytes(b"")
