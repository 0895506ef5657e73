"""Operator cases, as pytest runs them on the shim."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from case_files import group
from sandbox import REPOSITORY

# The plugin, in a pytest process of its own that has the shim.

OPERATORS = '''
from airflow.sdk import BaseOperator, BaseOperatorLink, BaseSensorOperator
from airflow.sdk.bases.xcom import BaseXCom

class Append(BaseOperator):
    """Adds text to a file, and returns all that the file holds."""
    template_fields = ("text",)

    def __init__(self, file, text, **kwargs):
        super().__init__(**kwargs)
        self.file, self.text = file, text

    def execute(self, context):
        with open(self.file, "a+") as file:
            file.write(self.text)
            file.seek(0)
            return file.read()

class Give(BaseOperator):
    def __init__(self, value, **kwargs):
        super().__init__(**kwargs)
        self.value = value

    def execute(self, context):
        if self.value == "error":
            raise KeyError("no such key")
        return self.value

class Page(BaseOperatorLink):
    name = "Page"

    def get_link(self, operator, *, ti_key):
        return "https://example.test/" + BaseXCom.get_value(ti_key=ti_key, key="page")

class Publish(BaseOperator):
    operator_extra_links = (Page(),)

    def execute(self, context):
        context["ti"].xcom_push(key="page", value=context["ds"])
        return {"has_dag": self.has_dag(), "dates": {context["logical_date"].date()}}

class Third(BaseSensorOperator):
    """Is ready once it has been constructed three times."""
    made = 0

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        Third.made += 1

    def poke(self, context):
        return Third.made >= 3
'''


def give(task_id, value, **expect):
    case = {"type": "operator", "class": "tiny.Give", "task_id": task_id}
    return case | {"args": {"value": value}} | expect


def append(task_id, text, returns):
    case = {"type": "operator", "class": "tiny.Append", "task_id": task_id}
    return case | {"args": {"file": "${name}", "text": text}, "returns": returns}


STORY = group(
    append("one", "a", "a"),
    append("two", "{{ ds }}", "a2024-02-29"),
    append("three", "{{ ti.xcom_pull('story.one') }}${namespace}", "a2024-02-29acell1"),
    task_id="story",
)


@pytest.fixture
def run(load, tmp_path):
    def run_pytest(cases, *options):
        """Return each test's failure message by its name, or None where it passed."""
        (tmp_path / "calls.json").write_text(json.dumps(load(*cases)), encoding="utf-8")
        (tmp_path / "tiny.py").write_text(OPERATORS, encoding="utf-8")
        path = [
            REPOSITORY / "src" / "leoflow_compat" / "run" / "incell",
            REPOSITORY / "shim" / "src",
        ]
        env = {
            "PYTHONPATH": os.pathsep.join(map(str, path)),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "LEOFLOW_CASES": str(tmp_path / "calls.json"),
            "AIRFLOW_VAR_NAMESPACE": "cell1",
        }
        command = [sys.executable, "-m", "pytest", "-p", "leoflow_cases", "--junitxml=out.xml"]
        subprocess.run([*command, *options], cwd=tmp_path, env=env, check=False)
        tests = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
        return {test.get("name"): test[0].get("message") if len(test) else None for test in tests}

    return run_pytest


def test_cell_passes_a_call_only_if_its_expectation_holds(run):
    outcomes = run(
        [
            give("equal", [1, {"a": 2}], returns=[1, {"a": 2}]),
            give("included", '{"a": 1, "b": 2}', includes={"a": 1}),
            give("base_class", "error", raises="LookupError: such key"),
            give("no_expectation", 1),
            give("unequal", 1, returns=2),
            give("other_type", 1, returns=True),
            give("falsy", 1, returns=""),
            give("key_missing", {"b": 1}, includes={"a": 1}),
            give("no_error", 1, raises="Exception"),
            give("other_error", "error", raises="ValueError"),
            give("other_message", "error", raises="KeyError: else"),
            give("unexpected_error", "error"),
            give("not_importable", 1, raises="Exception") | {"class": "absent.Give"},
        ]
    )
    assert outcomes == {
        "equal": None,
        "included": None,
        "base_class": None,
        "no_expectation": None,
        "unequal": "AssertionError: expected 2, but it returned 1",
        "other_type": "AssertionError: expected true, but it returned 1",
        "falsy": 'AssertionError: expected "", but it returned 1',
        "key_missing": 'AssertionError: expected {"a": 1}, but it returned {}',
        "no_error": "AssertionError: expected Exception, but it returned 1",
        "other_error": "KeyError: 'no such key'",
        "other_message": "KeyError: 'no such key'",
        "unexpected_error": "KeyError: 'no such key'",
        "not_importable": "ModuleNotFoundError: No module named 'absent'",
    }


@pytest.mark.parametrize("options", [[], ["-p", "xdist.plugin", "-n", "2"]], ids=["one", "xdist"])
def test_steps_run_in_order_and_once_however_they_are_dealt_out(run, options):
    assert run([STORY], *options) == dict.fromkeys(["story.one", "story.two", "story.three"])


def test_step_picked_alone_runs_the_earlier_ones_first(run):
    assert run([STORY], "-k", "story.three") == {"story.three": None}


def test_steps_after_a_failure_fail_with_its_error(run):
    outcomes = run([group(give("a", 1), give("b", "error"), give("c", 1))])
    error = "KeyError: 'no such key'"
    assert outcomes == {"group.a": None, "group.b": error, "group.c": error}


def test_links_are_checked_and_a_result_is_handed_on_as_leoflow_stores_it(run):
    publish = {"type": "operator", "class": "tiny.Publish", "includes": {"has_dag": False}}
    stored = "{'has_dag': False, 'dates': {datetime.date(2024, 2, 29)}}"
    outcomes = run(
        [
            group(
                publish | {"links": {"Page": "test/2024-02-29"}},
                append("read", "{{ ti.xcom_pull('group.publish') }}", stored),
            ),
            publish | {"task_id": "other_url", "links": {"Page": "2025"}},
            give("no_link", 1, links={"Page": "test"}),
        ]
    )
    assert (outcomes["group.publish"], outcomes["group.read"]) == (None, None)
    assert "with '2025', but it made {'Page': 'https://example.test/2024" in outcomes["other_url"]
    assert "but it made {}" in outcomes["no_link"]


def test_sensor_pokes_once_by_default_and_is_made_anew_for_each_reschedule(run):
    third = {"type": "sensor", "class": "tiny.Third", "mode": "reschedule"}
    once = third | {"task_id": "once", "raises": "AirflowSensorTimeout"}
    again = third | {"task_id": "again", "timeout": 30}
    assert run([once, again]) == {"once": None, "again": None}
