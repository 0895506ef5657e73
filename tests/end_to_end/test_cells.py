"""Real cells: real provider wheels on real servers, through nox."""

import os
import signal
import sys
from pathlib import Path

import pytest
from sandbox import wait_for

NOX = [sys.executable, "-m", "nox"]
CHECKOUT = ("noxfile.py", "pyproject.toml", "README.md", "LICENSE", "matrix.toml")
CHECKOUT += ("src", "shim", "smoke", "examples", "locks")


@pytest.fixture
def checkout(sandbox):
    sandbox.copy(*CHECKOUT)
    del sandbox.env["LEOFLOW_COMPAT_BACKEND"]
    return sandbox


def test_the_official_tier_passes_on_its_oldest_and_newest_minor(checkout):
    output = checkout.run("-s", "matrix", "--", "official", "3.0", "3.4", command=NOX, status=0)
    assert "Cells: 10 pass." in output
    for name in ("postgres", "mysql", "sqlite", "redis", "http"):
        result = checkout.result(f"{name}-3.4")
        assert result["tests"]["passed"] >= 12
        assert "airflow/_leoflow/google" not in result["reach"]["paths"]
        assert result["packages"]["apache-airflow"].startswith("3.4.")
        assert "+leoflow" in result["packages"]["apache-airflow"]
        assert f"| {name} | locked | {result['version']} | pass |" in checkout.read(
            "reports/airflow-3.4.md"
        )


def test_nox_runs_rows_in_parallel_passes_arguments_on_and_suggests_names(checkout):
    checkout.run("-s", "redis-3.2", "sqlite-3.2", "-j", "2", command=NOX, status=0)
    assert checkout.result("redis-3.2")["status"] == "pass"
    checkout.run("-s", "postgres-3.2", "--", "-n", "2", command=NOX, status=0)
    assert checkout.result("partial/postgres-3.2")["tests"]["passed"] >= 12
    assert "Did you mean postgres-3.2" in checkout.run("-s", "postgress-3.2", command=NOX, status=1)
    checkout.replace("matrix.toml", 'tier = "official"', 'teir = "official"')
    assert "Did you mean tier?" in checkout.run("-s", "postgres-3.2", command=NOX, status=1)


def test_killing_nox_stops_the_run(checkout, tmp_path):
    marker = tmp_path / "folder"
    checkout.write(
        "smoke/redis/test_waits.py",
        f"""
        import os, time

        def test_waits():
            os.symlink(os.path.dirname(os.getcwd()), {str(marker)!r})
            time.sleep(600)
        """,
    )
    nox = checkout.start("-s", "redis-3.1", command=NOX)
    wait_for(marker.is_symlink, 300)
    os.kill(nox.pid, signal.SIGKILL)
    wait_for(lambda: not Path(os.readlink(marker)).exists(), 20)


def test_removing_a_shim_name_turns_red_only_the_cells_that_need_it(checkout):
    name = "AirflowProviderDeprecationWarning"
    checkout.append("shim/src/airflow/exceptions.py", f"del {name}")
    output = checkout.run("run", "sqlite-3.2", "postgres-3.2", "redis-3.2", status=1)
    assert checkout.result("redis-3.2")["status"] == "pass"
    for cell in ("sqlite-3.2", "postgres-3.2"):
        cause = checkout.result(cell)["cause"]
        assert (checkout.result(cell)["status"], cause["kind"]) == ("fail", "shim")
        assert cause["missing"]["name"] == f"airflow.exceptions.{name}"
        assert cause["missing"]["shim_file"] == "shim/src/airflow/exceptions.py"
        assert cause["missing"]["wanted_by"].startswith(
            "airflow/providers/common/sql/hooks/sql.py:"
        )
    assert output.count("Cause: ") == 1


def test_install_only_installs_the_harness_and_runs_nothing(checkout):
    checkout.run("-s", "redis-3.2", "--install-only", command=NOX, status=0)
    assert (checkout.root / ".nox/tools/bin/leoflow-compat").exists()
    assert not (checkout.root / "reports").exists()
