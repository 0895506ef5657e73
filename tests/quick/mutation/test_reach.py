import runpy

import pytest
from sandbox import REPOSITORY

reach = runpy.run_path(str(REPOSITORY / "mutation" / "reach.py"))

TEST = "test_it.py::test[a (b)]"
SOURCE = """\
LIMIT = 1
class Box:
    size = 2
    def fits(self, size=3):
        if size:
            return (
                True
            )
        return False
"""


@pytest.mark.parametrize("is_inherited", [True, False])
def test_a_probed_file_reports_the_statements_that_each_test_runs(
    tmp_path, monkeypatch, is_inherited
):
    log, running, scope = tmp_path / "log", tmp_path / "running", {}
    running.write_text("test_it.py::other (child)" if is_inherited else f"{TEST} (child)")
    exec(reach["with_probes"](SOURCE, "box.py", log, running), scope)
    monkeypatch.setenv("PYTEST_CURRENT_TEST", f"{TEST} (call)")
    if not is_inherited:
        monkeypatch.delenv("PYTEST_CURRENT_TEST")

    assert scope["Box"]().fits(0) is False

    assert sorted(reach["read"](log)[TEST]["box.py"]) == [5, 9]


@pytest.mark.parametrize(
    ("line", "found"),
    [(1, (1, range(1, 11))), (3, (2, range(1, 11))), (4, (2, range(5, 10))), (7, (6, None))],
)
def test_a_line_belongs_to_a_statement_or_defines_something_for_a_wider_scope(line, found):
    assert reach["statement_at"](SOURCE, line) == found


def test_a_finalizer_gets_no_probe_and_so_goes_by_its_whole_file(tmp_path):
    source = "class Last:\n    def __del__(self):\n        if self:\n            print()\n"
    probed = reach["with_probes"](source, "last.py", tmp_path / "log", tmp_path / "running")

    assert "__reached__" not in probed.partition("__del__")[2]
    assert reach["statement_at"](source, 4)[1] == range(1, 6)
