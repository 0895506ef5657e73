"""SlackHook and SlackWebhookHook against _servers/slack.py, an emulator of Slack's API."""

import asyncio
import json
from urllib.request import Request, urlopen

import pytest
from airflow.exceptions import AirflowException
from airflow.providers.slack.hooks.slack import SlackHook
from airflow.providers.slack.hooks.slack_webhook import SlackWebhookHook
from airflow.sdk import Connection
from leoflow_runner import run_function
from slack_sdk.errors import SlackApiError

ALERTS = "C0003"


@pytest.fixture
def slack():
    return SlackHook()


def posted(slack, marker):
    """The messages in #alerts, which other tests share, that contain the marker."""
    history = slack.call("conversations.history", params={"channel": ALERTS})
    return [message for message in history["messages"] if marker in message["text"]]


def test_a_message_is_posted_with_its_blocks(slack, unique_name):
    text = f"olá, 世界 {unique_name}"
    blocks = [{"type": "section", "text": {"type": "mrkdwn", "text": "*done*"}}]
    slack.call("chat.postMessage", json={"channel": "#alerts", "text": text, "blocks": blocks})
    [message] = posted(slack, unique_name)
    assert (message["text"], message["blocks"]) == (text, blocks)


def test_a_message_is_posted_asynchronously(slack, unique_name):
    asyncio.run(slack.async_call("chat.postMessage", json={"channel": ALERTS, "text": unique_name}))
    assert len(posted(slack, unique_name)) == 1


def test_a_channel_is_found_beyond_the_first_page(slack):
    assert ALERTS not in [channel["id"] for channel in slack.call("conversations.list")["channels"]]
    assert slack.get_channel_id("alerts") == ALERTS


def test_an_unknown_channel_is_reported(slack):
    with pytest.raises(SlackApiError, match="channel_not_found"):
        slack.call("chat.postMessage", json={"channel": "#absent", "text": "hello"})


def test_a_file_is_uploaded_and_shared(slack, unique_name, tmp_path):
    file = tmp_path / "data.bin"
    file.write_bytes(bytes(range(256)))
    slack.send_file_v1_to_v2(channels=ALERTS, file=file, initial_comment=unique_name)
    [message] = posted(slack, unique_name)
    [shared] = message["files"]
    headers = {"Authorization": f"Bearer {slack.client.token}"}
    with urlopen(Request(shared["url_private"], headers=headers)) as download:
        assert (shared["name"], download.read()) == ("data.bin", file.read_bytes())


def test_the_connection_type_resolves_to_a_hook_that_logs_in():
    succeeded, identity = Connection.get("slack_api_default").get_hook().test_connection()
    assert succeeded, identity
    assert json.loads(identity)["user"] == "leoflow"


def test_a_wrong_token_is_refused(derive_connection):
    hook = SlackHook(slack_conn_id=derive_connection("slack_api_default", password="wrong"))
    with pytest.raises(SlackApiError, match="invalid_auth"):
        hook.call("auth.test")


def test_a_webhook_posts_to_the_url_in_its_password(slack, unique_name):
    SlackWebhookHook(slack_webhook_conn_id="slack_default").send_text(unique_name)
    assert len(posted(slack, unique_name)) == 1


def test_a_webhook_with_a_wrong_secret_is_refused(slack, unique_name, derive_connection):
    url = Connection.get("slack_default").password + "wrong"
    hook = SlackWebhookHook(slack_webhook_conn_id=derive_connection("slack_default", password=url))
    with pytest.raises(AirflowException, match="invalid_token"):
        hook.send_text(unique_name)
    assert posted(slack, unique_name) == []


FAILING_DAG = """
from airflow.providers.slack.notifications.slack import SlackNotifier
from airflow.sdk import DAG, task

notifier = SlackNotifier(channel="#alerts", text="MARKER {{ ti.task_id }}: {{ exception }}")

with DAG("load", default_args={"on_failure_callback": notifier}):

    @task
    def load():
        raise ValueError("no rows")

    load()
"""


@pytest.mark.departure("Airflow's notifiers need a whole DAG, and Leoflow gives only its id")
def test_a_failure_callback_in_default_args_posts(slack, unique_name, tmp_path):
    file = tmp_path / "failing_dag.py"
    file.write_text(FAILING_DAG.replace("MARKER", unique_name), encoding="utf-8")
    with pytest.raises(ValueError, match="no rows"):
        run_function(file, "load")
    [message] = posted(slack, unique_name)
    assert message["text"] == f"{unique_name} load: no rows"
