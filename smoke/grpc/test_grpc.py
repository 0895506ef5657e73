"""GrpcHook and its operator on gRPC's own health service."""

import grpc
import pytest
from airflow.exceptions import AirflowConfigException
from airflow.providers.grpc.hooks.grpc import GrpcHook
from airflow.providers.grpc.operators.grpc import GrpcOperator
from airflow.sdk import Connection
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from leoflow_runner import run_operator

SERVING, NOT_SERVING = HealthCheckResponse.SERVING, HealthCheckResponse.NOT_SERVING


def about(service):
    return {"request": HealthCheckRequest(service=service), "timeout": 30}


def stub_class(**_):
    """Airflow calls a template field that is callable, so it would call the class itself."""
    return HealthStub


def check(hook, service):
    [response] = hook.run(HealthStub, "Check", data=about(service))
    return response.status


def test_a_call_gives_the_servers_answer():
    assert (check(GrpcHook(), "orders"), check(GrpcHook(), "billing")) == (SERVING, NOT_SERVING)


def test_the_connection_type_resolves_to_a_hook_that_calls_over_tls():
    assert check(Connection.get("grpc_tls").get_hook(), "orders") == SERVING


def test_a_stream_gives_a_message_before_it_ends():
    stream = GrpcHook().run(HealthStub, "Watch", streaming=True, data=about("billing"))
    assert next(stream).status == NOT_SERVING
    stream.close()


def test_an_interceptor_can_change_the_request():
    class Redirect(grpc.UnaryUnaryClientInterceptor):
        def intercept_unary_unary(self, proceed, details, request):
            return proceed(details, HealthCheckRequest(service="billing"))

    assert check(GrpcHook(interceptors=[Redirect()]), "orders") == NOT_SERVING


def test_a_custom_channel_is_made_from_the_connection(derive_connection):
    def channel(connection):
        return grpc.insecure_channel(f"{connection.host}:{connection.port}")

    conn_id = derive_connection("grpc_default", extra={"auth_type": "CUSTOM"})
    assert check(GrpcHook(conn_id, custom_connection_func=channel), "orders") == SERVING
    with pytest.raises(AirflowConfigException, match="function not set"):
        check(GrpcHook(conn_id), "orders")


def test_the_operator_hands_the_answer_and_the_context_to_its_callback():
    seen = []
    run_operator(
        GrpcOperator,
        stub_class=stub_class,
        call_func="{{ params.method }}",
        params={"method": "Check"},
        data=about("orders"),
        response_callback=lambda response, context: seen.append((response.status, context["ds"])),
    )
    assert seen == [(SERVING, "2024-02-29")]


def test_an_error_status_fails_the_task():
    with pytest.raises(grpc.RpcError) as caught:
        run_operator(GrpcOperator, stub_class=stub_class, call_func="Check", data=about("unknown"))
    assert caught.value.code() is grpc.StatusCode.NOT_FOUND
