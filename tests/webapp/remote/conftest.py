import os
import shutil
from pathlib import Path

import pytest

from agent.policy.registry import ENTRY_POINTS
from tests.agent.policy.plugin_package import install
from tests.chat_server import ChatServer, parrot
from tests.conftest import Server

KEY = "sk-never-to-be-stored"


@pytest.fixture(scope="package")
def _site(tmp_path_factory):
    """A server that offers `chat`, and has `private`. It starts without a call to either."""
    folder, model = tmp_path_factory.mktemp("remote"), ChatServer()
    chat = model.file(folder / "chat.toml", free_play=True, key_variable="CHAT_KEY")
    private = model.file(folder / "private.toml")
    plugins = {"ponderer": "slow_plugins:Ponderer", "broken": "slow_plugins:Broken"}
    install(folder, "slow-plugins", {ENTRY_POINTS: plugins})
    shutil.copy(Path(__file__).with_name("plugins.py"), folder / "slow_plugins.py")
    server = Server(folder, "--speed", "10")
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GROUNDED_EXECUTORS", f"chat={chat}{os.pathsep}private={private}")
            patch.setenv("CHAT_KEY", KEY)
            patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
            patch.syspath_prepend(folder)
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
