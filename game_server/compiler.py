"""Numba compilation, with a disk cache that follows edits across files."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_config: Any = numba.config  # its settings are made at run time
_QUICKER: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


class Compiler:
    """A decorator that compiles functions made from the given source files.

    Numba drops a cached function only when its own file changes, not when a function or table that
    it uses does. A cache folder named after all the sources keeps old rules from outliving an edit
    or an upgrade.
    """

    def __init__(self, *sources: Path) -> None:
        self.sources = sources
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources)))
        root = Path(_config.CACHE_DIR or user_cache_path("grounded-play"))
        self.cache = root / "compiled" / digest.hexdigest()[:16]

    def __call__(self, function: Function) -> Function:
        return self._compile(function, inline=False)

    def inline(self, function: Function) -> Function:
        """For a function in a hot loop that LLVM finds too long to inline by itself."""
        return self._compile(function, inline=True)

    def _compile(self, function: Function, inline: bool) -> Function:
        usual = _config.CACHE_DIR
        _config.CACHE_DIR = str(self.cache)
        try:
            # Not `nogil`: a call takes microseconds, and a busy server's clock thread would wait
            # far longer than that to get the lock back.
            compiler = numba.njit(cache=True, forceinline=inline, **_QUICKER)
            return cast(Function, compiler(function))
        finally:
            _config.CACHE_DIR = usual
