import pytest
from package_index import cut_off
from sandbox import PYTHON

from leoflow_compat.packages.lockfile import read_lockfile


def test_a_lock_for_other_requirements_is_refused(sandbox):
    name = sandbox.provider()
    sandbox.append("matrix.toml", 'needs = ["six"]')
    assert f"nox -s lock -- {name}" in sandbox.run("run", status=1)
    assert sandbox.result(f"{name}-3.2")["status"] == "error"


@pytest.mark.parametrize("env", [{}, {"UV_OFFLINE": "1"}], ids=["unresolvable", "no index"])
def test_a_failed_resolution_leaves_every_lock_as_it_was(sandbox, env):
    first, second = sandbox.provider(), sandbox.provider()
    before = sandbox.read(f"locks/3.2/{first}.txt")
    sandbox.release(first, "2.0")
    sandbox.append("matrix.toml", 'needs = ["six>=999"]')
    assert f"Could not resolve {second}-3.2" in sandbox.run("lock", status=1, **env)
    assert sandbox.read(f"locks/3.2/{first}.txt") == before


def test_lanes_test_the_oldest_and_the_newest_release_that_admits_the_minor(sandbox):
    name = sandbox.provider(entry='floor = "0.5"')
    sandbox.release(name, "0.5")
    sandbox.release(name, "2.0")
    sandbox.release(name, "3.0", requires=["apache-airflow>=3.3"])
    sandbox.run("matrix", "locked", "floor", "latest", status=0)
    for lane, version in {"": "1.0", "-floor": "0.5", "-latest": "2.0"}.items():
        assert sandbox.result(f"{name}-3.2{lane}")["packages"][f"{name}-provider"] == version
        assert f"| pass {version} |" in sandbox.read("reports/README.md")


def test_a_lock_holds_what_the_first_patch_of_its_python_needs(sandbox):
    name = sandbox.provider(requires=[f'iniconfig; python_full_version == "{PYTHON}.0"'])
    assert "iniconfig" in read_lockfile(sandbox.root / f"locks/3.2/{name}.txt").user


def test_an_index_that_fails_is_not_named_in_the_reports(sandbox):
    sandbox.provider()
    cut_off(sandbox)
    assert "Could not resolve" in sandbox.run("matrix", "latest", status=1)
    published = [path for path in (sandbox.root / "reports").rglob("*.*") if path.suffix != ".log"]
    assert not [path for path in published if sandbox.env["UV_INDEX"] in path.read_text()]
