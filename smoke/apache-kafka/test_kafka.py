"""The Kafka hooks and operators on librdkafka's mock cluster, which creates topics on first use."""

import contextlib

import pytest
from airflow.providers.apache.kafka.hooks.client import KafkaAdminClientHook
from airflow.providers.apache.kafka.hooks.consume import KafkaConsumerHook
from airflow.providers.apache.kafka.hooks.produce import KafkaProducerHook
from airflow.providers.apache.kafka.operators.consume import ConsumeFromTopicOperator
from airflow.providers.apache.kafka.operators.produce import ProduceToTopicOperator
from airflow.sdk import Connection
from confluent_kafka import KafkaException, TopicPartition
from leoflow_runner import run_operator

ORDERS = [b"first", "São Paulo".encode(), bytes(range(256))]


@pytest.fixture
def group(unique_name, derive_connection):
    """A connection in a consumer group of this test's own."""
    return derive_connection("kafka_default", extra={"group.id": unique_name})


@pytest.fixture
def topic(unique_name):
    producer = KafkaProducerHook().get_producer()
    for order in ORDERS:
        producer.produce(unique_name, order, partition=0)
    assert producer.flush(30) == 0
    return unique_name


@pytest.fixture
def consumer(group):
    """It has not joined the group, which would take the broker seconds."""
    with contextlib.closing(KafkaConsumerHook([], group).get_conn) as consumer:
        yield consumer


def read(consumer, topic, count):
    partitions = consumer.list_topics(topic, timeout=30).topics[topic].partitions
    consumer.assign([TopicPartition(topic, number) for number in partitions])
    return [(each.key(), each.value()) for each in consumer.consume(count, timeout=30)]


def committed(consumer, topic):
    [partition] = consumer.committed([TopicPartition(topic, 0)], timeout=30)
    return max(partition.offset, 0)


def consume(topic, group, **arguments):
    limits = {"max_messages": 2, "max_batch_size": 2, "poll_timeout": 30}
    run_operator(
        ConsumeFromTopicOperator, topics=[topic], kafka_config_id=group, **limits, **arguments
    )


def test_the_connection_type_resolves_to_a_hook_that_connects():
    hook = Connection.get("kafka_default").get_hook()
    assert hook.test_connection() == (True, "Connection successful.")


def test_the_admin_hook_lists_a_topic(topic):
    assert topic in KafkaAdminClientHook().get_conn.list_topics(timeout=30).topics


def test_produced_messages_are_read_in_order(consumer, topic):
    assert read(consumer, topic, 3) == [(None, order) for order in ORDERS]


def test_the_operator_produces_templated_messages(consumer, unique_name):
    def totals(day):
        yield from [(day, "10"), (day, "20")]

    arguments = {"producer_function": totals, "producer_function_args": ["{{ ds }}"]}
    run_operator(ProduceToTopicOperator, topic=unique_name, **arguments)
    assert read(consumer, unique_name, 2) == [(b"2024-02-29", b"10"), (b"2024-02-29", b"20")]


def test_a_message_over_the_connections_limit_fails_the_task(derive_connection, unique_name):
    conn_id = derive_connection("kafka_default", extra={"message.max.bytes": 1000})
    arguments = {"producer_function": lambda: [("key", "x" * 2000)], "kafka_config_id": conn_id}
    with pytest.raises(KafkaException, match="MSG_SIZE_TOO_LARGE"):
        run_operator(ProduceToTopicOperator, topic=unique_name, **arguments)


def test_the_operator_consumes_a_batch_and_commits_it(consumer, topic, group):
    seen = []
    consume(topic, group, apply_function=lambda message: seen.append(message.value()))
    assert seen == ORDERS[:2]
    assert committed(consumer, topic) == 2


def test_a_batch_that_fails_is_not_committed(consumer, topic, group):
    def refuse(messages):
        raise ValueError(f"{len(messages)} bad orders")

    with pytest.raises(ValueError, match="2 bad orders"):
        consume(topic, group, apply_function_batch=refuse)
    assert committed(consumer, topic) == 0
