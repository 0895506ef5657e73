"""What real interpreters record of a copy of the shim, and which edits then count."""

import shutil
import subprocess
import venv

import pytest
from sandbox import REPOSITORY

from leoflow_compat.packages.shim_source import ShimSource
from leoflow_compat.results.reach import Reach
from leoflow_compat.run import recording

CHILD = "import subprocess, sys; subprocess.run([sys.executable, {}], env={{}}, check=True)"
FILTER = "airflow/_leoflow/masking/filter_process/main.py"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("venv")
    venv.create(home, symlinks=True)
    [site] = home.glob("lib/*/site-packages")
    shutil.copytree(REPOSITORY / "shim/src/airflow", site / "airflow")
    return site


@pytest.fixture
def shim(sandbox):
    sandbox.copy("shim/src", "shim/pyproject.toml")
    return sandbox.root / "shim"


def reach(site, shim, code):
    python = site.parents[2] / "bin" / "python"
    with recording.shim_paths(site, shim.parent / "log") as paths:
        subprocess.run([python, "-c", code], env={}, check=True, capture_output=True)
    return Reach.for_paths(paths, ShimSource(shim))


def edit(shim, path):
    file = shim / "src" / path
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as text:
        text.write("# an edit\n")


@pytest.mark.parametrize(
    ("code", "path"),
    [
        ("import airflow.utils.strings", "airflow/utils/strings.py"),
        ("import importlib.util as u; u.find_spec('airflow.new')", "airflow/new.py"),
        ("import importlib.util as u; u.find_spec('airflow.new')", "airflow/new/__init__.py"),
        ("import importlib.util as u; u.find_spec('airflow.new')", "airflow/new/inner.py"),
        ("import pkgutil; list(pkgutil.iter_modules(airflow.__path__))", "airflow/new.py"),
        ("open(airflow.__path__[0] + '/py.typed')", "airflow/py.typed"),
        ("import airflow.providers.standard", "airflow/_leoflow/stand_ins/standard/__init__.py"),
        ("pass", "airflow/_leoflow/stand_ins/new/__init__.py"),
        ("pass", "airflow/providers/new.py"),
        ("pass", "../pyproject.toml"),
        (CHILD.format("'-Ic', 'import airflow.utils.strings'"), "airflow/utils/strings.py"),
        (CHILD.format("'-Sc', '', airflow.__path__[0][:-8]"), "airflow/utils/strings.py"),
        ("from airflow.sdk.log import mask_secret; mask_secret('a-long-secret')", FILTER),
    ],
)
def test_an_edit_to_what_was_loaded_or_looked_for_counts(site, shim, code, path):
    found = reach(site, shim, f"import airflow\n{code}")
    assert found.is_unchanged_in(ShimSource(shim))
    edit(shim, path)
    assert not found.is_unchanged_in(ShimSource(shim))


def test_an_edit_elsewhere_does_not_count(site, shim):
    found = reach(site, shim, "import airflow.utils.strings")
    for path in ("utils/net.py", "utils/new.py", "_leoflow/stand_ins/http/__init__.py"):
        edit(shim, f"airflow/{path}")
    edit(shim, "airflow-stubs/__init__.pyi")
    assert found.is_unchanged_in(ShimSource(shim))
    assert not list(site.glob("*.pth"))


def test_with_nothing_recorded_every_edit_counts(site, shim):
    found = reach(site, shim, "pass")
    edit(shim, "airflow/utils/net.py")
    assert not found.is_unchanged_in(ShimSource(shim))
