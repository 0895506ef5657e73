import pytest
from package_index import Index, cut_off
from sandbox import PYTHON

from leoflow_compat.config.project import Project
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


def test_a_provider_younger_than_a_minor_takes_the_next_date_by_which_it_had_a_release(sandbox):
    index = Index(sandbox)
    sandbox.append("matrix.toml", '[[airflow]]\nversion = "3.3.0"\nreleased = 2026-09-17T08:40:00Z')
    months = {"old": ["04", "07"], "young": ["07", "08", "10"], "youngest": ["10", "11"]}
    for name, released in months.items():
        sandbox.write(f"smoke/{name}/test_it.py", "")
        entry = f'[providers.{name}]\ntier = "official"\ndistribution = "{name}-provider"'
        sandbox.append("matrix.toml", entry)
        for month in released:
            index.add(f"{name}-provider", f"{int(month)}.0", f"2026-{month}-01T00:00:00Z")
    sandbox.run("lock", "3.2", status=0)
    locks = {name: read_lockfile(sandbox.root / f"locks/3.2/{name}.txt") for name in months}
    pins = {name: lock.user[f"{name}-provider"] for name, lock in locks.items()}
    assert pins == {"old": "4.0", "young": "8.0", "youngest": "11.0"}

    # Only the provider's own age moves the date.
    sandbox.replace("matrix.toml", '"old-provider"', '"old-provider"\nneeds = ["young-provider"]')
    assert "Could not resolve old-3.2" in sandbox.run("lock", "old-3.2", status=1)


def test_an_index_that_fails_is_not_named_in_the_reports(sandbox):
    sandbox.provider()
    cut_off(sandbox)
    assert "Could not resolve" in sandbox.run("matrix", "latest", status=1)
    published = [path for path in (sandbox.root / "reports").rglob("*.*") if path.suffix != ".log"]
    assert not [path for path in published if sandbox.env["UV_INDEX"] in path.read_text()]


def test_removing_the_newest_minor_leaves_a_project_that_works_and_no_lock_of_it(sandbox):
    Index(sandbox)
    sandbox.write("locks/providers.txt", "ftp\nyoung\n")
    sandbox.append("matrix.toml", '[sweep]\nminors = ["newest"]\nneeds = { young = ["six"] }')
    newest = '[[airflow]]\nversion = "3.3.0"\nreleased = 2026-09-17T08:40:00Z\n'
    sandbox.append("matrix.toml", newest)
    name = sandbox.provider()
    assert (sandbox.root / f"locks/3.3/{name}.txt").exists()
    own = sandbox.write("locks/3.2/mine.txt", "six==1.17.0")

    sandbox.replace("matrix.toml", newest, "")
    assert f"Removed locks/3.3/{name}.txt" in sandbox.run("lock", status=0)
    assert not (sandbox.root / "locks/3.3").exists()
    assert own.exists()
    project = Project(sandbox.root)
    assert (list(project.matrix.minors), project.official_providers) == (["3.2"], ["ftp"])


def test_a_folder_with_no_matrix_gets_no_locks(sandbox):
    sandbox.root /= "project"
    project_file = sandbox.write("dexaflow.yaml", "dag_id: sales")
    assert "no matrix.toml here" in sandbox.run("lock", status=2)
    assert list(sandbox.root.iterdir()) == [project_file]
