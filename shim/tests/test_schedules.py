"""Timetables, assets and deadlines load, and a wrong schedule is named."""

import random
from datetime import datetime, timedelta

import pytest
from airflow import sdk
from airflow._leoflow import cron
from airflow.exceptions import AirflowException, AirflowTimetableInvalid
from airflow.sdk import DAG, Asset, AssetAll, AssetAny
from airflow.sdk.definitions._internal.contextmanager import DagContext
from airflow.timetables.base import DagRunInfo, Timetable
from airflow.timetables.trigger import CronTriggerTimetable
from croniter import croniter
from dateutil.relativedelta import relativedelta

NIGHTLY = CronTriggerTimetable("0 3 * * *", timezone="UTC")


@pytest.mark.parametrize(
    ("schedule", "kind"),
    [
        (None, "NullTimetable"),
        ("@once", "OnceTimetable"),
        ("@quarterly", "CronTriggerTimetable"),
        (timedelta(1), "DeltaTriggerTimetable"),
        (relativedelta(months=1), "DeltaTriggerTimetable"),
        (NIGHTLY, "CronTriggerTimetable"),
        (sdk.EventsTimetable([datetime(2026, 1, 1)]), "EventsTimetable"),
        ([Asset("a"), Asset.ref(name="b"), sdk.AssetAlias("c")], "AssetTriggeredTimetable"),
        (Asset("a") | Asset("b"), "AssetTriggeredTimetable"),
        (sdk.AssetOrTimeSchedule(timetable=NIGHTLY, assets=[Asset("a")]), "AssetOrTimeSchedule"),
        (type("Workdays", (Timetable,), {})(), "Workdays"),
    ],
)
def test_each_kind_of_schedule_has_its_timetable(schedule, kind):
    dag = DAG("d", schedule=schedule)
    dag.validate()
    assert type(dag.timetable).__name__ == kind


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"schedule": "61 25 * *"}, AirflowTimetableInvalid, "five fields"),
        ({"schedule": "0 24 * * *"}, AirflowTimetableInvalid, "hour is '24'"),
        ({"schedule": "@dayly"}, AirflowTimetableInvalid, "@dayly"),
        ({"schedule": timedelta()}, AirflowTimetableInvalid, "positive"),
        ({"schedule": 5}, ValueError, "not a valid schedule"),
        ({"schedule": ["s3://a"]}, ValueError, "not a valid schedule"),
        ({"schedule": "@continuous"}, ValueError, "max_active_runs"),
        ({"schedule": NIGHTLY, "catchup": True}, ValueError, "start_date"),
    ],
)
def test_a_wrong_schedule_is_named(options, error, cause):
    with pytest.raises(error, match=cause):
        DAG("d", **options).validate()


def test_cron_expressions_are_judged_as_croniter_judges_them():
    chance = random.Random(10)
    values = [*map(str, (0, 1, 5, 6, 7, 8, 12, 13, 23, 24, 31, 32, 59, 60)), "mon", "JAN", "x"]
    shapes = ["*", "*/{}", "{}", "{}", "{}-{}", "{},{}", "{}-{}/2", "{}/3", "{}#2", "?", "L", "{}W"]
    verdicts = set()
    for _ in range(3000):
        fields = ["*"] * chance.choice([4, 5, 5, 5, 5, 6])
        item = chance.choice(shapes).format(*chance.choices(values, k=2))
        fields[chance.randrange(len(fields))] = item
        expression = " ".join(fields)
        verdicts.add(valid := croniter.is_valid(expression))
        assert (expression, cron.fault(expression) is None) == (expression, valid)
    assert verdicts == {True, False}


def test_only_a_scheduler_works_out_the_runs():
    assert DAG("d", schedule="@daily").timetable.summary == "0 0 * * *"
    assert DagRunInfo.interval(1, 2).logical_date == 1
    with pytest.raises(AirflowException, match="needs Airflow's scheduler"):
        NIGHTLY.infer_manual_data_interval(run_after=None)


def test_an_assets_address_has_one_spelling_and_no_password():
    asset = Asset("rows", "X://ada:tide-pool-7@host/a/?b=2&a=1#top")
    assert (asset.name, asset.uri, asset.group) == ("rows", "x://host/a?a=1&b=2", "asset")
    assert {Asset(uri="s3://a/b"), Asset("s3://a/b")} == {Asset("s3://a/b", "s3://a/b/")}


