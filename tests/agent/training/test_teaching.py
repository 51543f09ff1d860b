"""`--phrasings-file`."""

import pytest
import torch

from agent.policy.checkpoint import load_checkpoint, training_record
from agent.policy.read_back import read_back
from agent.policy.registry import checkpoint_path
from agent.training import teaching
from agent.training.options import TrainingError
from agent.training.phrasings_file import read_phrasings_file
from tests.conftest import ROOT
from tests.webapp.visitors import run

EXAMPLE = ROOT / "docs/examples/wordings.csv"


@pytest.mark.parametrize(
    "content",
    [
        'text,means\n"go, go",attack\n',
        "\ufeffOur slang\r\n\r\n Means ;n;TEXT\r\nattack;3; go,  go \r\n;;\r\n",
        "text\tmeans\t\rgo, go\tattack\t",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content.encode())
    assert [row[:2] for row in read_phrasings_file(tmp_path / "a.csv")] == [("go, go", "attack")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"go,attack", "needs a header line"),
        (b"text,means\n", "no wording"),
        (b"text,means\na,b\ngo, go,attack", "line 3: put quotes"),
        (b"text,means\ngo", "line 2: `means` needs words"),
        (b'text,means\n"go,attack', "check the quotes"),
        (b"text,means\n\xe9,attack", "not UTF-8"),
    ],
)
def test_a_wrong_file_is_named_with_its_line(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(TrainingError, match=cause):
        read_phrasings_file(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("go,build a spaceship", "line 2: the encoder does not understand"),
        ("go,attack\nGo!,retreat", "line 3: 'Go!' has another meaning"),
    ],
)
def test_a_meaning_that_cannot_be_taught_is_refused_before_any_work(tmp_path, rows, cause):
    (tmp_path / "a.csv").write_text(f"text,means\n{rows}")
    options = ("--init", "red", "--phrasings-file", tmp_path / "a.csv", "--out", tmp_path / "out")
    assert cause in run("train", "bc", *options, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_red_learns_new_wordings_and_keeps_its_policy(tmp_path, monkeypatch):
    monkeypatch.setattr(teaching, "GRAMMAR_GROUPS", 1)
    monkeypatch.setattr(teaching, "GRAMMAR_CHECKED", 30)
    file, out = tmp_path / "slang.csv", tmp_path / "out"
    file.write_bytes(EXAMPLE.read_bytes())
    options = ("--init", "red", "--phrasings-file", file, "--out", out)
    ran = run("train", "encoder", *options)
    assert "100% of your 7 wordings" in ran.stderr

    red, taught = load_checkpoint(checkpoint_path("red")), load_checkpoint(ran.stdout.strip())
    meant = read_back(red.reader, "build 2 guard towers")
    assert read_back(red.reader, "turtle up") != meant == read_back(taught.reader, "turtle up")
    torch.testing.assert_close(taught.network.state_dict(), red.network.state_dict())
    assert training_record(ran.stdout.strip())["started_from"]["sha256"] == red.sha256

    file.write_text("text,means\ngo,attack")
    assert "has changed" in run("train", "encoder", "--out", out, "--resume", status=1).stderr
