import json

from package_index import Index, contents, cut_off

GONE, THERE = "from airflow.gone import A", "from airflow.sdk import A"


def test_new_minors_and_patches_are_drift_and_older_or_unready_ones_are_not(sandbox):
    index = Index(sandbox)
    sandbox.provider()
    for version in ("3.1.9", "3.2.10", "3.3.0", "3.6.0rc1"):
        index.airflow(version)
    index.airflow("3.4.0", requires_python=">=3.30")
    index.airflow("3.5.0", yanked="broken")

    sandbox.run("drift", "--json", "drift.json", status=0)

    assert json.loads(sandbox.read("drift.json"))["airflow"] == [
        {"minor": "3.2", "known": "3.2.2", "newest": "3.2.10"},
        {"minor": "3.3", "known": None, "newest": "3.3.0"},
        {"minor": "3.4", "known": None, "newest": "3.4.0"},
    ]


def test_missing_names_of_new_releases_are_ranked_and_no_provider_code_runs(sandbox):
    Index(sandbox)
    first, second = sandbox.provider(), sandbox.provider()
    options = ("--json", "drift.json", "--markdown", "drift.md")
    sandbox.write("drift.md", "last night's")
    sandbox.run("drift", "--check", *options, status=0)
    assert sandbox.read("drift.md") == ""

    shared = f"""\
        open({str(sandbox.root / "ran")!r}, "w")
        from airflow.sdk import BaseHook
        def later():
            from airflow.sdk import _zeta_
        """
    sandbox.release(first, "2.0", shared + "import airflow.alpha.beta\n")
    sandbox.release(second, "2.0", shared + "from airflow.providers.common.compat.sdk import DAG\n")
    sandbox.run("drift", *options, status=0)

    found = json.loads(sandbox.read("drift.json"))
    assert [(each["locked"], each["newest"]) for each in found["providers"]] == [("1.0", "2.0")] * 2
    assert [(each["name"], each["shim_file"], len(each["uses"])) for each in found["missing"]] == [
        ("airflow.sdk._zeta_", "shim/src/airflow/sdk/__init__.py", 2),
        ("airflow.alpha.beta", "shim/src/airflow/alpha/beta.py", 1),
    ]
    file = f"airflow/providers/{first}/hooks/demo.py"
    assert found["missing"][0]["uses"][0] == {
        "distribution": f"{first}-provider",
        "file": file,
        "line": 4,
    }
    assert r"airflow.sdk.\_zeta\_: 2 providers" in sandbox.read("drift.md")
    assert not (sandbox.root / "ran").exists()


def test_all_reads_official_providers_outside_the_matrix(sandbox):
    Index(sandbox)
    sandbox.provider()
    sandbox.write("locks/providers.txt", "ftp\n")
    files = {"airflow/providers/ftp/a.py": GONE, "airflow/providers/ftp/b.py": "def ("}
    sandbox.wheel("apache-airflow-providers-ftp", "99", files)

    assert "No drift" in sandbox.run("drift", status=0)
    output = sandbox.run("drift", "--all", status=0)
    assert "airflow.gone.A: 1 provider (ftp), as at airflow/providers/ftp/a.py:1." in output
    assert "ftp/b.py of apache-airflow-providers-ftp 99 cannot be parsed" in output


def test_an_unreachable_index_is_an_error_and_never_reads_as_no_drift(sandbox):
    sandbox.provider()
    before = contents(sandbox.root)
    cut_off(sandbox)
    assert "Failed to fetch" in sandbox.run("drift", "--markdown", "drift.md", status=1)
    assert contents(sandbox.root) == before


def test_a_release_that_misses_nothing_new_gives_the_tracking_issue_nothing(sandbox):
    index = Index(sandbox)
    name = sandbox.provider(hook=GONE)
    sandbox.release(name, "2.0", GONE)
    output = sandbox.run("drift", "--markdown", "drift.md", status=0)
    assert "2.0 (locked: 1.0)" in output
    assert "airflow.gone.A" in output
    assert sandbox.read("drift.md") == ""

    index.airflow("3.2.3")
    sandbox.run("drift", "--markdown", "drift.md", status=0)
    assert "3.2.3 is a new patch" in sandbox.read("drift.md")
