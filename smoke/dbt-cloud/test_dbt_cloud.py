"""DbtCloudHook against _servers/dbt_cloud.py, an emulator of version 2 of dbt Cloud's API."""

import asyncio
import os
from importlib.metadata import version

import pytest
from airflow.exceptions import AirflowException
from airflow.providers.dbt.cloud.hooks.dbt import (
    DbtCloudHook,
    DbtCloudJobRunException,
    DbtCloudJobRunStatus,
)
from airflow.providers.dbt.cloud.operators.dbt import DbtCloudRunJobOperator
from airflow.providers.dbt.cloud.sensors.dbt import DbtCloudJobRunSensor
from airflow.sdk import Connection
from leoflow_runner import run_operator

PASSING_JOB, FAILING_JOB = 1, 2


@pytest.fixture
def conn_id(derive_connection):
    """The hook ignores a connection's port, so the emulator's has to be part of the host."""
    connection = Connection.get("dbt_cloud_emulator")
    host = f"{connection.host}:{connection.port}"
    return derive_connection("dbt_cloud_emulator", host=host, port=None)


@pytest.fixture
def dbt(conn_id):
    return DbtCloudHook(conn_id)


def trigger(dbt, job_id):
    return dbt.trigger_job_run(job_id, cause="smoke test").json()["data"]["id"]


def test_a_run_is_triggered_with_its_overrides(dbt):
    steps = ["dbt run --select 'tag:diário'"]
    response = dbt.trigger_job_run(PASSING_JOB, cause="backfill", steps_override=steps)
    run = dbt.get_job_run(response.json()["data"]["id"], include_related=["trigger"]).json()["data"]
    assert run["job_definition_id"] == PASSING_JOB
    assert (run["trigger"]["cause"], run["trigger"]["steps_override"]) == ("backfill", steps)


def test_a_run_is_awaited_and_leaves_artifacts(dbt):
    run_id = trigger(dbt, PASSING_JOB)
    assert dbt.wait_for_job_run_status(run_id, check_interval=0) is True
    assert dbt.list_job_run_artifacts(run_id).json()["data"] == ["run_results.json"]
    results = dbt.get_job_run_artifact(run_id, "run_results.json").json()["results"]
    assert [result["status"] for result in results] == ["success"]


def test_awaiting_a_failing_run_raises(dbt):
    with pytest.raises(DbtCloudJobRunException, match="ERROR"):
        dbt.wait_for_job_run_status(trigger(dbt, FAILING_JOB), check_interval=0)


def test_a_run_is_cancelled(dbt):
    run_id = trigger(dbt, PASSING_JOB)
    dbt.cancel_job_run(run_id)
    assert dbt.get_job_run_status(run_id) == DbtCloudJobRunStatus.CANCELLED.value


def test_a_status_is_read_asynchronously(dbt, conn_id):
    run_id = trigger(dbt, PASSING_JOB)
    status = asyncio.run(DbtCloudHook(conn_id).get_job_status(run_id))
    assert status == DbtCloudJobRunStatus.STARTING.value


def test_listing_jobs_follows_every_page(dbt):
    pages = [page.json()["data"] for page in dbt.list_jobs()]
    assert len(pages) == 2
    assert [job["id"] for page in pages for job in page] == list(range(1, 121))


def test_a_missing_job_is_reported(dbt):
    with pytest.raises(AirflowException, match="404"):
        trigger(dbt, 999)


def test_the_user_agent_names_the_installed_provider(dbt):
    package = "apache-airflow-providers-dbt-cloud"
    assert dbt.get_account().request.headers["User-Agent"] == f"{package}-v{version(package)}"


def test_the_connection_type_resolves_to_a_hook_that_logs_in(conn_id):
    hook = Connection.get(conn_id).get_hook()
    assert hook.get_account().json()["data"]["id"] == 42


@pytest.mark.departure("Airflow finds no type in a URI whose scheme has underscores")
def test_the_type_may_be_spelt_with_an_underscore_as_leoflow_sends_it(monkeypatch):
    uri = os.environ["AIRFLOW_CONN_DBT_CLOUD_EMULATOR"]
    monkeypatch.setenv("AIRFLOW_CONN_TYPED", uri.replace("dbt-cloud:", "dbt_cloud:", 1))
    connection = Connection.get("typed")
    assert (type(connection.get_hook()), connection.login) == (DbtCloudHook, "42")


def test_a_wrong_token_is_refused(conn_id, derive_connection):
    with pytest.raises(AirflowException, match="401"):
        DbtCloudHook(derive_connection(conn_id, password="wrong")).get_account()


def test_the_operator_awaits_its_run_and_links_to_it(conn_id):
    # The default reason names the operator's DAG, and under Leoflow it has none.
    job = {"job_id": PASSING_JOB, "trigger_reason": "smoke test", "check_interval": 0}
    outcome = run_operator(DbtCloudRunJobOperator, dbt_cloud_conn_id=conn_id, **job)
    assert outcome.links["Monitor Job Run"].endswith(f"/runs/{outcome.result}/")


def test_the_sensor_is_rescheduled_until_the_run_ends(dbt, conn_id):
    arguments = {"dbt_cloud_conn_id": conn_id, "run_id": trigger(dbt, PASSING_JOB)}
    waiting = {"mode": "reschedule", "poke_interval": 0.01, "timeout": 30}
    assert run_operator(DbtCloudJobRunSensor, **arguments, **waiting).reschedules == 2
