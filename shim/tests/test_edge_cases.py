"""Behaviour that real Airflow cannot be asked for: the shim's own, or that which needs a runner."""

from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from airflow._leoflow import requirements
from airflow._leoflow.parser.source import imports_of
from airflow._leoflow.refusal import NotSupportedError
from airflow._leoflow.stand_ins.http.operators.http import HttpOperator as StandIn
from airflow._leoflow.stand_ins.standard.hooks.subprocess import SubprocessHook
from airflow.exceptions import TaskDeferralError
from airflow.models import DagBag
from airflow.providers.http.operators.http import HttpOperator
from airflow.sdk import DAG, BaseNotifier, BaseOperator, Connection, task, teardown
from airflow.sdk.module_loading import import_string
from airflow.utils.helpers import chunks
from runner import Echo, TaskInstance


@pytest.mark.parametrize(
    "path",
    [
        "airflow.api.common.trigger_dag.trigger_dag",
        "airflow.models.asset.expand_alias_to_assets",
        "airflow.models.taskinstance.clear_task_instances",
        *(
            f"airflow.sdk.BaseXCom.{n}"
            for n in ("get_value", "get_one", "get_all", "set", "delete")
        ),
    ],
)
def test_a_refusal_names_what_was_called(path):
    owner, _, name = path.rpartition(".")
    function = getattr(import_string(owner), name) if "XCom" in path else import_string(path)
    with pytest.raises(NotSupportedError, match=rf"\b{name} is not supported"):
        function()


def test_the_http_stand_in_has_the_providers_options_and_defaults():
    options = [
        "endpoint",
        "method",
        "data",
        "headers",
        "http_conn_id",
        "auth_type",
        "deferrable",
        "extra_options",
        "log_response",
        "pagination_function",
        "request_kwargs",
        "response_check",
        "response_filter",
        "retry_args",
        "tcp_keep_alive",
        "tcp_keep_alive_count",
        "tcp_keep_alive_idle",
        "tcp_keep_alive_interval",
    ]
    ours, theirs = StandIn(task_id="t"), HttpOperator(task_id="t")
    assert [getattr(ours, name) for name in options] == [getattr(theirs, name) for name in options]
    assert set(theirs.template_fields) <= set(ours.template_fields)


def test_an_interrupted_command_is_ended():
    hook = SubprocessHook()
    hook._log = mock.Mock(**{"info.side_effect": [None, KeyboardInterrupt]})
    with pytest.raises(KeyboardInterrupt):
        hook.run_command(["sh", "-c", "echo started; exec sleep 20"])
    assert hook.sub_process.wait() < 0


def test_a_connection_test_that_raises_has_failed():
    assert Connection(conn_id="c", conn_type="x").test_connection() == (
        False,
        'Unknown hook type "x"',
    )


def test_repr_puts_stars_for_the_password():
    assert "password='***'," in repr(Connection(conn_id="c", password="pw"))


@pytest.mark.parametrize("protocol", ["http", "https"])
def test_an_https_connection_that_names_its_protocol_is_left_alone(deliver, protocol):
    connection = deliver(f"https://api.test/{protocol}")
    assert (connection.host, connection.schema) == ("api.test", protocol)


@pytest.mark.parametrize("address", ["a:x,b:y:1", "a:x,b:y"])
def test_a_list_of_hosts_with_a_word_for_a_port_is_refused(address):
    with pytest.raises(ValueError, match="more colons"):
        Connection(conn_id="c", uri=f"x://{address}")


def test_older_providers_pass_xcoms_through_the_operator():
    context = {"ti": TaskInstance(results={"a": 1})}
    BaseOperator.xcom_push(context, "k", 2)
    assert (context["ti"].pushed, BaseOperator.xcom_pull(context, "a")) == ({"k": 2}, 1)


def test_a_trigger_that_fails_without_a_reason_is_an_unknown_error():
    with pytest.raises(TaskDeferralError, match=r"^Unknown$"):
        Echo(task_id="t").resume_execution("__fail__", None, {})


def test_a_teardown_cannot_become_a_setup():
    with pytest.raises(ValueError, match="a setup and a teardown"):
        Echo(task_id="t").as_teardown().as_setup()


def test_a_teardown_function_can_be_told_later_to_fail_its_run():
    made = teardown(task(lambda: 0, task_id="t")).override(on_failure_fail_dagrun=True)()
    assert made.operator.on_failure_fail_dagrun is True


def test_a_task_outside_any_group_has_its_id_for_a_label():
    assert Echo(task_id="X.t").label == "X.t"


def test_a_private_name_is_never_looked_for_among_providers_decorators():
    with pytest.raises(AttributeError, match=r"^_own$"):
        _ = task._own


def test_a_notifier_takes_the_arguments_of_an_sla_callback():
    class Note(BaseNotifier):
        def notify(self, context):
            self.context = context

    note = Note()
    note(None, 2, 3, 4)
    assert note.context == {"dag": None, "task_list": 2, "blocking_task_list": 3, "blocking_tis": 4}


def test_params_that_the_runner_gives_are_not_worked_out_again():
    operator = Echo(task_id="t", value="{{ params.n }}", dag=DAG("d", params={"n": 1}))
    operator.render_template_fields(
        {"params": {"n": 2}, "dag_run": SimpleNamespace(conf={"n": {3}})}
    )
    assert operator.value == "2"


def test_safe_mode_runs_a_file_that_speaks_only_of_assets():
    Path("a.py").write_text("from airflow.sdk import asset\n@asset(schedule=None)\ndef a(): ...")
    assert DagBag(".").dag_ids == ["a"]


def test_providers_in_another_folder_of_the_path_are_found(script):
    Path("site/airflow/providers/own").mkdir(parents=True)
    Path("site/airflow/providers/own/__init__.py").write_text("print('found')")
    done = script("import sys; sys.path.append('site'); import airflow.providers.own")
    assert done.stdout == "found\n"


@pytest.mark.parametrize(
    ("module", "is_one"), [("redis", True), ("apache.kafka", True), ("apache", False), ("*", False)]
)
def test_a_family_of_providers_is_no_provider(module, is_one):
    assert requirements.names_provider(f"airflow.providers.{module}") is is_one


def test_a_file_that_cannot_be_read_has_no_imports(tmp_path):
    (tmp_path / "bad.py").write_text("import (")
    assert [imports_of(str(tmp_path / name)) for name in ("bad.py", "none.py")] == [[], []]


def test_one_method_of_two_objects_has_two_meanings(python):
    Path("own.py").write_text(
        "from airflow.sdk import DAG, task\n"
        "class Job:\n    def work(self): ...\n"
        "with DAG('d'): task(Job().work)(), task(Job().work)()"
    )
    assert "has two meanings" in python("-c", "import own; getattr(own, 'wo' + 'rk'[:])").stderr


def test_a_task_that_has_run_can_be_killed_without_harm():
    hook = SubprocessHook()
    with mock.patch("os.killpg") as kill:
        hook.send_sigterm(), hook.run_command(["true"]), hook.send_sigterm()
    kill.assert_not_called()


@pytest.mark.parametrize("size", [0, -1])
def test_chunks_need_a_size(size):
    with pytest.raises(ValueError, match="positive integer"):
        next(chunks([1], size))


def test_a_macro_loads_no_other_macros_package(python):
    source = "from airflow.sdk import macros; print(macros.uuid.UUID(int=0).int)"
    assert python("-c", source).stdout == "0\n"
