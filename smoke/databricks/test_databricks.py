"""DatabricksHook against _servers/databricks.py, an emulator of the Jobs API."""

import asyncio
from importlib.metadata import version

import airflow
import pytest
from airflow.exceptions import AirflowException
from airflow.providers.databricks.hooks.databricks import DatabricksHook
from airflow.providers.databricks.operators.databricks import DatabricksSubmitRunOperator
from airflow.sdk import Connection
from leoflow_runner import run_operator

TASKS = [{"task_key": "load", "notebook_task": {"notebook_path": "/Shared/load"}}]


@pytest.fixture
def databricks():
    return DatabricksHook()


@pytest.fixture
def run_id(databricks, unique_name):
    return databricks.submit_run({"run_name": unique_name, "tasks": TASKS})


def test_a_submitted_run_is_followed_to_its_end(databricks, run_id):
    states = [databricks.get_run_state(run_id) for _ in range(3)]
    assert [state.life_cycle_state for state in states] == ["PENDING", "RUNNING", "TERMINATED"]
    assert [state.is_successful for state in states] == [False, False, True]


def test_a_cancelled_run_ends_without_success(databricks, run_id):
    databricks.cancel_run(run_id)
    state = databricks.get_run_state(run_id)
    assert (state.is_terminal, state.result_state) == (True, "CANCELED")


def test_a_job_is_created_found_by_name_and_run(databricks, unique_name):
    job_id = databricks.create_job({"name": f"diário {unique_name}", "tasks": TASKS})
    assert databricks.find_job_id_by_name(f"diário {unique_name}") == job_id
    run_id = databricks.run_now({"job_id": job_id, "job_parameters": {"day": "2024-03-01"}})
    run = databricks.get_run(run_id)
    assert run["job_id"] == job_id
    assert run["job_parameters"] == [{"name": "day", "value": "2024-03-01"}]


def test_listing_jobs_follows_every_page(databricks, unique_name):
    created = [databricks.create_job({"name": unique_name, "tasks": TASKS}) for _ in range(3)]
    listed = databricks.list_jobs(limit=2, job_name=unique_name)
    assert sorted(job["job_id"] for job in listed) == created


def test_a_missing_run_is_reported(databricks):
    with pytest.raises(AirflowException, match="Run 0 does not exist"):
        databricks.get_run_state(0)


def test_a_run_is_read_asynchronously(run_id, unique_name):
    async def read():
        hook = DatabricksHook()
        async with hook:
            return await hook.a_get_run(run_id)

    assert asyncio.run(read())["run_name"] == unique_name


def test_the_user_agent_names_the_installed_versions(databricks):
    products = databricks.user_agent_header["user-agent"].split()
    assert f"databricks-airflow/{version('apache-airflow-providers-databricks')}" in products
    assert f"airflow/{airflow.__version__}" in products


def test_the_connection_type_resolves_to_a_hook_that_logs_in():
    hook = Connection.get("databricks_default").get_hook()
    assert hook.test_connection() == (True, "Connection successfully tested")


def test_a_wrong_token_is_refused(derive_connection):
    with pytest.raises(AirflowException, match="Status Code: 401"):
        DatabricksHook(derive_connection("databricks_default", password="wrong")).list_jobs()


def test_the_operator_awaits_its_run_and_links_to_it(databricks):
    outcome = run_operator(DatabricksSubmitRunOperator, tasks=TASKS, polling_period_seconds=0)
    run_id = int(outcome.links["See Databricks Job Run"].rpartition("/run/")[2])
    assert databricks.get_run_state(run_id).is_successful
