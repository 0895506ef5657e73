"""The shim's own cell."""

import pytest

SHIM = "shim/src/airflow"
# The file, its text, the faulty text, and how the cell must describe the difference.
FAULTS = [
    (
        "_leoflow/settings.py",
        '"default_task_retries": "0"',
        '"default_task_retries": "3"',
        "conf.get('core', 'default_task_retries') is '3', but '0' on Airflow",
    ),
    (
        "_leoflow/settings.py",
        '"ssl_context": "default"',
        '"ssl_context": "none"',
        "conf.get('email', 'ssl_context') is 'none', but 'default' on Airflow",
    ),
    (
        "sdk/exceptions.py",
        "AirflowNotFoundException(AirflowException)",
        "AirflowNotFoundException(Exception)",
        "AirflowNotFoundException is [Exception], but [AirflowException] on Airflow",
    ),
    (
        "sdk/exceptions.py",
        "AirflowTaskTimeout(BaseException)",
        "AirflowTaskTimeout(AirflowException)",
        "AirflowTaskTimeout is [AirflowException], but [BaseException] on Airflow",
    ),
    (
        "utils/helpers.py",
        'item is not None if mode == "strict"',
        'item not in (None, 0) if mode == "strict"',
        "prune_dict([0, False, '', None, [], {}, [None], 'x']) is ['', [], {}, [], 'x'], but [0,",
    ),
]


@pytest.fixture
def checkout(sandbox):
    sandbox.copy("matrix.toml", "shim", "smoke", "locks")
    return sandbox


def test_the_shim_passes_on_every_minor(checkout):
    assert "Cells: 5 pass." in checkout.run("matrix", "core", status=0)
    assert "| core | shim |" in checkout.read("reports/README.md")


def test_a_difference_from_airflow_is_named_with_its_file(checkout):
    for file, text, faulty, _ in FAULTS:
        checkout.replace(f"{SHIM}/{file}", text, faulty)
    checkout.append(f"{SHIM}/utils/strings.py", "def invented(): ...")
    # These two are departures: one is changed, and the other is mended.
    checkout.replace(
        f"{SHIM}/sdk/definitions/deadline.py", "max_runs: int = 10", "max_runs: int = 9"
    )
    checkout.replace(f"{SHIM}/sdk/io/path.py", " buffering: int | None = None,", "")

    checkout.run("run", "core-3.4", status=1)

    result = checkout.result("core-3.4")
    assert result["cause"]["kind"] == "shim"
    # Real Airflow passes every test, so the record is true.
    assert result["reference"]["tests"]["failed"] == 0
    said = checkout.read(result["log"]).splitlines()
    for file, difference in [
        *((file, difference) for file, *_, difference in FAULTS),
        ("utils/strings.py", "invented is not compared with Airflow"),
        ("sdk/definitions/deadline.py", "but (max_runs=10, min_runs=None) in departures.toml"),
        ("sdk/io/path.py", "is now as on Airflow, so take it out of departures.toml"),
    ]:
        assert any(f"{SHIM}/{file}: " in line and difference in line for line in said), difference
