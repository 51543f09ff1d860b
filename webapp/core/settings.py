"""What one server is told, and where its files lie in the data folder."""

import secrets
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from flask import current_app
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import make_url

from webapp.core.capacity import default_capacity
from webapp.core.files import keep_private

_FILE = "grounded.sqlite"
_OURS = (
    *(f"{_FILE}*", "checkpoints", "checkpoints/*", "no-command", "rehearsals", "safety-copies"),
    *("erasures.txt", "origin.txt", "secret_key", "metrics_token", "server.lock"),
)


class Settings(BaseModel):
    """The options of `grounded serve`, where each is described."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    data: Path
    database: str | None = None
    speed: float = 1.0
    capacity: int = Field(default_factory=default_capacity)
    abandon_seconds: float = 600
    public_url: str | None = None
    signups_per_hour: int = 1000
    free_play: bool = True
    free_play_days: int = 30
    calls_per_day: int = 10_000
    log_format: Literal["text", "json"] = "text"
    redis: str | None = None
    name: str = "local"  # among the servers that share a database: the host's name and the port

    @property
    def database_file(self) -> Path:
        """Of SQLite."""
        return Path(make_url(self.database).database or "") if self.database else self.data / _FILE

    @property
    def database_url(self) -> str:
        return self.database or f"sqlite:///{self.database_file}"

    @property
    def checkpoints(self) -> Path:
        return self.data / "checkpoints"

    @property
    def erasures(self) -> Path:
        return self.data / "erasures.txt"

    @property
    def origin(self) -> Path:
        """In a backup, a file that names the data folder it was taken from."""
        return self.data / "origin.txt"

    @property
    def safety_copies(self) -> Path:
        return self.data / "safety-copies"

    @property
    def secure(self) -> bool:
        return (self.public_url or "").startswith("https://")

    @property
    def cookie_path(self) -> str:
        """Other sites on the same host are sent none of our cookies."""
        return urlsplit(self.public_url or "").path or "/"

    def make_data_folder(self) -> None:
        """For its owner only, even if it was there before, as is all that we keep in it."""
        self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        keep_private(self.data)
        for pattern in _OURS:
            for path in self.data.glob(pattern):
                keep_private(path)

    def secret_key(self) -> str:
        """The key that signs cookies and form tokens."""
        return self._secret("secret_key")

    def metrics_token(self) -> str:
        return self._secret("metrics_token")

    def _secret(self, name: str) -> str:
        """Generated on first use."""
        path = self.data / name
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_hex(32))
        return path.read_text().strip()


def settings() -> Settings:
    found: Settings = current_app.extensions["settings"]
    return found
