"""AnthropicHook, its operator and its sensor on LLMock, whose answers repeat their prompts."""

import json

import pytest
from airflow.providers.anthropic.hooks.anthropic import AnthropicHook
from airflow.providers.anthropic.operators.batch import AnthropicBatchOperator
from airflow.providers.anthropic.sensors.batch import AnthropicBatchSensor
from airflow.sdk import Connection
from anthropic import NotFoundError
from leoflow_runner import run_operator


@pytest.fixture(scope="module")
def hook():
    return AnthropicHook()


def asking(text):
    return [{"role": "user", "content": text}]


def requests(**prompts):
    return [
        {"custom_id": name, "params": {"max_tokens": 50, "messages": asking(text)}}
        for name, text in prompts.items()
    ]


def answers(hook, batch_id):
    # stream_batch_results follows the batch's results_url, which LLMock gets wrong.
    lines = hook.conn.get(f"/v1/messages/batches/{batch_id}/results", cast_to=str).splitlines()
    results = map(json.loads, lines)
    return {each["custom_id"]: each["result"]["message"]["content"][0]["text"] for each in results}


def test_the_connection_type_resolves_to_a_hook_that_connects_with_its_key():
    connection = Connection.get("anthropic_default")
    hook = connection.get_hook()
    assert hook.test_connection() == (True, "Connection established!")
    assert hook.conn.api_key == connection.password


def test_a_message_answers_the_prompt(hook):
    [block] = hook.create_message(asking("Describe São Paulo")).content
    assert block.text.endswith("Describe São Paulo")


def test_the_model_is_the_connections_unless_the_call_names_one(hook):
    assert hook.create_message(asking("Hello")).model == "team-model"
    assert hook.create_message(asking("Hello"), model="other").model == "other"


def test_a_model_can_call_a_tool(hook):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    tools = [{"name": "weather", "input_schema": schema}]
    call = hook.create_message(asking("How is the weather?"), tools=tools).content[-1]
    assert (call.name, list(call.input)) == ("weather", ["city"])


def test_the_operator_waits_for_a_batch_of_templated_prompts(hook):
    batch = requests(day="Sum up {{ ds }}", city="Describe Oslo")
    batch_id = run_operator(AnthropicBatchOperator, requests=batch, poll_interval=0.1).result
    found = answers(hook, batch_id)
    assert list(found) == ["day", "city"]
    assert found["day"].endswith("Sum up 2024-02-29")


def test_the_sensor_waits_for_an_upstream_tasks_batch(hook):
    batch = requests(city="Describe Lima")
    submitted = run_operator(AnthropicBatchOperator, requests=batch, wait_for_completion=False)
    run_operator(
        AnthropicBatchSensor,
        "wait",
        {"submit": submitted.xcom},
        batch_id="{{ ti.xcom_pull(task_ids='submit') }}",
        poke_interval=0.1,
        timeout=30,
    )
    assert answers(hook, submitted.result)["city"].endswith("Describe Lima")


def test_an_unknown_batch_fails_the_sensor():
    with pytest.raises(NotFoundError):
        run_operator(AnthropicBatchSensor, batch_id="none", timeout=0)
