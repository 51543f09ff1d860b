"""The TOML file that makes a chat model an executor."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

import tomlkit
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    StringConstraints,
    ValidationError,
)
from tomlkit.exceptions import TOMLKitError

from game_server.live.listening import MAX_DEADLINE_SECONDS

MAX_BYTES = 64_000
DEFAULT_PROMPT = files(__package__).joinpath("prompt.txt").read_text("utf-8")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class ExecutorFileError(ValueError):
    """The message names the file and the cause."""


def _base_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write an address such as http://127.0.0.1:8080/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("it is stored with studies, so it may hold no password or query")
    return url.rstrip("/").removesuffix("/chat/completions")


def _free_options(options: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if taken := options.keys() & {"model", "messages", "stream"}:
        raise ValueError(f"{min(taken)} cannot be set here")
    return options


class ExecutorFile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    url: Annotated[Text, AfterValidator(_base_url)]
    model: Text
    key_variable: Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")] | None = None
    executor: Text = "red"  # carries the model's commands out
    prompt: Text = DEFAULT_PROMPT.strip()
    temperature: float | None = Field(default=None, ge=0, le=2)
    deadline_seconds: float = Field(default=30, gt=0, le=MAX_DEADLINE_SECONDS)
    memory: int = Field(default=20, ge=0, le=200)  # earlier commands of the game that it is shown
    constrain: bool = False  # ask the server to hold the answer to its JSON schema
    parallel: int = Field(default=4, ge=1, le=64)  # calls at once, outside live play
    free_play: bool = False
    options: Annotated[dict[str, JsonValue], AfterValidator(_free_options)] = {}

    @classmethod
    def read(cls, path: Path) -> Self:
        """No message quotes a value, which could be a key that was pasted in by mistake."""
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
            if len(content) > MAX_BYTES:
                raise ValueError(f"over {MAX_BYTES:,} bytes")
            return cls.model_validate(_parse(content.decode("utf-8-sig")))
        except OSError as error:
            raise ExecutorFileError(f"{path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise ExecutorFileError(f"{path}: not UTF-8 text; save it as UTF-8") from None
        except ValidationError as error:
            raise ExecutorFileError(f"{path}: {cls._first_fault(error)}") from None
        except (ValueError, TOMLKitError, RecursionError) as error:
            raise ExecutorFileError(f"{path}: {error}") from None

    def frozen(self, executor: str) -> bytes:
        """Every key written out, so that a later release's defaults cannot change it."""
        return tomlkit.dumps(self.model_dump(exclude_none=True) | {"executor": executor}).encode()

    @classmethod
    def _first_fault(cls, error: ValidationError) -> str:
        faults = error.errors()
        fault = next((each for each in faults if each["type"] == "extra_forbidden"), faults[0])
        name = str(fault["loc"][0])
        if "key" in name:
            return (
                f"{name}: keep the key in an environment variable, and give its name, in capitals, "
                'as key_variable = "MY_KEY"'
            )
        if fault["type"] == "extra_forbidden":
            return f"{name} is not one of {', '.join(cls.model_fields)}"
        return f"{name}: {fault['msg'].removeprefix('Value error, ')}"


def _parse(text: str) -> dict[str, object]:
    return {name.lower(): value for name, value in tomlkit.parse(text).unwrap().items()}
