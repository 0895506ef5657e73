import pytest
from publishing import command
from sandbox import REPOSITORY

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
