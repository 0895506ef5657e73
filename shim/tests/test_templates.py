"""Template fields and params, where operators and authors reach into them."""

from pathlib import Path
from types import SimpleNamespace

import jinja2
import pytest
from airflow.sdk import DAG, Param
from runner import Echo, run


@pytest.fixture
def dag(tmp_path):
    with DAG("d", template_searchpath=str(tmp_path)) as made:
        yield made


def test_an_operators_own_rule_for_nested_fields_is_used(dag):
    class Pod(Echo):
        def _render_nested_template_fields(self, content, context, jinja_env, seen_oids):
            self._do_render_template_fields(content, ("name",), context, jinja_env, seen_oids)

    value = {"env": [SimpleNamespace(name="{{ ds }}")]}
    assert run(Pod(task_id="t", value=value))["env"][0].name == "2026-03-04"


def test_an_operators_own_rendering_is_used(dag):
    class Loud(Echo):
        def _render(self, template, context, dag=None):
            return super()._render(template, context, dag).upper()

    assert run(Loud(task_id="t", value="day {{ ds }}")) == "DAY 2026-03-04"


def test_an_object_is_rendered_once_and_only_if_it_names_its_fields(dag):
    shared = SimpleNamespace(template_fields=("text", "itself"), text="{{ params.a }}")
    shared.itself, plain = shared, SimpleNamespace(text="{{ ds }}", resolve=False)
    run(Echo(task_id="t", value=[shared, shared, plain]), params={"a": "{{ ds }}"})
    assert (shared.text, plain.text) == ("{{ ds }}", "{{ ds }}")


def test_a_field_that_fails_is_named(dag, caplog):
    with pytest.raises(jinja2.UndefinedError):
        run(Echo(task_id="t", value={"a": "{{ nope }}"}))
    assert "the field 'value' of 't'" in caplog.text


def test_a_field_that_the_operator_lacks_is_named():
    class Typo(Echo):
        template_fields = ("valeu",)

    with pytest.raises(AttributeError, match="'valeu' is a template field, but Typo"):
        run(Typo(task_id="t"))


def test_files_are_read_early_if_they_exist(dag):
    Path("a.sql").write_text("\ufeffselect '{{ ds }}'")
    Echo(task_id="one", value="a.sql"), Echo(task_id="many", value=["a.sql", "later.sql", 1])
    dag.resolve_template_files()
    assert dag["one"].value == "select '{{ ds }}'"
    assert dag["many"].value == ["select '{{ ds }}'", "later.sql", 1]


@pytest.mark.parametrize("name", ["a-{{ ds }}.sql", "/elsewhere/a-2026-03-04.sql"])
def test_a_files_name_is_taken_as_it_is_and_looked_for_on_the_search_path(dag, name):
    Path("a-2026-03-04.sql").write_text("select 1")
    with pytest.raises(jinja2.TemplateNotFound):
        run(Echo(task_id="t", value=name))


def test_without_a_dag_a_file_keeps_its_name_and_an_unknown_name_is_blank():
    (operator := Echo(task_id="t", value="a.sql")).resolve_template_files()
    assert (operator.value, run(Echo(task_id="t", value="[{{ nope }}]"))) == ("a.sql", "[]")


@pytest.mark.parametrize(
    ("of_dag", "of_task", "expected"),
    [
        (True, None, [42, "007", None]),
        (True, False, ["42", "007", ""]),
        (False, True, [42, "007", None]),
    ],
)
def test_the_task_or_else_its_dag_asks_for_native_values(of_dag, of_task, expected):
    with DAG("d", render_template_as_native_obj=of_dag):
        operator = Echo(task_id="t", value=["42", "007", ""], render_template_as_native_obj=of_task)
    assert run(operator) == expected


def test_each_task_has_params_of_its_own_at_any_depth():
    with DAG("d", params={"job": {"table": None}, "n": Param(1, type="integer")}) as dag:
        for name in ("orders", "users"):
            Echo(task_id=name).params["job"]["table"] = name
    dag["users"].params.get_param("n").resolve(9)
    assert [owner.params.dump() for owner in (*dag.tasks, dag)] == [
        {"job": {"table": "orders"}, "n": 1},
        {"job": {"table": "users"}, "n": 9},
        {"job": {"table": None}, "n": 1},
    ]


def test_params_in_default_args_win_and_are_left_as_they_were():
    shared = {"params": {"a": 1}}
    with DAG("d", default_args=shared, params={"b": 2}):
        first = Echo(task_id="x", default_args=shared, params={"a": 5, "c": 3})
        second = Echo(task_id="y", params={"a": 7})
    assert (first.params, second.params) == ({"a": 1, "b": 2, "c": 3}, {"a": 7, "b": 2})
    assert shared == {"params": {"a": 1}}


def test_resources_and_documents_are_converted():
    Path("notes.md").write_text("Hello")
    assert [DAG("d", doc_md=name).doc_md for name in ("notes.md", "no.md")] == ["Hello", "no.md"]
    resources = Echo(task_id="t", resources={"cpus": 2}).resources
    assert (resources.cpus.qty, resources.ram.qty) == (2, 512)
