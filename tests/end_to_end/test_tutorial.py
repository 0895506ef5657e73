"""docs/tutorial.md, run as it stands. A `text` block has lines that the commands above it print."""

import os
import sysconfig
from itertools import zip_longest

from manual import DOCS, tokens


def steps():
    """Each block of commands, and the lines that the page shows for it."""
    blocks = [token for token in tokens(DOCS / "tutorial.md") if token.type == "fence"]
    for block, after in zip_longest(blocks, blocks[1:]):
        if block.info == "sh":
            shown = after.content if after and after.info == "text" else ""
            yield block.content, shown.splitlines()


def test_the_tutorial_leads_from_an_empty_folder_to_the_files_of_an_image(sandbox):
    sandbox.root = sandbox.root.with_name("empty")
    sandbox.root.mkdir()
    for name in ("VIRTUAL_ENV", "UV_FIND_LINKS"):
        sandbox.env.pop(name, None)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.defpath])

    for commands, shown in steps():
        status = int("1 problem." in shown)
        output = sandbox.run(commands, command=["sh", "-ec"], status=status, PATH=path)
        assert [line for line in shown if line not in output.splitlines()] == [], output

    assert 'COPY ["dag.py"' in sandbox.read("leoflow-image/Dockerfile")
    pins = sandbox.read("leoflow-image/requirements.txt")
    assert "apache-airflow-providers-sqlite==" in pins
    assert "apache-airflow-core" not in pins
    assert list(sandbox.root.glob("leoflow-image/local/apache_airflow-*+leoflow*.whl"))
