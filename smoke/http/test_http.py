"""HttpHook and HttpOperator against a real server, smoke/_servers/web.py."""

import json
import os
import socket

import pytest
import requests
import tenacity
from airflow.exceptions import AirflowException, AirflowNotFoundException
from airflow.providers.http.hooks.http import HttpHook
from airflow.providers.http.operators.http import HttpOperator
from example_dag import run_example
from leoflow_runner import run_operator


def get(endpoint, conn_id="http_default", **arguments):
    return HttpHook("GET", conn_id).run(endpoint, **arguments)


def get_with_retries(endpoint, attempts):
    policy = {"stop": tenacity.stop_after_attempt(attempts), "reraise": True}
    return HttpHook("GET").run_with_advanced_retry(policy, endpoint)


def test_password_full_of_punctuation_logs_in(delivered_password):
    assert HttpHook.get_connection("http_default").password == delivered_password("http_default")
    assert HttpHook().test_connection() == (True, "Connection successfully tested")


def test_wrong_password_is_refused(derive_connection):
    with pytest.raises(AirflowException, match="401:Unauthorized"):
        get("echo", derive_connection("http_default", password="not-the-password"))


def test_unknown_connection_is_named_in_the_error():
    with pytest.raises(AirflowNotFoundException, match="no_such_connection"):
        get("echo", "no_such_connection")


def test_get_sends_data_as_the_query():
    seen = get("items/7", data={"q": "a&b=Zoë"}).json()
    assert (seen["method"], seen["path"], seen["query"]) == ("GET", "/items/7", {"q": "a&b=Zoë"})


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_method_sends_a_json_body(method):
    seen = HttpHook(method).run("echo", json={"name": "Zoë"}).json()
    assert (seen["method"], json.loads(seen["body"])) == (method, {"name": "Zoë"})


def test_extra_becomes_headers():
    assert get("echo").json()["headers"] == {"x-team": "blue"}


def test_callers_headers_win_over_the_connections():
    seen = get("echo", headers={"X-Team": "red", "X-Run": "7"}).json()
    assert seen["headers"] == {"x-team": "red", "x-run": "7"}


def test_host_may_be_a_whole_url(derive_connection):
    port = HttpHook.get_connection("http_default").port
    conn_id = derive_connection("http_default", host=f"http://127.0.0.1:{port}/v2", port=None)
    assert get("items", conn_id).json()["path"] == "/v2/items"


@pytest.mark.parametrize("status", [404, 500])
def test_error_status_raises(status):
    with pytest.raises(AirflowException, match=f"^{status}:"):
        get(f"status/{status}")


def test_error_status_is_returned_when_the_check_is_off():
    assert get("status/404", extra_options={"check_response": False}).status_code == 404


def test_redirect_is_followed_unless_switched_off():
    assert get("redirect").json()["path"] == "/echo"
    assert get("redirect", extra_options={"allow_redirects": False}).status_code == 302


def test_silent_server_times_out(derive_connection):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        conn_id = derive_connection("http_default", port=silent.getsockname()[1])
        with pytest.raises(requests.Timeout):
            get("echo", conn_id, extra_options={"timeout": 0.02})


def test_retries_go_on_until_the_server_answers(unique_name):
    assert get_with_retries(f"flaky/{unique_name}/2", attempts=5).json() == {"attempt": 3}


def test_retries_stop_at_their_limit(unique_name):
    with pytest.raises(AirflowException, match=r"^503:"):
        get_with_retries(f"flaky/{unique_name}/2", attempts=2)
    assert get(f"flaky/{unique_name}/2").json() == {"attempt": 3}


def test_tls_refuses_an_unknown_authority():
    with pytest.raises(requests.exceptions.SSLError, match="CERTIFICATE_VERIFY_FAILED"):
        get("echo", "https_default")


def test_tls_trusts_the_callers_authority():
    options = {"verify": os.environ["AIRFLOW_VAR_HTTP_CA"]}
    assert get("echo", "https_default", extra_options=options).json()["tls"] is True


def test_tls_trusts_the_authority_in_extra(derive_connection):
    extra = {"verify": os.environ["AIRFLOW_VAR_HTTP_CA"]}
    assert get("echo", derive_connection("https_default", extra=extra)).json()["tls"] is True


def test_operator_follows_pages_and_filters_them_with_the_context():
    def next_page(response):
        page = int(response.json()["query"]["page"])
        return {"data": {"page": page + 1}} if page < 3 else None

    outcome = run_operator(
        HttpOperator,
        method="GET",
        endpoint="echo",
        data={"page": 1},
        pagination_function=next_page,
        response_filter=lambda pages, ds: {ds: [page.json()["query"]["page"] for page in pages]},
    )
    assert outcome.result == {"2024-02-29": ["1", "2", "3"]}


def test_operator_fails_when_its_response_check_does():
    with pytest.raises(AirflowException, match="Response check returned False"):
        run_operator(HttpOperator, response_check=lambda reply: reply.json()["tls"])


def test_example_dag_reports_the_status():
    assert run_example("http") == {"check_connection": {"status": 200}}
