import pytest
from werkzeug import Response

from agent.cerlla.examples import Example, Examples
from agent.cerlla.expressions import Not, parse
from agent.cerlla.proposers import ProposerError
from agent.cerlla.proposers.endpoint import EndpointProposer
from tests.chat_server import completion
from tests.webapp.visitors import run

EXAMPLES = Examples([Example("pick up a key", 4), Example("pick up no ball", Not(2))])


def test_an_endpoint_is_shown_the_examples_and_retried_when_busy_or_silent(chat_server):
    reply = completion(
        "<think>Symbol_7?</think>Here you go:\n"
        '1. "Symbol_4"\n- `~Symbol_2 & Symbol_1`,\n**3.** **Symbol_5**\n* __Symbol_6__'
    )
    chat_server.answers = [Response(status=529), chat_server.held, reply]
    proposer = EndpointProposer(chat_server.url + "/", "small", "secret", seconds=1)
    proposed = proposer.propose("a red key", EXAMPLES)
    assert proposed == ["Symbol_4", "~Symbol_2 & Symbol_1", "Symbol_5", "Symbol_6"]
    request = chat_server.requests[2]
    assert request.path == "/v1/chat/completions"
    assert (request.headers["Authorization"], request.json["model"]) == ("Bearer secret", "small")
    said = [message["content"] for message in request.json["messages"][1:]]
    assert said == ["pick up no ball", "~Symbol_2", "pick up a key", "Symbol_4", "a red key"]


def test_a_silent_endpoint_is_named(chat_server):
    chat_server.answers = [chat_server.held]
    proposer = EndpointProposer(chat_server.url, "small", seconds=0.2, retries=0)
    with pytest.raises(ProposerError, match=r"did not answer: .*timed out"):
        proposer.propose("a key", EXAMPLES)


def test_a_run_that_an_endpoint_stopped_goes_on_from_there(chat_server, tmp_path):
    good, bad = completion("Symbol_1"), Response("no such\nmodel", 404)
    chat_server.answers = [good, good, bad, good, bad]
    options = ("--proposer", "endpoint", "--url", chat_server.url, "--model", "small")
    for _ in range(2):
        error = run("babyai", "eval", *options, "--answers", tmp_path, status=1).stderr
        assert error.endswith("404: no such model\n") and "run it again" in error
    asked = [request.json for request in chat_server.requests]
    assert len(asked) == 5 and asked[3] == asked[2] != asked[0]


def test_even_an_untrained_local_model_writes_only_valid_expressions(tmp_path):
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    from agent.cerlla.proposers.local import LocalProposer

    (pieces := ByteLevelBPETokenizer()).train_from_iterator(["Symbol Symbol"], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, eos_token="<end>")
    tokenizer.chat_template = "{% for each in messages %}{{ each.content }}<end>{% endfor %}"
    tokenizer.save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    config = LlamaConfig(vocab_size=len(tokenizer), num_attention_heads=1, **sizes)
    LlamaForCausalLM(config).save_pretrained(tmp_path)

    candidates = LocalProposer(str(tmp_path), 0).propose("a red key", EXAMPLES)
    assert len(candidates) == 10 and len(set(candidates)) > 5
    assert None not in map(parse, candidates)
