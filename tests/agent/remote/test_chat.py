import time

import pytest
from werkzeug import Response

from agent.remote.answers import read_answer
from agent.remote.chat import ChatClient, ChatError
from tests.chat_server import completion

HELLO = [{"role": "user", "content": "hello"}]
KEY = "sk-very-secret"


@pytest.mark.parametrize(
    "content",
    [
        "yes",
        "<think>no</think>\nyes",
        "no, with the tag in the template</think>yes",
        "yes<think>cut off",
        [{"type": "thinking", "text": "no"}, {"type": "text", "text": "y"}, {"text": "es"}],
    ],
)
def test_the_conclusion_is_read_from_any_form_of_content(chat_server, content):
    chat_server.answers = [completion(content, prompt_tokens=3, completion_tokens=1)]
    got = ChatClient(chat_server.url, "small").complete(HELLO)
    assert (got.conclusion, got.prompt_tokens, got.answer_tokens) == ("yes", 3, 1)


def test_a_busy_server_is_tried_again(chat_server):
    busy = [Response(status=status, headers={"Retry-After": "0.01"}) for status in (429, 529)]
    chat_server.answers = [*busy, completion("yes")]
    assert ChatClient(chat_server.url, "small").complete(HELLO).text == "yes"


def drip():
    for _ in range(600):
        yield " "
        time.sleep(0.1)


@pytest.mark.parametrize(
    ("response", "seconds", "cause"),
    [
        (Response(f"wrong\nkey {KEY}", 401), 60, r"answered 401: wrong key \[key\]$"),
        (Response("<html>"), 60, "did not answer with a chat completion"),
        (Response('{"choices": []}'), 60, "did not answer with a chat completion"),
        (Response(status=307, headers={"Location": "/elsewhere"}), 60, "answered 307"),
        (completion("x" * 1_000_001), 60, "more than 1,000,000 bytes"),
        (Response(drip()), 0.5, "did not answer within 0.5 seconds"),
    ],
)
def test_a_failure_is_named_without_the_key(chat_server, response, seconds, cause):
    chat_server.answers = [response]
    with pytest.raises(ChatError, match=cause):
        ChatClient(chat_server.url, "small", KEY).complete(HELLO, seconds)


def test_an_openai_account_in_the_environment_is_not_sent(chat_server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    ChatClient(chat_server.url, "small").complete(HELLO)
    assert KEY not in str(chat_server.requests[0].headers)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ('{"command": "attack", "say": "Off we go."}', ("attack", "Off we go.", False)),
        ('Sure {!}\n```json\n{"Command": "**attack**"}\n```', ("attack", "", False)),
        ('{"answer": {"command": " ", "say": "a\nb\\u0000\\ud800"}}', (None, "a b", False)),
        ('{"command": "null", "say": 3}', (None, "", False)),
        ('{"command": ["attack"], "say": "Yes"}', (None, "Yes", True)),
        ("We have **500** gold.", (None, "We have 500 gold.", True)),
        ('{"command": "atta', (None, "", True)),
        pytest.param('{"a":' * 100_000, (None, "", True), id="nested"),
        pytest.param(f'{{"command": "{"x" * 999}"}}', ("x" * 200, "", False), id="long"),
    ],
)
def test_an_answer_is_read_as_a_command_and_a_reply(text, read):
    answer = read_answer(text)
    assert (answer.command, answer.say, answer.unreadable) == read
