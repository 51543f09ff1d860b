import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from tests.conftest import ROOT
from webapp.cli import main


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("dance", "No such command 'dance'"),
        ("--colour", "--colour"),
        ("serve --port eighty", "--port"),
        ("serve --speed 0", "--speed"),
        ("serve --speed nan", "--speed"),
        ("serve --public-url study.example.org", "a scheme and a host"),
        ("study import missing.toml", "missing.toml"),
        ("study status demo ajar", "'ajar' is not one of"),
        ("study list", "holds no database"),
        ("study list --database nonsense", "cannot use the database URL"),
        ("admin reset-password", "holds no database"),
        ("backup", "--out"),
    ],
)
def test_bad_input_exits_with_one_line_that_names_the_cause(arguments, cause, tmp_path):
    ran = CliRunner().invoke(main, arguments, env={"GROUNDED_DATA": str(tmp_path)})
    assert ran.exit_code != 0
    assert (ran.stdout, ran.stderr.count("\n")) == ("", 1)
    assert cause in ran.stderr
    assert list(tmp_path.iterdir()) == []


def test_help_lists_every_command_without_loading_torch():
    script = (
        "import sys; from webapp.cli import main; main(['--help'], standalone_mode=False); "
        "assert 'torch' not in sys.modules"
    )
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert all(f"\n  {name} " in ran.stdout for name in ("serve", "bots", "export", "study"))


@pytest.mark.parametrize("name", ["serve", "bots", "study", "admin", "backup", "restore"])
def test_every_command_and_option_for_running_a_study_is_documented(name):
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    command = main.get_command(click.Context(main), name)
    parts = {f"{name} {sub}": c for sub, c in getattr(command, "commands", {}).items()}
    for words, each in (parts or {name: command}).items():
        assert f"grounded {words}" in manual
        for option in each.params:
            assert not isinstance(option, click.Option) or option.opts[0] in manual
