"""The dataset's frames, checked one at a time as they stream out of a JSON array."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from typing import Annotated

import ijson
import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from agent.demonstrations.dataset import DemonstrationsError
from agent.demonstrations.public.files import UNREADABLE, Member
from game_server.minirts.rules import MAP_SIZE

MAX_FRAME_BYTES = 8_000_000  # a frame of 100 units, indented, takes under 1 MB
MAX_DEPTH = 64  # the parser's memory grows with the square of the nesting

Code = Annotated[int, Field(ge=0, le=15)]
Coordinate = Annotated[float, Field(gt=-1000, lt=1000)]
Cells = Annotated[
    list[Annotated[int, Field(ge=0, le=5)]],
    Field(min_length=MAP_SIZE**2, max_length=MAP_SIZE**2, fail_fast=True),
]


@dataclass(slots=True)
class UnitOrder:
    cmd_type: Annotated[int, Field(ge=0, le=6)]
    unit_id: int = 0
    target_id: int = 0
    target_type: Code = 0
    target_x: Coordinate = 0
    target_y: Coordinate = 0
    tick: int = 0


@dataclass(slots=True)
class Unit:
    unit_id: int
    unit_type: Code
    x: Coordinate
    y: Coordinate
    hp: Annotated[float, Field(ge=-1, le=1.001)]
    current_cmd: UnitOrder | None = None
    target_cmd: UnitOrder | None = None  # not in raw dumps


@dataclass(slots=True)
class Map:
    terrain: Cells
    visibility: Cells


Units = Annotated[list[Unit], Field(fail_fast=True)]


@dataclass(slots=True)
class Frame:
    tick: Annotated[str, Field(pattern=r"^tick[0-9]{1,9}$")]
    instruction: Annotated[str, Field(max_length=10_000)]
    resource: Annotated[int, Field(ge=-(10**9), le=10**9)]
    my_units: Units
    map: Map
    enemy_units: Units | None
    resource_units: Units | None
    targets: Annotated[list[UnitOrder], Field(fail_fast=True)] | None = None  # raw dumps only
    unique_id: str | None = None  # not in raw dumps
    executor_base_frame_idx: int | None = None  # training sets only

    @property
    def time(self) -> int:
        return int(self.tick.removeprefix("tick"))


_FRAME = TypeAdapter(Frame)


def read_frames(
    member: Member, on_read: Callable[[int], None], on_skip: Callable[[], None]
) -> Iterator[Frame]:
    """Each frame of a file; other JSON has none. `on_skip` is told of each entry without a tick.

    `on_read` is told how much of the member's size has been read.
    """
    number = 0
    text = _Text()
    try:
        with member.open() as (text.file, stored_position):
            for entry in ijson.items(text, "item", use_float=True):
                if not isinstance(entry, dict):
                    continue  # a raw dump also holds nulls, and the result
                if entry.get("tick") is None:
                    on_skip()
                else:
                    yield _FRAME.validate_python(entry)
                    number += 1
                    text.frame_start = text.position
                    on_read(stored_position())
    except (ijson.JSONError, ValueError, *UNREADABLE) as error:
        place = f"frame {number + 1:,}, within the first {text.position:,} bytes of JSON"
        raise DemonstrationsError(f"{member.label}, {place}: {_cause(error, text)}") from error


def _cause(error: Exception, text: "_Text") -> str:
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return f"not a MiniRTS frame: {'.'.join(map(str, fault['loc']))}: {fault['msg']}"
    if isinstance(error, EOFError) or (isinstance(error, ijson.JSONError) and text.ended):
        return "the file is cut short"
    if isinstance(error, ijson.JSONError):
        message = error.args[0]
        lines = (message.decode("ascii", "replace") if type(message) is bytes else message).split(
            "\n"
        )
        near = "".join(filter(str.isprintable, lines[1])).strip() if len(lines) > 1 else ""
        return f"not JSON in UTF-8: {lines[0].rstrip('.')}" + (f", near `{near}`" if near else "")
    return str(error)


class _Text:
    """Feeds the parser, and stops it before a foreign file can fill the memory."""

    _ESCAPE = re.compile(rb"\\.", re.DOTALL)
    _PLAIN = bytes(set(range(256)) - set(b'"[]{}'))
    _STEP = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")

    file: BufferedIOBase

    def __init__(self) -> None:
        self.position = self.frame_start = self._depth = 0
        self.ended = False
        self._unfinished = b""  # an open quote, or a backslash, from the last chunk

    def read(self, size: int) -> bytes:
        chunk = self.file.read1(size)  # unlike read, it hands over all that precedes a cut
        first, self.ended = not self.position, size > 0 and not chunk
        self.position += len(chunk)
        if self.position - self.frame_start > MAX_FRAME_BYTES:
            raise ValueError(f"not the MiniRTS dataset: no frame in {MAX_FRAME_BYTES // 10**6} MB")
        self._check_depth(self._unfinished + chunk)
        return chunk.removeprefix(codecs.BOM_UTF8) if first else chunk

    def _check_depth(self, chunk: bytes) -> None:
        chunk = self._ESCAPE.sub(b"", chunk) if b"\\" in chunk else chunk
        stretches = chunk.translate(self._STEP, self._PLAIN).replace(b'""', b"").split(b'"')
        self._unfinished = b'"' * (len(stretches) % 2 == 0) + b"\\" * chunk.endswith(b"\\")
        steps = np.frombuffer(b"".join(stretches[::2]), np.int8)
        if self._depth + steps.cumsum().max(initial=0) > MAX_DEPTH:
            raise ValueError(f"not the MiniRTS dataset: nested more than {MAX_DEPTH} deep")
        self._depth += int(steps.sum())
