import io
import sys

import pytest
from publishing import command
from sandbox import REPOSITORY

from leoflow_compat.cli.commands import clean
from leoflow_compat.cli.main import main
from leoflow_compat.config.document import read_toml


def test_the_version_is_the_projects(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    version = read_toml(REPOSITORY / "pyproject.toml")["project"]["version"]
    assert capsys.readouterr().out == f"leoflow-compat {version}\n"


@pytest.mark.parametrize(
    "words", ["run nothing", "--traceback run nothing", "nightly plan nothing --traceback"]
)
def test_an_error_has_a_traceback_only_on_request(sandbox, words):
    output = command(sandbox, *words.split(), status=2)
    assert 'error: No cell, provider, tier, minor or lane is named "nothing"' in output
    assert ("selection.py" in output) == ("--traceback" in words)


def test_a_terminal_that_lacks_a_character_gets_it_spelt_out(monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="latin-1", write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    monkeypatch.setattr(clean, "main", lambda _: print("é ✓") or 0)
    assert main(["clean"]) == 0
    assert terminal.buffer.getvalue() == b"\xe9 \\u2713\n"
