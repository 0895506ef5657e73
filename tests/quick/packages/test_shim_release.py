import datetime

import pytest
from packaging.version import Version

from leoflow_compat.errors import CompatError
from leoflow_compat.packages.shim_release import ShimRelease
from leoflow_compat.packages.shim_source import ShimSource

TODAY = datetime.date(2027, 2, 1)
FILES = ("pyproject.toml", "README.md", "src/airflow/__init__.py")
FIRST = '[[release]]\nnumber = 1\nsource = "a"\n'


@pytest.fixture
def release(sandbox):
    for name in FILES:
        sandbox.write(f"shim/{name}", "")
    sandbox.write("shim/releases.toml", FIRST)
    return lambda **extras: ShimRelease(ShimSource(sandbox.root / "shim"), extras)


def test_a_release_is_one_source_and_pip_upgrades_to_any_other(sandbox, release):
    release().make(TODAY)
    sandbox.write("shim/tests/test_it.py", "")
    assert release().name == "leoflow.2"
    names = [release(http=["requests"]).name]
    for name in FILES:
        sandbox.append(f"shim/{name}", "# an edit")
        names.append(release().name)
    assert len(set(names)) == 4
    for name in names:
        assert Version("3+leoflow.2") < Version(f"3+{name}") < Version("3+leoflow.3")
    release().make(TODAY)
    assert release().name == "leoflow.3"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[[release]]\nnumber = 1", "needs a number and a source"),
        (FIRST + FIRST.replace('"a"', '"b"'), "same number"),
    ],
)
def test_a_wrong_list_of_releases_is_named(sandbox, release, text, said):
    sandbox.write("shim/releases.toml", text)
    with pytest.raises(CompatError, match=said):
        release()
