import json

import pytest

from tests.webapp.visitors import run

DRAGON = {
    "id": "a",
    "seed": 1,
    "opponent": "idle",
    "steps": 40,
    "commands": [{"step": 0, "text": "build a dragon"}, {"step": 30, "text": None}],
}


def play(tmp_path, text, status=0):
    (path := tmp_path / "episodes.jsonl").write_bytes(text.encode() if type(text) is str else text)
    ran = run("run", path, "--executor", "red", status=status)
    return ran.stderr if status else [json.loads(line) for line in ran.stdout.splitlines()]


def test_frames_follow_the_commands_and_show_the_whole_field(tmp_path):
    second = DRAGON | {"id": 2, "steps": 0, "commands": DRAGON["commands"][:1]}
    first, other = play(tmp_path, f"\ufeff{json.dumps(DRAGON)}\r\n\r\n{json.dumps(second)}")
    frames = first["frames"]
    assert (first["id"], first["outcome"], len(frames)) == ("a", "unfinished", 41)
    assert [frames[k]["command"] for k in (0, 29, 30)] == ["build a dragon"] * 2 + [None]
    assert (frames[0]["gold"], frames[40]["tick"]) == ([500, 500], 2000)
    assert {unit["owner"] for unit in frames[0]["units"]} == {0, 1, None}
    assert [unit["type"] for unit in frames[30]["units"]].count("dragon") == 1
    assert (other["id"], other["frames"]) == (2, frames[:1])


def test_case_spaces_and_punctuation_do_not_change_a_command(tmp_path):
    texts = ("build a barrack", "  Build  A BARRACK!!! ", "build a barrack.")
    lines = [json.dumps(DRAGON | {"commands": [{"step": 0, "text": text}]}) for text in texts]
    first, *others = (game["frames"][-1]["units"] for game in play(tmp_path, "\n".join(lines)))
    assert others == [first, first]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"opponent": "hard"}, "opponent: unknown player 'hard'"),
        ({"steps": -1}, "steps: "),
        ({"steps": 30}, "commands.1.step: no decision follows step 30"),
        ({"seeds": 1}, "seeds: "),
        ({"commands": [{"step": 0, "text": " "}]}, "commands.0.text: a command is empty"),
        ({"commands": [{"step": 0, "text": "x" * 201}]}, "at most 200"),
    ],
)
def test_a_wrong_line_is_named_before_anything_is_played(tmp_path, change, cause):
    error = play(tmp_path, f"{json.dumps(DRAGON)}\n{json.dumps(DRAGON | change)}", status=1)
    assert ("episodes.jsonl, line 2: " in error, cause in error, error.count("\n")) == (1, 1, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "Invalid JSON"), ("[" * 99_999, "Invalid JSON"), ("{}".encode("utf-16"), "not UTF-8")],
    ids=["cut", "nested", "utf-16"],
)
def test_a_file_that_is_not_json_lines_is_refused(tmp_path, content, cause):
    assert cause in play(tmp_path, content, status=1)
