"""The standard provider's operators, sensors and hooks, on a real shell and real files."""

import os
from datetime import timedelta
from pathlib import Path

import pytest
from airflow.exceptions import AirflowException, AirflowSensorTimeout, AirflowSkipException
from airflow.providers.standard.hooks.filesystem import FSHook
from airflow.providers.standard.hooks.subprocess import SubprocessHook
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.sensors.bash import BashSensor
from airflow.providers.standard.sensors.date_time import DateTimeSensor
from airflow.providers.standard.sensors.filesystem import FileSensor
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.providers.standard.sensors.time_delta import TimeDeltaSensor
from airflow.sdk import PokeReturnValue
from leoflow_runner import run_operator


def test_bash_returns_the_last_line_of_a_templated_command():
    command = "echo first; echo {{ macros.ds_add(ds, 1) }}"
    assert run_operator(BashOperator, bash_command=command).result == "2024-03-01"


def test_bash_runs_in_the_given_folder_with_the_given_variables(tmp_path):
    env = {"DAY": "{{ ds }}; $(false)"}
    run_operator(BashOperator, bash_command='echo "$DAY" > day', env=env, cwd=str(tmp_path))
    assert (tmp_path / "day").read_text() == "2024-02-29; $(false)\n"


def test_bash_output_can_be_parsed():
    assert (
        run_operator(BashOperator, bash_command="expr 6 '*' 7", output_processor=int).result == 42
    )


@pytest.mark.parametrize(("status", "error"), [(3, AirflowException), (99, AirflowSkipException)])
def test_an_exit_status_fails_or_skips_the_task(status, error):
    with pytest.raises(error, match=f"exit code {status}") as caught:
        run_operator(BashOperator, bash_command=f"exit {status}")
    assert caught.type is error


def test_python_gets_rendered_arguments_and_the_context_that_it_names():
    def label(table, ds_nodash):
        return f"{table}_{ds_nodash}"

    arguments = {"op_args": ["{{ params.table }}"], "params": {"table": "orders"}}
    outcome = run_operator(PythonOperator, python_callable=label, **arguments)
    assert outcome.result == "orders_20240229"


def test_python_reads_an_upstream_result():
    def total(ti):
        return sum(ti.xcom_pull(task_ids="extract"))

    assert (
        run_operator(PythonOperator, "sum", {"extract": [1, 2]}, python_callable=total).result == 3
    )


def test_python_sensor_pokes_until_done_and_returns_its_value():
    answers = iter([False, PokeReturnValue(is_done=True, xcom_value="ready")])
    outcome = run_operator(PythonSensor, python_callable=lambda: next(answers), poke_interval=0)
    assert outcome.result == "ready"


def test_bash_sensor_pokes_until_the_command_succeeds(tmp_path):
    command = 'echo poke >> "$LOG"; test "$(wc -l < "$LOG")" = 2'
    env = {"LOG": str(tmp_path / "log"), "PATH": os.defpath}
    run_operator(BashSensor, bash_command=command, env=env, poke_interval=0, timeout=30)
    assert (tmp_path / "log").read_text() == "poke\npoke\n"


def test_file_sensor_finds_a_pattern_under_the_connections_path(unique_name):
    arguments = {"filepath": unique_name + "-{{ ds }}-*.csv", "timeout": 0}
    with pytest.raises(AirflowSensorTimeout):
        run_operator(FileSensor, **arguments)
    Path(FSHook().get_path(), f"{unique_name}-2024-02-29-eu.csv").touch()
    run_operator(FileSensor, **arguments)


def test_file_system_hook_tests_its_path(derive_connection, tmp_path):
    assert FSHook().test_connection()[0] is True
    missing = derive_connection("fs_default", extra={"path": str(tmp_path / "missing")})
    assert FSHook(missing).test_connection()[0] is False


def test_date_time_sensor_waits_only_for_the_future():
    run_operator(DateTimeSensor, target_time="{{ ts }}", timeout=0)
    with pytest.raises(AirflowSensorTimeout):
        run_operator(DateTimeSensor, target_time="2999-01-01T00:00:00+00:00", timeout=0)


def test_time_delta_sensor_counts_from_the_end_of_the_interval():
    run_operator(TimeDeltaSensor, delta=timedelta(hours=1), timeout=0)
    with pytest.raises(AirflowSensorTimeout):
        run_operator(TimeDeltaSensor, delta=timedelta(days=99_999), timeout=0)


def test_subprocess_hook_gives_the_status_and_the_last_line():
    result = SubprocessHook().run_command(["sh", "-c", "echo one; echo two >&2; exit 4"])
    assert (result.exit_code, result.output) == (4, "two")
