"""OpenAIHook and its operators on LLMock, whose answers repeat their prompts."""

import json

import pytest
from airflow.providers.openai.hooks.openai import OpenAIHook
from airflow.providers.openai.operators.openai import (
    OpenAIEmbeddingOperator,
    OpenAITriggerBatchOperator,
)
from airflow.sdk import Connection
from leoflow_runner import run_operator
from openai import BadRequestError, NotFoundError


@pytest.fixture(scope="module")
def hook():
    return OpenAIHook()


def asking(text):
    return [{"role": "user", "content": text}]


@pytest.fixture
def requests_file(hook, tmp_path):
    def line(city):
        body = {"model": "small", "messages": asking(f"Describe {city}")}
        return {"custom_id": city, "method": "POST", "url": "/v1/chat/completions", "body": body}

    path = tmp_path / "requests.jsonl"
    path.write_text("\n".join(json.dumps(line(city)) for city in ("Oslo", "Lima")))
    return hook.upload_file(str(path), "batch")


def test_the_connection_type_resolves_to_a_hook_that_connects_with_its_key():
    connection = Connection.get("openai_default")
    hook = connection.get_hook()
    assert hook.test_connection() == (True, "Connection established!")
    assert hook.conn.api_key == connection.password


def test_a_chat_completion_answers_the_prompt(hook):
    [choice] = hook.create_chat_completion(asking("Describe São Paulo"), model="small")
    assert choice.message.content.endswith("Describe São Paulo")


def test_a_model_can_call_a_tool(hook):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    tools = [{"type": "function", "function": {"name": "weather", "parameters": schema}}]
    [choice] = hook.create_chat_completion(asking("How is the weather?"), tools=tools)
    [call] = choice.message.tool_calls
    assert (call.function.name, list(json.loads(call.function.arguments))) == ("weather", ["city"])


def test_the_operator_embeds_templated_text(hook):
    outcome = run_operator(OpenAIEmbeddingOperator, conn_id="openai_default", input_text="{{ ds }}")
    assert outcome.xcom == hook.create_embeddings("2024-02-29")
    assert outcome.xcom != hook.create_embeddings("{{ ds }}")


def test_a_file_is_uploaded_and_deleted(hook, requests_file):
    assert hook.get_file(requests_file.id).filename == "requests.jsonl"
    hook.delete_file(requests_file.id)
    with pytest.raises(NotFoundError):
        hook.get_file(requests_file.id)


def test_the_operator_waits_for_a_batch_that_answers_each_request(hook, requests_file):
    arguments = {"file_id": requests_file.id, "endpoint": "/v1/chat/completions"}
    batch_id = run_operator(OpenAITriggerBatchOperator, wait_seconds=0.1, **arguments).result
    output = hook.conn.files.content(hook.get_batch(batch_id).output_file_id)
    answers = {line["custom_id"]: line for line in map(json.loads, output.text.splitlines())}
    assert list(answers) == ["Oslo", "Lima"]
    assert "Describe Lima" in json.dumps(answers["Lima"]["response"])


def test_a_batch_of_a_missing_file_fails_the_task():
    with pytest.raises(BadRequestError, match="'none' not found"):
        run_operator(OpenAITriggerBatchOperator, file_id="none", endpoint="/v1/chat/completions")
