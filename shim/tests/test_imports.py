"""What imports, from where, and what is said of the rest."""

import contextlib
import importlib
import importlib.metadata
import importlib.util
import pkgutil
import re
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest import mock

import airflow
import pytest
from airflow._leoflow import requirements
from airflow.providers.common.compat import sdk as compat
from airflow.providers_manager import ProvidersManager
from airflow.sdk.io import has_fs
from airflow.utils.deprecation_tools import add_deprecated_classes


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


@pytest.mark.parametrize(
    "family", ["apache", "atlassian", "cncf", "common", "dbt", "ibm", "microsoft"]
)
def test_a_provider_in_a_family_has_both_names_in_its_distribution(family):
    module = f"airflow.providers.{family}.own.hooks.own"
    assert requirements.distribution(module) == f"apache-airflow-providers-{family}-own"
    assert not requirements.names_provider("airflow.providers.")


@pytest.mark.parametrize(
    ("module", "message"),
    [("absent.inner", "'absent', which I need. Add .* - pkg$"), ("absent_not", "'absent'$")],
)
def test_only_a_package_that_is_itself_missing_is_asked_for(monkeypatch, tmp_path, module, message):
    Path("absent_not.py").write_text("import absent")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ModuleNotFoundError, match=re.compile(message, re.S)):
        requirements.need(module, "I need", "pkg")


@pytest.mark.parametrize(
    ("version", "refused"), [("3.0.6", False), ("3.1.0", False), ("3.2.0", True), ("3.10.0", True)]
)
def test_postgres_needs_sqlalchemy_2_where_airflow_has_it(monkeypatch, version, refused):
    monkeypatch.setitem(sys.modules, "sqlalchemy", SimpleNamespace(__version__="1.4.54"))
    monkeypatch.setattr(requirements, "version", version)
    for other in ("ftp.hooks.ftp", "redis.hooks.redis"):
        requirements.check(f"airflow.providers.{other}")
    refusal = pytest.raises(ImportError, match=r"(?s)1.4.54 is older.*- sqlalchemy>=2$")
    with refusal if refused else contextlib.nullcontext():
        requirements.check("airflow.providers.postgres.hooks.postgres")


def test_the_standard_providers_undeclared_need_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "lazy_object_proxy", None)
    for other in ("bash", "weekday"):
        requirements.check(f"airflow.providers.standard.operators.{other}")
    with pytest.raises(ModuleNotFoundError, match=r"- lazy-object-proxy$"):
        requirements.check("airflow.providers.standard.operators.python")


@pytest.mark.parametrize(
    ("absent", "use", "package"),
    [
        ("babel.dates", lambda: airflow.sdk.macros.ds_format_locale("", "", ""), "babel"),
        ("pendulum", lambda: airflow.sdk.macros.datetime_diff_for_humans(None), "pendulum"),
        ("yaml", lambda: airflow.sdk.macros.yaml.safe_load, "pyyaml"),
    ],
)
def test_a_macro_names_the_package_that_it_lacks(monkeypatch, absent, use, package):
    monkeypatch.setitem(sys.modules, absent, None)
    with pytest.raises(ModuleNotFoundError, match=f"- {package}$"):
        use()


