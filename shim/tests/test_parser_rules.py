"""Parser mode on DAG files that use one thing each."""

import json
from pathlib import Path

import pytest

HEADER = "from airflow.sdk import DAG, BaseSensorOperator, TaskGroup, task, task_group\n"


@pytest.fixture
def parse(python):
    def parse(*lines):
        Path("dag.py").write_text(HEADER + "\n".join(lines))
        return json.loads(python("-m", "airflow._leoflow.parser", "dag.py").stdout)

    return parse


def messages(report):
    return " ".join(problem["message"] for problem in report["problems"])


def test_mistakes_in_whole_dags_are_found(parse):
    said = messages(parse("DAG('d')", "DAG('d')", "DAG('e', schedule='61 * * * *')"))
    assert "Two DAGs have the id 'd'" in said
    assert "'61 * * * *' is no cron expression" in said


def test_groups_are_refused_whoever_makes_them(parse):
    report = parse(
        "from cosmos import DbtTaskGroup",
        "with DAG('d'):",
        "    with DbtTaskGroup(group_id='dbt'): task(lambda: 0, task_id='t')()",
        "    with DbtTaskGroup(): task(lambda: 0, task_id='t')()",
    )
    assert [each["task_id"] for each in report["dags"][0]["tasks"]] == ["dbt.t", "group.t"]
    assert messages(report).count("A TaskGroup is not supported") == 2


def test_a_providers_sensor_is_a_sensor(parse):
    report = parse(
        "from airflow.providers.redis.sensors.redis_key import RedisKeySensor",
        "with DAG('d'): assert isinstance(RedisKeySensor(task_id='s'), BaseSensorOperator)",
    )
    assert report["problems"] == []


@pytest.mark.parametrize(
    ("name", "refused"),
    [
        ("branch_external_python", "Branching with"),
        ("branch_virtualenv", "Branching with"),
        ("docker", "The operator"),
        ("kubernetes", "The operator"),
        ("kubernetes_cmd", "The operator"),
    ],
)
def test_a_providers_decorator_is_judged_as_its_operator(parse, name, refused):
    report = parse(f"with DAG('d'): task.{name}(lambda: 0, task_id='t')()")
    assert f"{refused} @task.{name} is not supported" in messages(report)


def test_a_provider_is_listed_once_and_a_family_of_providers_never(parse):
    report = parse(
        "import airflow.providers.apache",
        "from airflow.operators.email import EmailOperator",
        "with DAG('d'):",
        "    EmailOperator(task_id='a'); EmailOperator(task_id='b')",
        "    task(lambda: 0, task_id='t')()",
    )
    found = [each["distribution"] for each in report["providers"]]
    assert found == ["apache-airflow-providers-smtp"]
