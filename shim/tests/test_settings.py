"""Variables, configuration and time zones."""

import asyncio
import datetime as dt
import json
import pickle
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from airflow import models
from airflow.exceptions import AirflowConfigException, AirflowRuntimeError
from airflow.providers.common.compat.sdk import conf, timezone
from airflow.sdk import Variable


@pytest.mark.parametrize("text", [" 007 grün\nline two ", "", "$HOME"])
def test_a_variable_is_kept_as_it_is(monkeypatch, text):
    monkeypatch.setenv("AIRFLOW_VAR_TEAM-A.REGION", text)
    assert Variable.get("Team-a.region", default="fallback") == text


def test_each_variable_class_has_its_own_default_and_error():
    assert Variable.get("absent", default=None) is None
    assert models.Variable.get("absent", default_var="fallback") == "fallback"
    with pytest.raises(AirflowRuntimeError, match="Variable absent not found"):
        Variable.get("absent")
    with pytest.raises(KeyError):
        models.Variable.get("absent")
    with pytest.raises(TypeError):
        Variable.get("absent", default_var="fallback")


@pytest.mark.parametrize("variables", [Variable, models.Variable])
def test_json_is_decoded_and_bad_json_beats_the_default(monkeypatch, variables):
    monkeypatch.setenv("AIRFLOW_VAR_K", '{"a": [1, null]}')
    assert variables.get("k", deserialize_json=True) == {"a": [1, None]}
    monkeypatch.setenv("AIRFLOW_VAR_K", "{oops")
    with pytest.raises(json.JSONDecodeError, match="AIRFLOW_VAR_K"):
        variables.get("k", "fallback", deserialize_json=True)


@pytest.mark.parametrize(
    ("read", "text", "value"),
    [
        (conf.get, "", ""),
        (conf.get, "$DEMO_ROOT/out", "/srv/out"),
        (conf.getint, "3.0", 3),
        (conf.getfloat, "12", 12.0),
        (conf.getboolean, "True # why", True),
        (conf.getlist, "a, b", ["a", "b"]),
        (conf.getjson, '{"a": 1}', {"a": 1}),
        (conf.gettimedelta, "30", dt.timedelta(seconds=30)),
        (conf.getimport, "json.loads", json.loads),
    ],
)
def test_a_setting_comes_from_the_environment(monkeypatch, read, text, value):
    monkeypatch.setenv("DEMO_ROOT", "/srv")
    monkeypatch.setenv("AIRFLOW__DEMO_SUB__K", text)
    assert read("Demo.sub", "K", fallback="7") == value


@pytest.mark.parametrize("read", [conf.getint, conf.getfloat, conf.getboolean, conf.getjson])
def test_a_bad_setting_names_its_variable(monkeypatch, read):
    monkeypatch.setenv("AIRFLOW__DEMO__K", "many")
    with pytest.raises(AirflowConfigException, match="AIRFLOW__DEMO__K"):
        read("demo", "k")


def test_defaults_come_from_the_core_then_providers_then_the_caller():
    assert conf.getboolean("operators", "default_deferrable", fallback=True) is False
    assert conf.get("postgres", "azure_oauth_scope").endswith("/.default")
    assert conf.get("demo", "k", fallback=4) == 4
    assert not conf.has_option("demo", "k")
    with pytest.raises(AirflowConfigException, match="demo/k"):
        conf.get("demo", "k")


def test_times_convert_to_utc():
    ten = dt.datetime(2026, 3, 1, 10, tzinfo=dt.timezone(dt.timedelta(hours=2)))
    assert timezone.convert_to_utc(ten).isoformat() == "2026-03-01T08:00:00+00:00"
    assert timezone.make_naive(ten).isoformat() == "2026-03-01T08:00:00"
    assert timezone.datetime(2026, 3, 1, 8) == ten
    assert timezone.utcnow().utcoffset() == dt.timedelta()
    assert timezone.coerce_datetime(None) is None


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-03-01", "2026-03-01T00:00:00+00:00"),
        ("2026-03-01 10:00+02:00", "2026-03-01T10:00:00+02:00"),
        ("March 1 2026", "2026-03-01T00:00:00+00:00"),
    ],
)
def test_dates_are_parsed(text, moment):
    assert timezone.parse(text).isoformat() == moment


