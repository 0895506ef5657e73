import json

import pytest
from sandbox import REPOSITORY

from leoflow_compat.results import support
from leoflow_compat.results.history import History
from leoflow_compat.results.result import Result


@pytest.mark.parametrize(
    ("name", "kind"),
    [("result-1.json", Result), ("support-1.json", support.Support), ("history-1.json", History)],
)
def test_the_files_of_every_schema_open_whole(name, kind):
    path = REPOSITORY / "tests" / "stored" / name
    opened = kind.load(path).model_dump(mode="json", exclude_unset=True)
    assert opened == json.loads(path.read_text())
