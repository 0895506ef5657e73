"""Sensors, on a clock that moves only while they sleep."""

from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest
from airflow import exceptions as errors
from airflow.providers.common.sql.sensors.sql import SqlSensor
from airflow.sdk import BaseSensorOperator, PokeReturnValue
from airflow.sdk.bases import sensor as sensors
from runner import TaskInstance, run


class Wait(BaseSensorOperator):
    """Gives its answers in turn, and then the last one for ever."""

    def __init__(self, answers=(False,), task_id="t", **kwargs):
        super().__init__(task_id=task_id, **kwargs)
        self.answers = list(answers)

    def poke(self, context):
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        if isinstance(answer, BaseException):
            raise answer
        return answer


@pytest.fixture(autouse=True)
def sleeps(monkeypatch):
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: 1000 + sum(slept))
    monkeypatch.setattr(sensors, "time", clock)
    return slept


def next_poke(sensor, first_poke=None):
    with pytest.raises(errors.AirflowRescheduleException) as asked:
        run(sensor, ti=TaskInstance(first_poke=first_poke))
    return (asked.value.reschedule_date - datetime.now(timezone.utc)).total_seconds()


def ago(seconds):
    return datetime.now(timezone.utc) - timedelta(seconds=seconds)


def test_a_sensor_pokes_until_it_succeeds(sleeps):
    assert run(Wait(answers=[False, PokeReturnValue(False, "early"), True])) is None
    assert sleeps == [60, 60]


def test_the_last_poke_gives_the_result():
    assert run(Wait(answers=[False, PokeReturnValue(True, {"rows": 3})])) == {"rows": 3}


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({}, errors.AirflowSensorTimeout),
        ({"soft_fail": True}, errors.AirflowSkipException),
        ({"never_fail": True}, errors.AirflowSensorTimeout),
        ({"silent_fail": True}, errors.AirflowSensorTimeout),
    ],
)
def test_a_sensor_times_out_after_one_poke_past_its_limit(sleeps, options, error):
    with pytest.raises(error, match="timed out"):
        run(Wait(poke_interval=timedelta(seconds=10), timeout=20, **options))
    assert sleeps == [10, 10, 10]


@pytest.mark.parametrize(
    ("raised", "option", "outcome"),
    [
        (OSError, None, OSError),
        (OSError, "soft_fail", OSError),
        (OSError, "never_fail", errors.AirflowSkipException),
        (errors.AirflowFailException, "silent_fail", errors.AirflowFailException),
        (errors.AirflowFailException, "soft_fail", errors.AirflowSkipException),
        (errors.AirflowSensorTimeout, "never_fail", errors.AirflowSkipException),
        (errors.AirflowTaskTimeout, "soft_fail", errors.AirflowSkipException),
        (errors.AirflowSkipException, "silent_fail", errors.AirflowSkipException),
    ],
)
def test_an_error_in_a_poke_fails_or_skips_the_task(raised, option, outcome):
    with pytest.raises(outcome) as caught:
        run(Wait(answers=[raised("no"), True], **{option: True} if option else {}))
    assert caught.type is outcome


def test_a_silent_failure_is_logged_and_the_sensor_goes_on(caplog):
    assert run(Wait(answers=[OSError("down"), PokeReturnValue(True, 1)], silent_fail=True)) == 1
    assert "OSError: down" in caplog.text


def test_in_reschedule_mode_the_runner_does_the_waiting(sleeps):
    assert 590 < next_poke(Wait(mode="reschedule", poke_interval=600)) <= 600
    assert sleeps == []


def test_a_rescheduled_sensors_timeout_counts_from_its_first_poke():
    assert next_poke(Wait(mode="reschedule", timeout=3600), ago(3000)) > 0
    with pytest.raises(errors.AirflowSensorTimeout):
        run(Wait(mode="reschedule", timeout=3600), ti=TaskInstance(first_poke=ago(3700)))


def test_back_off_doubles_up_to_the_longest_wait(sleeps):
    run(Wait(answers=[False] * 7 + [True], poke_interval=8, exponential_backoff=True, max_wait=128))
    assert all(4 * 2**n <= wait < 8 * 2**n for n, wait in enumerate(sleeps[:5]))
    assert sleeps[5:] == [128, 128]


def test_back_off_ends_at_the_timeout_however_long_it_runs(sleeps):
    run(Wait(answers=[False] * 1500 + [True], exponential_backoff=True, max_wait=1))
    sleeps.clear()
    run(Wait(answers=[False, False, True], poke_interval=1000, timeout=7, exponential_backoff=True))
    assert sleeps == [7, 0]


def test_a_rescheduled_back_off_grows_with_the_time_that_has_passed():
    sensor = Wait(mode="reschedule", poke_interval=100, exponential_backoff=True)
    assert 40 < next_poke(sensor) < 100
    assert 2500 < next_poke(sensor, ago(10_000)) < 25_600


def test_the_default_timeout_is_a_setting(monkeypatch):
    assert Wait().timeout == 7 * 24 * 3600
    monkeypatch.setenv("AIRFLOW__SENSORS__DEFAULT_TIMEOUT", "5")
    assert Wait().timeout == 5


@pytest.mark.parametrize(
    "options",
    [
        {"poke_interval": -1},
        {"timeout": "60"},
        {"max_wait": timedelta(-1)},
        {"mode": "pole"},
        {"soft_fail": True, "never_fail": True},
    ],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(ValueError, match=rf"\b{next(iter(options))}\b"):
        Wait(**options)


def test_a_sensor_that_keeps_state_cannot_be_rescheduled():
    stateful = sensors.poke_mode_only(type("Stateful", (Wait,), {}))
    assert stateful().mode == "poke"
    with pytest.raises(ValueError, match="Only 'poke'"):
        stateful(mode="reschedule")


@pytest.mark.parametrize(
    ("options", "error"),
    [({}, errors.AirflowSensorTimeout), ({"soft_fail": True}, errors.AirflowSkipException)],
)
def test_a_trigger_that_timed_out_is_the_sensors_timeout(options, error):
    with pytest.raises(error):
        Wait(**options).resume_execution("__fail__", {"error": "Trigger timeout"}, {})


def test_a_providers_sensor_renders_and_runs(deliver):
    deliver("sqlite://:memory:")
    assert run(SqlSensor(task_id="t", conn_id="c", sql="SELECT '{{ ds }}' = '2026-03-04'")) is None
    with pytest.raises(errors.AirflowSensorTimeout):
        run(SqlSensor(task_id="t", conn_id="c", sql="SELECT 0", timeout=1))
