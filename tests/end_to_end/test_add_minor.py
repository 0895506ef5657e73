"""Adding a minor, from an index in a folder."""

from package_index import DAY, Index, contents, cut_off

from leoflow_compat.config.project import Project
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.upkeep import releases


def test_releases_are_listed_without_yanked_ones_and_pre_releases(sandbox, monkeypatch):
    index = Index(sandbox)
    for version in ("0.9", "1.0", "1.0.post1", "1.2", "1.9", "1.10rc1", "1.10", "2.0", "2.1"):
        index.add("demo", version, **({"yanked": ""} if version in ("1.2", "2.0") else {}))
    sandbox.append("matrix.toml", "[providers]")
    monkeypatch.setenv("UV_INDEX", sandbox.env["UV_INDEX"])
    with Toolchain(Project(sandbox.root)) as tools:
        assert releases.between(tools.uv, "demo", "1.0", "2.0") == ["1.0.post1", "1.9", "1.10"]
        assert releases.between(tools.uv, "demo", "2.0", "1.2") == ["1.10", "1.9"]


def test_drift_reports_a_minor_and_one_command_brings_a_green_column(sandbox):
    index = Index(sandbox)
    index.airflow("3.3.0")
    index.airflow("3.3.1")
    index.airflow("3.3.2", yanked="broken")
    sandbox.replace("matrix.toml", "[tiers]", '[sweep]\nminors = ["newest"]\n\n[tiers]')
    sandbox.replace("matrix.toml", 'official = ["all"]', 'official = ["all"]\nrest = ["newest"]')
    official, moving = sandbox.provider(), sandbox.provider()
    sandbox.replace("matrix.toml", f'{moving}]\ntier = "official"', f'{moving}]\ntier = "rest"')
    assert "3.3.1 is a new minor" in sandbox.run("drift", "--check", status=1)

    sandbox.run("add-minor", "3.3", status=0)

    assert f'version = "3.3.1"\nreleased = {DAY}21:00Z\n' in sandbox.read("matrix.toml")
    locks = {str(p.relative_to(sandbox.root)) for p in sandbox.root.glob("locks/*/*")}
    assert locks == {
        f"locks/{p}.txt" for p in (f"3.2/{official}", f"3.3/{official}", f"3.3/{moving}")
    }
    assert sandbox.read("locks/providers.txt").endswith("3.3.1.\nftp\n")
    assert list(sandbox.root.glob("dist/apache_airflow-3.3.1+leoflow*.whl"))
    assert sandbox.result(f"{official}-3.3")["status"] == "pass"
    assert official in sandbox.read("reports/airflow-3.3.md")
    assert "No drift" in sandbox.run("drift", "--check", status=0)


def test_a_known_minor_moves_to_its_newest_patch(sandbox):
    Index(sandbox).airflow("3.2.3")
    name = sandbox.provider()
    sandbox.release(name, "1.1")

    sandbox.run("add-minor", "3.2", status=0)

    assert [each.version for each in Project(sandbox.root).matrix.airflow] == ["3.2.3"]
    packages = sandbox.result(f"{name}-3.2")["packages"]
    assert packages["apache-airflow"].startswith("3.2.3+leoflow")
    assert packages[f"{name}-provider"] == "1.1"


def test_a_failure_leaves_every_file_as_it_was(sandbox):
    index = Index(sandbox)
    index.airflow("3.3.0", yanked="broken")
    index.airflow("3.4.0", requires=["six<0"])
    index.airflow("3.5.0rc1")
    index.airflow("3.6.0")
    index.airflow("3.7.0")
    name = sandbox.provider()
    sandbox.release(name, "1.0", requires=["apache-airflow<3.7"])
    sandbox.write("dist", "a file where the wheels' folder belongs")
    before = contents(sandbox.root)

    for minor, status, message in [
        ("3.3", 1, "yanked"),
        ("3.4", 1, "Could not resolve Airflow 3.4.0"),
        ("3.5", 1, "only a pre-release"),
        ("3.6", 1, "dist"),
        ("3.7", 1, f"Could not resolve {name}-3.7"),
        ("3.8", 1, "Could not find a release of apache-airflow==3.8.*"),
        ("3.6.0", 2, "must look like 3.4"),
    ]:
        assert message in sandbox.run("add-minor", minor, status=status)
        assert contents(sandbox.root) == before
    cut_off(sandbox)
    assert "Failed to fetch" in sandbox.run("add-minor", "3.6", status=1)
    assert contents(sandbox.root) == before
