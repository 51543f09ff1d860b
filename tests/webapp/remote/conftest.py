import os

import pytest

from tests.chat_server import ChatServer, parrot
from tests.conftest import Server

KEY = "sk-never-to-be-stored"


@pytest.fixture(scope="package")
def _site(tmp_path_factory):
    """A server that offers `chat`, and has `private`. It starts without a call to either."""
    folder, model = tmp_path_factory.mktemp("remote"), ChatServer()
    chat = model.file(folder / "chat.toml", free_play=True, key_variable="CHAT_KEY")
    private = model.file(folder / "private.toml")
    server = Server(folder, "--speed", "10")
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GROUNDED_EXECUTORS", f"chat={chat}{os.pathsep}private={private}")
            patch.setenv("CHAT_KEY", KEY)
            server.start()
        assert not model.requests
        server.key = KEY
        yield server, model
    finally:
        server.kill()
        model.stop()


@pytest.fixture
def site(_site):
    return _site[0]


@pytest.fixture
def model(_site):
    model = _site[1]
    model.answers, model.requests = [parrot], []
    model.released.clear()
    yield model
    model.released.set()
