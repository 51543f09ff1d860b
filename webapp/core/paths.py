"""Folders that lie beside `webapp` in a checkout and inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent

STATIC = _ROOT / "static"
MIGRATIONS = _ROOT / "migrations"
