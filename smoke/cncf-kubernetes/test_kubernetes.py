"""KubernetesHook and its operators on a real API server. It has no nodes, so no pod runs."""

import json

import pytest
from airflow.exceptions import AirflowException
from airflow.providers.cncf.kubernetes.hooks.kubernetes import KubernetesHook
from airflow.providers.cncf.kubernetes.operators.job import (
    KubernetesDeleteJobOperator,
    KubernetesPatchJobOperator,
)
from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.providers.cncf.kubernetes.operators.resource import (
    KubernetesCreateResourceOperator,
    KubernetesDeleteResourceOperator,
)
from airflow.sdk import Connection
from kubernetes.client import ApiException
from kubernetes.utils import FailToCreateError
from leoflow_runner import run_operator

CONFIG_MAP = """
apiVersion: v1
kind: ConfigMap
metadata:
  name: run-{{ ds }}
data:
  day: "{{ ds }}"
"""
JOB = {
    "metadata": {"name": "load"},
    "spec": {
        "template": {
            "spec": {"restartPolicy": "Never", "containers": [{"name": "load", "image": "loader"}]}
        }
    },
}


@pytest.fixture(scope="module")
def hook():
    return KubernetesHook()


@pytest.fixture
def space(hook, unique_name):
    """A Kubernetes namespace of this test's own."""
    hook.core_v1_client.create_namespace({"metadata": {"name": unique_name}})
    return unique_name


@pytest.fixture
def kubeconfig():
    with open(Connection.get("kubernetes_default").extra_dejson["kube_config_path"]) as file:
        return json.load(file)


def hook_with(kubeconfig, derive_connection):
    extra = {"kube_config_path": None, "kube_config": json.dumps(kubeconfig)}
    return Connection.get(derive_connection("kubernetes_default", extra=extra)).get_hook()


def config_maps(hook, space):
    found = hook.core_v1_client.list_namespaced_config_map(space).items
    return {each.metadata.name: each.data for each in found}


def test_a_kubeconfig_in_the_connection_logs_in(kubeconfig, derive_connection, space):
    hook = hook_with(kubeconfig, derive_connection)
    assert hook.core_v1_client.read_namespace(space).status.phase == "Active"


def test_a_wrong_token_is_refused(kubeconfig, derive_connection):
    kubeconfig["users"][0]["user"]["token"] = "wrong"
    with pytest.raises(ApiException, match="Unauthorized"):
        hook_with(kubeconfig, derive_connection).core_v1_client.list_namespace()


def test_a_templated_manifest_is_created_and_deleted(hook, space):
    run_operator(KubernetesCreateResourceOperator, yaml_conf=CONFIG_MAP, namespace=space)
    assert config_maps(hook, space) == {"run-2024-02-29": {"day": "2024-02-29"}}
    run_operator(KubernetesDeleteResourceOperator, yaml_conf=CONFIG_MAP, namespace=space)
    assert config_maps(hook, space) == {}


def test_a_manifest_that_the_server_refuses_fails_the_task(space):
    manifest = CONFIG_MAP.replace("run-", "Run_")
    with pytest.raises(FailToCreateError, match="RFC 1123"):
        run_operator(KubernetesCreateResourceOperator, yaml_conf=manifest, namespace=space)


def test_a_job_is_suspended(hook, space):
    hook.batch_v1_client.create_namespaced_job(space, JOB)
    body = {"spec": {"suspend": True}}
    run_operator(KubernetesPatchJobOperator, name="load", namespace=space, body=body)
    assert hook.get_job("load", space).spec.suspend is True
    assert not hook.is_job_complete(hook.get_job("load", space))


def test_a_job_is_marked_for_deletion(hook, space):
    hook.batch_v1_client.create_namespaced_job(space, JOB)
    run_operator(KubernetesDeleteJobOperator, name="load", namespace=space)
    # No controller runs to finish the deletion.
    assert hook.get_job("load", space).metadata.deletion_timestamp


def test_the_pod_operator_submits_a_templated_pod_and_fails_if_it_never_starts(hook, space):
    with pytest.raises(AirflowException, match=r"Pod load-\w+ returned a failure") as caught:
        run_operator(
            KubernetesPodOperator,
            "load",
            namespace=space,
            image="loader:{{ ds_nodash }}",
            env_vars={"DAY": "{{ ds }}"},
            startup_timeout_seconds=1,
            startup_check_interval_seconds=1,
            on_finish_action="keep_pod",
        )
    assert "Pod took too long" in str(caught.value.__context__)
    [pod] = hook.core_v1_client.list_namespaced_pod(space, label_selector="task_id=load").items
    [container] = pod.spec.containers
    assert container.image == "loader:20240229"
    assert {each.name: each.value for each in container.env} == {"DAY": "2024-02-29"}
