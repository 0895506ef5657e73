"""What imports, from where, and what is said of the rest."""

import importlib
import importlib.util
import re
from pathlib import Path

import airflow
import pytest
from airflow.providers.common.compat import sdk as compat


def last_error(done):
    return re.split(r"^(?=\w+Error: )", done.stderr, flags=re.M)[-1]


def test_every_module_and_lazy_name_imports():
    root = Path(airflow.__file__).parent
    for file in root.rglob("*.py"):
        parts = file.relative_to(root.parent).with_suffix("").parts
        if "providers" not in parts:
            module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
            needs_provider = {"hooks", "operators", "sensors"} & set(parts)
            names = () if needs_provider else getattr(module, "__all__", ())
            assert [name for name in names if not hasattr(module, name)] == []


@pytest.mark.parametrize(
    ("old", "name"),
    [
        ("airflow", "DAG"),
        ("airflow.configuration", "conf"),
        ("airflow.decorators", "task"),
        ("airflow.exceptions", "AirflowSkipException"),
        ("airflow.hooks.base", "BaseHook"),
        ("airflow.models", "BaseOperator"),
        ("airflow.models.baseoperator", "chain"),
        ("airflow.utils.log.secrets_masker", "redact"),
    ],
)
def test_an_old_path_gives_the_same_object(old, name):
    assert getattr(importlib.import_module(old), name) is getattr(compat, name)


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("import airflow.jobs.job", "ModuleNotFoundError: No module named 'airflow.jobs'"),
        (
            "from airflow.utils import db",
            "ImportError: cannot import name 'db' from 'airflow.utils'",
        ),
        (
            "import airflow.sdk.exceptions as m; del m.TaskDeferred; m.TaskDeferred",
            "AttributeError: module 'airflow.sdk.exceptions' has no attribute 'TaskDeferred'",
        ),
    ],
)
def test_a_missing_name_that_airflow_has_is_blamed_on_the_shim(script, statement, error):
    assert last_error(script(statement)).startswith(f"{error}: the Leoflow shim lacks it")


@pytest.mark.parametrize(
    ("statement", "ending"),
    [
        ("import airflow.datasets", "'airflow.datasets': Airflow 3 has no such module"),
        ("import airflow.jobs.nonsense", "'airflow.jobs': Airflow 3 has no such module"),
        ("from airflow.sdk import Dag", "cannot import name 'Dag' from 'airflow.sdk'"),
        ("import airflow; airflow.X", "module 'airflow' has no attribute 'X'"),
    ],
)
def test_a_name_that_airflow_lacks_too_is_not(script, statement, ending):
    assert last_error(script(statement)).endswith(f"{ending}\n")


def test_probing_for_a_missing_name_raises_nothing():
    assert not hasattr(airflow.sdk, "X")
    assert importlib.util.find_spec("airflow.jobs") is None
    assert importlib.util.find_spec("airflow.providers.nosuch") is None


@pytest.mark.parametrize(
    ("module", "absent", "provider"),
    [
        ("postgres.hooks.postgres", "postgres", "postgres"),
        ("http.hooks.http", "http", "http"),
        ("standard.operators.trigger_dagrun", "standard", "standard"),
        ("microsoft.azure.hooks.wasb", "microsoft", "microsoft-azure"),
    ],
)
def test_a_missing_provider_gives_the_line_to_add(script, module, absent, provider):
    assert last_error(script(f"from airflow.providers.{module} import X")) == (
        f"ModuleNotFoundError: No module named 'airflow.providers.{absent}'. "
        f"Add this line under `dependencies:` in leoflow.yaml:\n"
        f"  - apache-airflow-providers-{provider}\n"
    )


def test_an_installed_provider_is_not_blamed_for_a_typo():
    with pytest.raises(ModuleNotFoundError, match=r"^No module named '[\w.]*\.hoks'$"):
        importlib.import_module("airflow.providers.http.hoks.http")


def test_four_operators_need_no_provider_and_little_else(script):
    done = script("""
        import sys
        from airflow.providers.http.operators.http import HttpOperator
        from airflow.providers.standard.operators.bash import BashOperator
        from airflow.providers.standard.operators.empty import EmptyOperator
        from airflow.operators.python import PythonOperator
        from airflow.sdk import DAG

        with DAG("d") as dag:
            first = [BashOperator(task_id="b", bash_command="true"), HttpOperator(task_id="h")]
            first >> PythonOperator(task_id="p", python_callable=int) >> EmptyOperator(task_id="e")
        print([task.task_id for task in dag.topological_sort()])
        print({"asyncio", "importlib.metadata", "inspect", "jinja2"} & set(sys.modules))
    """)
    assert done.stdout == "['b', 'h', 'p', 'e']\nset()\n"


def test_a_sensor_whose_provider_is_absent_loads_and_names_it_when_it_runs(script):
    done = script("""
        from airflow.providers.standard.sensors.filesystem import FileSensor
        from airflow.sdk import DAG, task

        with DAG("d"):
            sensor = FileSensor(task_id="s", filepath=task(task_id="a")(lambda: 1)(), timeout=5)
        print(sensor.upstream_task_ids)
        sensor.execute({})
    """)
    assert done.stdout == "{'a'}\n"
    assert done.stderr.endswith("  - apache-airflow-providers-standard\n")


@pytest.mark.parametrize("package", ["airflow", "airflow.models", "airflow.sdk"])
def test_type_checkers_are_told_of_the_same_lazy_names(package):
    module = importlib.import_module(package)
    stub = Path(f"{airflow.__path__[0]}-stubs", *package.split(".")[1:], "__init__.pyi").read_text()
    assert sorted(re.findall(r" as (\w+)", stub)) == module.__all__


def test_an_installed_provider_wins_over_the_stand_in():
    from airflow.providers.http.operators.http import HttpOperator

    assert hasattr(HttpOperator, "paginate_sync")


def test_postgres_without_sqlalchemy_names_it_and_does_not_change_driver(script):
    source = """
        import sys
        sys.modules["sqlalchemy"] = None
        import airflow.providers.postgres.hooks.postgres
    """
    assert script(source, installed=True).stderr.endswith("leoflow.yaml:\n  - sqlalchemy>=2\n")


def test_an_email_is_built_with_its_hidden_recipients_left_out():
    from airflow.utils.email import build_mime_message

    Path("rows.csv").write_text("a,b")
    message, recipients = build_mime_message(
        "me@x.test", "a@x.test; b@x.test", "Grüße", "<b>hi</b>", ["rows.csv"], bcc=["c@x.test"]
    )
    assert recipients == ["a@x.test", "b@x.test", "c@x.test"]
    assert "c@x.test" not in message.as_string()
    assert [part.get_payload(decode=True).strip() for part in message.iter_parts()] == [
        b"<b>hi</b>",
        b"a,b",
    ]