@pytest.mark.parametrize(
    ("naive", "aware"),
    [
        ("2026-03-29T02:30", "2026-03-29T03:30:00+02:00"),
        ("2026-10-25T02:30", "2026-10-25T02:30:00+01:00"),
    ],
)
def test_a_time_at_a_clock_change_is_the_later_one(naive, aware):
    paris = ZoneInfo("Europe/Paris")
    assert timezone.make_aware(dt.datetime.fromisoformat(naive), paris).isoformat() == aware


def test_pendulums_methods_name_the_package_when_it_is_absent(script):
    done = script("from airflow.sdk import timezone as t; t.convert_to_utc(t.utcnow()).add(days=1)")
    assert done.stderr.endswith("leoflow.yaml:\n  - pendulum\n")


def test_variables_are_listed_and_read_by_coroutines_too(monkeypatch):
    for key in ("AB", "AA", "B"):
        monkeypatch.setenv(f"AIRFLOW_VAR_{key}", "\ufeff[1]")
    assert (Variable.keys(), asyncio.run(Variable.akeys("a"))) == (["aa", "ab", "b"], ["aa", "ab"])
    assert asyncio.run(Variable.aget("b", deserialize_json=True)) == [1]
    assert models.Variable.setdefault("b", 2, deserialize_json=True) == [1]


def test_a_missing_variables_error_survives_a_process_pool():
    with pytest.raises(AirflowRuntimeError) as raised:
        Variable.get("k")
    assert pickle.loads(pickle.dumps(raised.value)).error.detail == {
        "message": "Variable k not found"
    }


def test_a_variable_that_refers_to_itself_is_expanded_only_so_often(monkeypatch):
    monkeypatch.setenv("AIRFLOW__DEMO__K", "$GROWS")
    monkeypatch.setenv("GROWS", "+$GROWS")
    assert conf.get("demo", "k") == "++++++++$GROWS"


def test_a_bad_setting_is_shown_unless_it_is_json(monkeypatch):
    monkeypatch.setenv("AIRFLOW__DEMO__K", "many")
    kinds = {conf.getint: "int", conf.getfloat: "float", conf.getboolean: "bool"}
    for read, kind in (*kinds.items(), (conf.gettimedelta, "int")):
        with pytest.raises(AirflowConfigException, match=f"to {kind}: .* is 'many'"):
            read("demo", "k")
    with pytest.raises(AirflowConfigException, match=r"to JSON: .* is wrong: Expecting"):
        conf.getjson("demo", "k")


def test_a_providers_section_has_the_options_that_have_defaults():
    assert list(conf.getsection("postgres")) == ["azure_oauth_scope"]
    assert not conf.has_option("standard", "absent")


def test_the_home_folder_is_a_variable(python):
    source = "from airflow.settings import *; print(AIRFLOW_HOME, DAGS_FOLDER)"
    assert python("-c", source, AIRFLOW_HOME="/own").stdout == "/own /own/dags\n"


@pytest.mark.parametrize(
    ("name", "offset"), [("UTC", "+00:00"), ("Asia/Tokyo", "+09:00"), ("system", "+01:00")]
)
def test_a_naive_time_is_in_the_default_zone(monkeypatch, name, offset):
    monkeypatch.setenv("AIRFLOW__CORE__DEFAULT_TIMEZONE", name)
    monkeypatch.setattr("dateutil.tz.tzlocal", lambda: timezone.parse_timezone(3600))
    assert timezone.datetime(2026, 1, 1).isoformat() == f"2026-01-01T00:00:00{offset}"
    assert timezone.from_timestamp(0, "local").hour == 1


def test_times_are_read_without_pendulum():
    assert timezone.parse("01/02/03", "utc") == dt.datetime(2001, 2, 3, tzinfo=dt.timezone.utc)
    assert timezone.parse("2026-03-01", strict=True).day == 1
    assert timezone.parse_timezone("uTc") is timezone.utc
    assert timezone.utc_epoch().timestamp() == 0
    with pytest.raises(ValueError, match=r"(?s)is not a date.*- pendulum$"):
        timezone.parse("March 1 2026", strict=True)


def test_only_a_naive_time_is_made_aware_and_pytz_does_that_itself():
    naive = dt.datetime(2026, 1, 1)
    assert timezone.make_aware(naive, SimpleNamespace(localize=str)) == str(naive)
    assert timezone.make_aware(None) is None
    with pytest.raises(ValueError, match="expects a naive"):
        timezone.make_aware(timezone.utcnow())
