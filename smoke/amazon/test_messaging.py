"""SQS, SNS and EventBridge on moto."""

import json

import pytest
from airflow.exceptions import AirflowSensorTimeout
from airflow.providers.amazon.aws.hooks.eventbridge import EventBridgeHook
from airflow.providers.amazon.aws.hooks.sns import SnsHook
from airflow.providers.amazon.aws.hooks.sqs import SqsHook
from airflow.providers.amazon.aws.notifications.sns import SnsNotifier
from airflow.providers.amazon.aws.operators.eventbridge import (
    EventBridgeDisableRuleOperator,
    EventBridgePutRuleOperator,
)
from airflow.providers.amazon.aws.operators.sns import SnsPublishOperator
from airflow.providers.amazon.aws.operators.sqs import SqsPublishOperator
from airflow.providers.amazon.aws.sensors.sqs import SqsSensor
from botocore.exceptions import ClientError
from leoflow_runner import run_operator

MOTO = {"aws_conn_id": "aws_moto"}


@pytest.fixture(scope="module")
def sqs():
    return SqsHook(**MOTO)


@pytest.fixture
def queue(sqs, unique_name):
    return sqs.create_queue(unique_name)["QueueUrl"]


@pytest.fixture
def topic(sqs, queue, unique_name):
    """A topic that delivers to `queue`."""
    sns = SnsHook(**MOTO).conn
    topic = sns.create_topic(Name=unique_name)["TopicArn"]
    arn = attribute(sqs, queue, "QueueArn")
    sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=arn)
    return topic


def attribute(sqs, queue, name):
    return sqs.conn.get_queue_attributes(QueueUrl=queue, AttributeNames=[name])["Attributes"][name]


def bodies(sqs, queue):
    found = sqs.conn.receive_message(QueueUrl=queue, MaxNumberOfMessages=10)
    return [message["Body"] for message in found.get("Messages", [])]


def test_a_templated_message_is_queued(sqs, queue):
    run_operator(SqsPublishOperator, sqs_queue=queue, message_content="día {{ ds }}", **MOTO)
    assert bodies(sqs, queue) == ["día 2024-02-29"]


def test_the_queue_sensor_consumes_a_message_and_then_times_out(sqs, queue):
    sqs.send_message(queue, "ready")
    arguments = {"sqs_queue": queue, "wait_time_seconds": 0, "timeout": 0, **MOTO}
    run_operator(SqsSensor, **arguments)
    assert attribute(sqs, queue, "ApproximateNumberOfMessagesNotVisible") == "0"
    with pytest.raises(AirflowSensorTimeout):
        run_operator(SqsSensor, **arguments)


def test_a_missing_queue_fails_the_task(queue):
    with pytest.raises(ClientError, match="does not exist"):
        run_operator(SqsPublishOperator, sqs_queue=f"{queue}x", message_content="lost", **MOTO)


def test_a_published_message_reaches_a_subscriber(sqs, queue, topic):
    run_operator(SnsPublishOperator, target_arn=topic, subject="Done", message="{{ ds }}", **MOTO)
    [notice] = map(json.loads, bodies(sqs, queue))
    assert (notice["Subject"], notice["Message"]) == ("Done", "2024-02-29")


def test_the_topic_notifier_renders_its_message(sqs, queue, topic):
    SnsNotifier(target_arn=topic, message="{{ exception }}", **MOTO)({"exception": "no rows"})
    assert [json.loads(body)["Message"] for body in bodies(sqs, queue)] == ["no rows"]


def test_a_rule_is_put_and_disabled(unique_name):
    rule = {"name": unique_name, **MOTO}
    run_operator(EventBridgePutRuleOperator, schedule_expression="rate(1 day)", **rule)
    run_operator(EventBridgeDisableRuleOperator, **rule)
    found = EventBridgeHook(**MOTO).conn.describe_rule(Name=unique_name)
    assert (found["ScheduleExpression"], found["State"]) == ("rate(1 day)", "DISABLED")