def test_what_else_lies_on_the_path_does_not_mix_with_the_shim(script):
    for name in ("other/airflow/__init__.py", "other/airflow/providers/own/__init__.py"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    Path("left/airflow/providers/standard").mkdir(parents=True)
    Path("editable.py").write_text("print('editable')")
    done = script("""
        import importlib.util, sys
        sys.path += ["other", "left"]
        import airflow.providers.standard.operators.empty as empty

        class Editable:
            def find_spec(name, *_):
                if name == "airflow.providers.edited":
                    return importlib.util.spec_from_file_location(name, "editable.py")

        sys.meta_path.insert(1, Editable)
        import airflow.providers.edited
        print(importlib.util.find_spec("airflow.providers.own"), hasattr(empty, "__wrapped__"))
        empty.Other
    """)
    assert done.stdout == "editable\nNone False\n"
    assert "'Other': the Leoflow shim's stand-in lacks it. Add this line" in last_error(done)


def test_a_special_name_is_missing_without_comment():
    with pytest.raises(AttributeError, match=r"no attribute '__version__'$"):
        _ = airflow.utils.__version__


def test_the_installed_providers_are_listed_with_their_hooks_and_dialects():
    manager, package = ProvidersManager(), "apache-airflow-providers-postgres"
    assert manager.providers[package].version == importlib.metadata.version(package)
    assert manager.dialects["postgresql"][::2] == ("postgresql", package)
    assert manager.hooks["postgres"][1:] == (
        "postgres_conn_id",
        package,
        "Postgres",
        "postgres",
        True,
    )
    assert ("http" in manager.hooks, "ftp" in manager.hooks) == (True, False)
    assert len(manager.hooks) == len(set(manager.hooks)) > 3
    assert manager.find_task_decorator("virtualenv").__name__ == "virtualenv_task"


def test_a_broken_provider_is_passed_over_and_the_next_gives_its_file_systems(script):
    Path("own-1.dist-info").mkdir()
    Path("own-1.dist-info/METADATA").write_text("Name: own\nVersion: 1")
    Path("own-1.dist-info/entry_points.txt").write_text(
        "[apache_airflow_provider]\na = absent:info\nb = own:info"
    )
    Path("own.py").write_text(
        "schemes = ['own']\nget_fs = lambda conn_id: conn_id\n"
        "info = lambda: {'package-name': 'own', 'filesystems': ['own', 'json']}"
    )
    source = (
        "import airflow.sdk.io as io; print(io.get_fs('own', 'c')); io.get_fs('own', 'c', {1: 2})"
    )
    done = script(source, installed=True)
    assert done.stdout.endswith("Cannot load absent:info: No module named 'absent'\nc\n")
    assert last_error(done).startswith("TypeError")


@pytest.mark.parametrize(
    ("name", "hint"), [("virtualenv", "- apache-airflow-providers-standard"), ("x", "declares it.")]
)
def test_a_missing_decorator_says_where_it_comes_from(monkeypatch, name, hint):
    monkeypatch.setattr(ProvidersManager, "find_task_decorator", lambda *_: None)
    with pytest.raises(AttributeError, match=f"{hint}$"):
        getattr(airflow.sdk.task, name)


def test_a_name_that_has_moved_warns_at_the_line_that_uses_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "own.old", module := ModuleType("own.old"))
    add_deprecated_classes({"old": {"a": "re.compile"}}, "own")
    with pytest.warns(FutureWarning, match="own.old.a has moved to re.compile") as warned:
        assert module.a is re.compile
    assert warned[0].filename == __file__


@pytest.mark.parametrize("package", ["hooks", "operators", "sensors"])
def test_each_old_path_leads_to_its_providers_class(package):
    for found in pkgutil.iter_modules(importlib.import_module(f"airflow.{package}").__path__):
        module = importlib.import_module(f"airflow.{package}.{found.name}")
        for name in getattr(module, "__all__", ()):
            try:
                reached = getattr(module, name).__name__
            except ModuleNotFoundError as error:
                reached = error.name
            # These are not installed here.
            assert reached in (name, "airflow.providers.smtp", "anyio", "pendulum")


def test_the_list_of_airflows_names_and_the_providers_are_each_read_once():
    def probe():
        return hasattr(airflow.sdk, "X"), ProvidersManager().providers, has_fs("x")

    before = probe()
    with (
        mock.patch("builtins.open", side_effect=AssertionError),
        mock.patch("importlib.metadata.entry_points", side_effect=AssertionError),
        mock.patch.object(ProvidersManager, "filesystem_module_names", None),
    ):
        assert probe() == before


@pytest.mark.parametrize("module", ["airflow.sdk.yaml", "airflow.sdk.execution_time.macros"])
def test_a_module_that_lends_names_lends_no_special_one(module):
    assert not hasattr(importlib.import_module(module), "__version__")


def test_a_listener_is_marked_for_airflows_plugin_manager():
    from airflow.listeners import hookimpl

    assert hookimpl.project_name == "airflow"
