"""Each way of installing gives a program that serves a game with nothing from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest
from numba.core.caching import UserProvidedCacheLocator

from agent.demonstrations import groups
from agent.policy import landmarks
from agent.policy.registry import load_executor
from game_server.minirts import state
from game_server.minirts.game import warm_up
from webapp.play.client import GameClient, new_session

ROOT = Path(__file__).parent.parent


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(target, project, folder, **how):
    run(sys.executable, "-m", "hatchling", "build", "-t", target, "-d", folder, cwd=project, **how)
    [built] = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    return build("sdist", ROOT, tmp_path_factory.mktemp("sdist"))


@pytest.fixture
def source(sdist, tmp_path):
    with tarfile.open(sdist) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    [project] = (tmp_path / "source").iterdir()
    return project


def wheel(source, folder):
    # With nothing on PATH, this shows that an sdist needs no Node.js.
    return build("wheel", source, folder / "wheel", env=os.environ | {"PATH": ""})


def git_url(source, folder):
    (source / "PKG-INFO").unlink()
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Test"]):
        run(*git, *arguments, cwd=source)
    assert run(*git, "ls-files", "static/vendor", cwd=source) == ""
    return f"git+{source.as_uri()}"


def install(requirement, environment):
    """Install into a new environment that borrows this one's libraries, but not its checkout."""
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(environment / "bin/python", "-m", "pip", "install", *options, requirement, cwd=environment)
    return packages


def lend_compiled_code(packages, cache):
    """Save a minute's compiling. Numba uses these files only if the sources are the same."""
    warm_up()
    load_executor("red")
    folder_for = UserProvidedCacheLocator.get_suitable_cache_subpath
    for module in (state, landmarks, groups):
        installed = packages / Path(module.__file__).relative_to(ROOT)
        shutil.copytree(
            module.compiled.cache / folder_for(module.__file__),
            cache / "compiled" / module.compiled.cache.name / folder_for(installed),
        )


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_serves_a_game_from_outside_the_checkout(
    package, source, tmp_path, monkeypatch, start_server
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    environment = tmp_path / "environment"
    packages = install(package(source, tmp_path), environment)
    shutil.rmtree(source)
    installed = {path.name for path in packages.iterdir() if not path.suffix}
    assert installed == {"agent", "game_server", "webapp"}

    lend_compiled_code(packages, tmp_path / "cache")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    elsewhere = ["sh", "-c", 'cd "$0" && exec "$@"', tmp_path]
    server = start_server("--speed", "10", program=[*elsewhere, environment / "bin/grounded"])

    with new_session() as visitor:
        for path in (ROOT / "static").rglob("[!.]*.*"):
            served = visitor.get(f"{server.url}/{path.relative_to(ROOT).as_posix()}")
            assert served.content == path.read_bytes(), path
        assert visitor.get(f"{server.url}/s/demo").ok

        token = re.search(r'name="csrf_token"[^>]* value="(.+?)"', visitor.get(server.url).text)[1]
        form = {"csrf_token": token, "executor": "red", "opponent": "idle", "pace": "realtime"}
        page = visitor.post(f"{server.url}/play", form)
        page.raise_for_status()
        with GameClient(server.url, visitor, page.url.rpartition("/")[2]) as game:
            game.command("build a barrack")
            game.wait_until(lambda: any(entry["kind"] == "order" for entry in game.entries))
            assert "town_hall" in [unit["type"] for unit in game.frame["units"]]
            assert game.resign()["outcome"] == "loss"
