"""A game plays the weights that its study names, as they are on disk when it begins."""

import hashlib
import os
import shutil

import pytest

from agent.policy.registry import ExecutorError, checkpoint_path
from tests.webapp.visitors import Visitor, rows
from webapp.core.executor_copies import store_checkpoint
from webapp.play.executor_cache import ExecutorCache
from webapp.play.setup import load_executor
from webapp.storage.models import Game


def sha256(name):
    return hashlib.sha256(checkpoint_path(name).read_bytes()).hexdigest()


def overwrite(path, name):
    """In place and under the old date, as `cp -p` might."""
    before = path.stat()
    path.write_bytes(checkpoint_path(name).read_bytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_pilot_plays_a_checkpoint_that_was_overwritten_while_the_server_ran(
    server, researcher, tmp_path
):
    mine = tmp_path / "mine.safetensors"
    shutil.copy(checkpoint_path("bc"), mine)
    slug = researcher.new_study("pilot", executors=["red", str(mine)])
    for name in ("bc", "rl"):
        overwrite(mine, name)
        person = Visitor(server, slug).go_to("ranking").record
        (game,) = rows(server, Game, Game.participant_id == person.id, Game.executor == "mine")
        assert game.checkpoint_sha256 == sha256(name)


def test_a_swapped_or_damaged_copy_starts_no_game(tmp_path):
    cache, copy = ExecutorCache(load_executor), store_checkpoint(tmp_path, checkpoint_path("bc"))
    first = cache.current("minirts", str(copy))
    assert first is cache.current("minirts", "bc")

    overwrite(copy, "rl")
    with pytest.raises(ExecutorError, match="not the checkpoint that was copied"):
        cache.current("minirts", str(copy))
    copy.write_bytes(b"damaged")
    with pytest.raises(ExecutorError, match="damaged"):
        cache.current("minirts", str(copy))

    overwrite(copy, "bc")
    assert cache.current("minirts", str(copy)) is first
