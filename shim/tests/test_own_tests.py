"""What people's own unit tests do with Airflow's names, as the providers' tests show."""

import dataclasses
import fcntl
from unittest import mock

import pytest
from airflow._leoflow.refusal import NotSupportedError
from airflow.configuration import conf, initialize_secrets_backends
from airflow.dag_processing.bundles.base import BaseDagBundle
from airflow.executors.base_executor import BaseExecutor
from airflow.models import DagRun, TaskInstance
from airflow.providers_manager import ProvidersManager
from airflow.sdk import lineage
from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance
from airflow.triggers.base import StartTriggerArgs
from airflow.utils.log.logging_mixin import remove_escape_codes
from airflow.utils.operator_helpers import make_kwargs_callable


def test_a_mock_of_a_task_instance_has_its_xcom_methods():
    instance = mock.create_autospec(TaskInstance, instance=True)
    instance.xcom_push(key="a", value=1)
    instance.xcom_push.assert_called_once_with(key="a", value=1)


def test_a_question_about_other_tasks_can_be_patched_and_is_refused_otherwise():
    with mock.patch.object(RuntimeTaskInstance, "get_ti_count", return_value=2):
        assert RuntimeTaskInstance.get_ti_count() == 2
    with pytest.raises(NotSupportedError, match="metadata database"):
        RuntimeTaskInstance.get_ti_count()


def test_a_refused_class_can_be_asked_what_it_has():
    assert not hasattr(BaseExecutor, "get_task_key")
    with pytest.raises(NotSupportedError, match=r"DagRun\.find .* metadata database"):
        DagRun.find()


def test_a_secret_is_masked_while_json_is_mocked(script):
    done = script(
        """
        from unittest import mock
        from airflow.sdk import BaseHook
        BaseHook.get_connection("first")
        with mock.patch("json.dumps"):
            print(BaseHook.get_connection("second").password)
        """,
        AIRFLOW_CONN_FIRST="x://a:first-secret@h",
        AIRFLOW_CONN_SECOND="x://a:second-secret@h",
    )
    assert (done.stdout, done.stderr) == ("***\n", "")


def test_the_test_configuration_forgets_what_was_set(monkeypatch):
    monkeypatch.setattr(conf, "_set", {})
    conf.set("core", "default_task_retries", "3")
    conf.load_test_config()
    assert conf.getint("core", "default_task_retries") == 0
    assert conf.getboolean("core", "unit_test_mode")


def test_the_configured_backend_comes_before_the_environment(monkeypatch):
    def names():
        return [type(backend).__name__ for backend in initialize_secrets_backends()]

    assert names() == ["EnvironmentVariablesBackend"]
    backend = "airflow.secrets.local_filesystem.LocalFilesystemBackend"
    monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND", backend)
    assert names() == ["LocalFilesystemBackend", "EnvironmentVariablesBackend"]


def test_a_sensor_can_copy_its_trigger_arguments():
    copy = dataclasses.replace(StartTriggerArgs("a.B", "go"), trigger_kwargs={"x": 1})
    assert copy == StartTriggerArgs("a.B", "go", {"x": 1}, None, None)


def test_a_function_is_given_only_the_keywords_that_it_takes():
    assert make_kwargs_callable(lambda a, b: (a, b))(1, b=2, c=3) == (1, 2)


def test_colours_are_dropped_from_a_line():
    assert remove_escape_codes("\x1b[1;31mred\x1b[0m [0m") == "red [0m"


def test_providers_declare_their_queues():
    ProvidersManager().initialize_providers_queues()
    queue = "airflow.providers.redis.queues.redis.RedisPubSubMessageQueueProvider"
    assert queue in ProvidersManager().queue_class_names


def test_a_collector_counts_each_asset_for_each_hook():
    collector, one, other = lineage.HookLineageCollector(), object(), object()
    assert not collector.has_collected
    for hook in (one, one, other):
        collector.add_input_asset(hook, uri="s3://bucket/a")
    collector.add_input_asset(one, uri="s3://bucket/a", asset_extra={"rows": 1})
    collector.add_output_asset(one, None, "s3://bucket/b", "b", "tables")
    found = collector.collected_assets
    assert [(each.count, each.context) for each in found.inputs] == [(2, one), (1, other), (1, one)]
    [output] = found.outputs
    assert (output.asset.name, output.asset.group, collector.has_collected) == ("b", "tables", True)


def test_a_collector_makes_an_asset_with_its_providers_factory():
    collector = lineage.HookLineageCollector()
    table = {"host": "h", "database": "d", "schema": "s", "table": "t"}
    asset = collector.create_asset(scheme="postgres", asset_kwargs=table, asset_extra={"a": 1})
    assert (asset.uri, asset.extra) == ("postgres://h:5432/d/s/t", {"a": 1})
    assert collector.create_asset(scheme="postgres") is collector.create_asset(scheme="x") is None


def test_a_collector_keeps_a_bounded_number_of_entries_and_no_empty_one():
    collector = lineage.HookLineageCollector()
    collector.add_extra(None, "", 1)
    collector.add_extra(None, "sql", None)
    for number in (1, *range(1, 300)):
        collector.add_extra(None, "sql", number)
        collector.add_output_asset(None, name=str(number))
    found = collector.collected_assets
    assert (len(found.outputs), len(found.extra)) == (100, 200)
    assert found.extra[0] == lineage.ExtraLineageInfo("sql", 1, 2, None)


def test_a_tasks_collector_keeps_nothing():
    collector = lineage.get_hook_lineage_collector()
    collector.add_input_asset(None, uri="s3://bucket/a")
    collector.add_output_asset(None, uri="s3://bucket/a")
    collector.add_extra(None, "sql", "SELECT 1")
    assert lineage.HookLineageReader().retrieve_hook_lineage() == lineage.HookLineage()


class Bundle(BaseDagBundle):
    path = get_current_version = refresh = None


def test_a_bundle_has_a_folder_and_a_lock_that_it_can_take_twice(monkeypatch, tmp_path):
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH", str(tmp_path))
    bundle = Bundle(name="b", view_url_template="u")
    assert (bundle.versions_dir, bundle.view_url_template()) == (tmp_path / "b/versions", "u")
    assert not bundle.is_initialized
    bundle.initialize()
    assert bundle.is_initialized

    def is_free():
        with (tmp_path / "_locks/b.lock").open() as file:
            try:
                return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB) is None
            except BlockingIOError:
                return False

    for _ in range(2):
        with bundle.lock(), bundle.lock():
            assert not is_free()
        assert is_free()