def test_conditions_on_assets_are_flat():
    a, b, c = map(Asset, "abc")
    assert (a | b | c, a & b & c) == (AssetAny(a, b, c), AssetAll(a, b, c))
    assert (a & b) | c == AssetAny(AssetAll(a, b), c)


def test_an_asset_function_is_a_dag_of_one_task():
    @sdk.asset(schedule="@daily", uri="s3://a/rows", tags=["x"])
    def rows(self, other): ...

    @sdk.asset.multi(schedule=rows, outlets=[Asset("a"), Asset("b")], dag_id="both")
    @sdk.task(retries=2)
    def split(): ...

    first, second = DagContext.created[-2:]
    assert (first.dag_id, first.tags, first["rows"].outlets) == ("rows", {"x"}, [rows])
    assert (second.dag_id, second["split"].retries, len(second["split"].outlets)) == ("both", 2, 2)


def test_a_deadline_is_kept_on_its_dag():
    call = sdk.SyncCallback(" alerts.send ")
    alert = sdk.DeadlineAlert(sdk.DeadlineReference.DAGRUN_QUEUED_AT, timedelta(1), call)
    assert (DAG("d", deadline=alert).deadline, call.path) == ([alert], "alerts.send")


def test_a_retry_policy_decides_by_the_first_rule_that_matches():
    exact = sdk.RetryRule("builtins.OSError", sdk.RetryAction.FAIL, match_subclasses=False)
    wide = sdk.RetryRule([OSError], retry_delay=timedelta(1))
    policy = sdk.ChainRetryPolicy([sdk.ExceptionRetryPolicy([rule]) for rule in (exact, wide)])
    assert [policy.evaluate(error(), 1, 3) for error in (OSError, TimeoutError, KeyError)] == [
        sdk.RetryDecision.fail(),
        sdk.RetryDecision.retry(timedelta(1)),
        sdk.RetryDecision.default(),
    ]


def test_an_asset_function_passes_on_its_options_and_never_catches_up(monkeypatch):
    monkeypatch.setenv("AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT", "True")
    options = {"name": "n", "uri": "x://h", "group": "g", "extra": {"a": 1}, "watchers": [1]}
    assert sdk.asset(schedule="@daily", **options)(len) == Asset(**options)
    dag = DagContext.created[-1]
    assert (dag.dag_id, dag.schedule, dag.catchup) == ("n", "@daily", False)
    assert Asset(**options) != Asset(**options | {"watchers": [2]})
    with pytest.raises(ValueError, match="needs outlets"):
        sdk.asset.multi(schedule=None, outlets=[])


@pytest.mark.parametrize("bare", [True, False])
def test_an_authors_deadline_reference_is_registered(monkeypatch, bare):
    monkeypatch.setattr(sdk.DeadlineReference, "Own", None, raising=False)
    own = type("Own", (sdk.BaseDeadlineReference,), {})
    assert (sdk.deadline_reference if bare else sdk.deadline_reference())(own) is own
    assert isinstance(sdk.DeadlineReference.Own, own)


def test_an_authors_timetable_needs_no_state():
    own = type("Workdays", (Timetable,), {})
    assert {own.deserialize(own().serialize()), own()} == {own()}
    assert (own().summary, own() == Timetable()) == ("Workdays", False)


def test_a_cron_timetable_takes_the_sdks_keyword_too():
    assert CronTriggerTimetable(expression="0 3 * * *", timezone="UTC") == NIGHTLY
    with pytest.raises(TypeError, match="needs a cron expression"):
        CronTriggerTimetable(timezone="UTC")


@pytest.mark.parametrize(
    ("place", "name"),
    list(enumerate(["minute", "hour", "day", "month", "weekday", "second", "year"])),
)
def test_the_wrong_field_of_a_cron_expression_is_named(place, name):
    fields = ["*"] * place + ["X"] + ["*"] * (6 - place)
    assert cron.fault(" ".join(fields)).startswith(f"its {name} is 'x', and must be from")


def test_cron_aliases_are_those_that_croniter_knows():
    for alias in (*cron.PRESETS, "@midnight", "@annually"):
        assert (cron.fault(alias) is None) is croniter.is_valid(alias)


def test_an_empty_schedule_is_an_invalid_timetable():
    with pytest.raises(AirflowTimetableInvalid):
        DAG("d", schedule="").validate()
