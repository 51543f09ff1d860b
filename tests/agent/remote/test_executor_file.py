import hashlib
import json
import shutil

import pytest

from agent.policy import registry
from agent.policy.registry import ExecutorError
from agent.remote.executor import Conversation
from game_server.minirts.game import MiniRTS
from tests.chat_server import answer, completion, parrot
from tests.webapp.visitors import run

ENOUGH = 'url = "http://127.0.0.1:8080/v1"\nmodel = "m"\n'


def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path):
    (tmp_path / "a.toml").write_text(ENOUGH)
    odd = '\ufeffURL = " http://127.0.0.1:8080/v1/chat/completions/"\r\n\r\nModel = "m" # mine\r\n'
    (tmp_path / "B.TOML").write_bytes(odd.encode())
    assert len({registry.frozen_executor_file(tmp_path / n) for n in ("a.toml", "B.TOML")}) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('model = "m"', "url: Field required"),
        ('url = "localhost:8080"\nmodel = "m"', "write an address such as"),
        ('url = "http://me:SECRET@127.0.0.1/v1"\nmodel = "m"', "no password"),
        (ENOUGH + 'api_key = "SECRET"', "in an environment variable"),
        (ENOUGH + 'key_variable = "sk-SECRET"', "in an environment variable"),
        (ENOUGH + "temprature = 1", "temprature is not one of url, model"),
        (ENOUGH + "deadline_seconds = 0", "deadline_seconds: "),
        (ENOUGH + 'executor = "a.toml"', "is not one of red"),
        (ENOUGH + "options.stream = true", "stream cannot be set"),
        (ENOUGH + "model = m", "line 3"),
        pytest.param("a." * 20_000 + "a = 1", "nested", id="dotted"),
    ],
)
def test_a_wrong_file_is_named_and_no_secret_is_quoted(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    error = run("executor", "check", tmp_path / "a.toml", status=1).stderr
    assert ("a.toml: " in error, cause in error, "SECRET" in error) == (True, True, False), error


def test_the_hash_covers_the_prompt_and_the_carrier_and_survives_freezing(tmp_path):
    carrier = shutil.copy(registry.checkpoint_path("red"), tmp_path / "mine.safetensors")
    (path := tmp_path / "a.toml").write_text(ENOUGH + 'executor = "mine.safetensors"')
    frozen = registry.frozen_executor_file(path)
    assert b"MiniRTS" in frozen
    copy = tmp_path / f"{hashlib.sha256(frozen).hexdigest()}.toml"
    copy.write_bytes(frozen)
    kept = shutil.copy(carrier, tmp_path / registry.read_executor_file(copy).executor)
    assert registry.load_executor(copy).sha256 == registry.load_executor(path).sha256 == copy.stem
    for each in (carrier, kept):
        shutil.copy(registry.checkpoint_path("bc"), each)
    assert registry.frozen_executor_file(path) != frozen
    with pytest.raises(ExecutorError, match="is not the checkpoint that was copied there"):
        registry.load_executor(copy)


def test_check_makes_one_call_with_the_files_settings(chat_server, tmp_path, monkeypatch):
    keys = {"key_variable": "MY_KEY", "prompt": "Obey.", "temperature": 0, "constrain": True}
    path = chat_server.file(tmp_path / "a.toml", **keys, **{"options.max_tokens": 9})
    assert "MY_KEY, for the key, is not set" in run("executor", "check", path, status=1).stderr
    monkeypatch.setenv("MY_KEY", "sk-secret\n")
    shown = json.loads(run("executor", "check", path, "--json").stdout)
    assert (shown["command"], shown["prompt_tokens"]) == ("build a stable", 120)
    (request,) = chat_server.requests
    assert request.headers["Authorization"] == "Bearer sk-secret"
    body = request.json
    assert (body["temperature"], body["max_tokens"], body["model"]) == (0, 9, "small")
    assert body["response_format"]["type"] == "json_schema"
    assert body["messages"][0]["content"] == "Obey."
    chat_server.answers = [completion("Certainly!")]
    assert "but wrote 'Certainly!'" in run("executor", "check", path, status=1).stderr


def test_the_model_sees_the_game_and_as_much_of_the_conversation_as_it_may(chat_server, tmp_path):
    file = registry.read_executor_file(chat_server.file(tmp_path / "a.toml", memory=2))
    broken = completion(3)
    chat_server.answers = [parrot, answer("attack", "Yes."), broken, parrot]
    conversation, seen = Conversation(file), MiniRTS(0).observe()
    answers = [conversation.hear(seen, text, 0) for text in ("one", "two", "three", "four")]
    assert [bool(each.failure) for each in answers] == [False, False, True, False]
    *earlier, last = (message["content"] for message in answers[-1].prompt[1:])
    assert earlier == ["Player: two", '{"command": "attack", "say": "Yes."}']
    assert last.endswith("Player: three\nPlayer: four")
    for fact in ("Gold: 500", "1 x town hall (", "x peasant (", "Enemies known: none"):
        assert fact in last
