"""What the parser makes of the imports in an author's files, and in installed packages."""

import json
from pathlib import Path

import pytest
from airflow._leoflow.parser import environment, packages, providers, source, task_imports
from airflow._leoflow.parser.policy import POLICIES, policy_for
from airflow._leoflow.parser.source import Import


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return str(Path(next(iter(files))).absolute())


def imports_in(text):
    return source.imports_of(write({"dag.py": text}))


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        ("import m", ""),
        ("class C:\n import m", ""),
        ("for _ in x:\n import m", ""),
        ("async def f():\n import m", ""),
        ("if x: import m", "conditional"),
        ("if x: pass\nelse: import m", "conditional"),
        ("if TYPE_CHECKING: import a\nelse: import m", "conditional"),
        ("if ANY: import m", "conditional"),
        ("if x:\n def f(): import m", ""),
        ("def f():\n if x: import m", ""),
        ("def f():\n if sys.platform == 'x': import m", "conditional"),
        ("def f():\n if sys.version_info:\n  if x: import m", "conditional"),
        ("def f():\n sys.path.append(x)\n import m", "conditional"),
        ("def f():\n sys.exit, os.path, sys.path\n import m", "conditional"),
        ("def f():\n sys.exit, os.path, path, (sys, path), sys.x.path\n import m", ""),
        ("with suppress(ImportError): import m", "optional"),
        ("with suppress(Exception): import m", "optional"),
        ("with suppress(ImportError):\n with x: import m", "optional"),
        ("with suppress(OSError): import m", ""),
        ("with raises(ImportError): import m", ""),
        ("try: import m\nexcept ModuleNotFoundError: pass", "optional"),
        ("try: import m\nexcept BaseException: pass", "optional"),
        ("try: import m\nexcept: pass", "optional"),
        ("try: import m; a = 1; from b import c\nexcept Exception: pass", "optional"),
        ("try: import m; f()\nexcept ImportError: pass", "optional"),
        ("try: import m; f()\nexcept Exception: pass", ""),
        ("try: import m\nexcept OSError: pass", ""),
        ("try: import m\nexcept ImportError: a; b; raise", ""),
        ("try: import m\nexcept ImportError: pass\nexcept Exception: raise", "optional"),
        ("try: import a\nexcept ImportError: import m", "conditional fallback_for"),
        ("try: import a\nexcept OSError: import m", "conditional"),
        ("try: import a\nexcept ImportError: pass\nelse: import m", "optional conditional"),
        ("try: import a\nexcept OSError: pass\nelse: import m", "conditional"),
        ("try: import a\nexcept ImportError: pass\nfinally: import m", ""),
        ("def f():\n try: import a\n except ImportError: import m", "fallback_for"),
    ],
)
def test_the_code_around_an_import_tells_whether_it_must_succeed(text, traits):
    [found] = [each for each in imports_in(text) if each.module == "m"]
    known = ("optional", "conditional", "fallback_for")
    assert [trait for trait in known if getattr(found, trait)] == traits.split()


def test_each_imported_name_has_its_path_its_level_and_its_functions():
    found = imports_in("import a.b\nfrom a import *\n@x\ndef f():\n def g(): from .. import c")
    assert [(each.path, each.level, each.line) for each in found] == [
        ("a.b", 0, 1),
        ("a", 0, 2),
        (".c", 2, 5),
    ]
    assert found[2].functions == (("f", 3, True), ("g", 5, False))


def test_a_function_can_be_named_in_four_ways():
    file = write({"dag.py": "from m import a\nb, x.c, 'd', 1"})
    assert source.names_in([file]) == {"a", "b", "c", "d", "x"}


@pytest.mark.parametrize(
    ("statement", "files"),
    [
        ("import lib.deep.own", ["lib/__init__.py", "lib/deep/own.py"]),
        ("from . import own", ["lib/deep/own.py"]),
        ("from ..near import x", ["lib/near.py"]),
        ("from ... import top", ["top.py"]),
        ("import near", []),
    ],
)
def test_an_import_leads_to_the_authors_files_that_it_runs(tmp_path, statement, files):
    others = dict.fromkeys(["lib/__init__.py", "lib/near.py", "top.py"], "")
    [found] = source.imports_of(write({"lib/deep/own.py": statement, **others}))
    assert list(source.local_files(found, [str(tmp_path)])) == [str(tmp_path / f) for f in files]


def test_a_helpers_import_counts_if_its_function_may_be_called(tmp_path):
    helper = """import top
@x
def decorated(): import a
def __call__(): import b
def execute(): import c
def named():
    def inner(): import d
def _unused(): import no
def other(): import no
if x: import no
"""
    file = write({"dag.py": "from helper import named\ndef own(): import e", "helper.py": helper})
    found = task_imports.reachable(file, [str(tmp_path)], [], [])
    assert sorted(each.module for each in found) == [*"abcde", "helper", "top"]


def test_a_relative_import_is_tried_from_its_package_if_that_has_loaded():
    file = json.decoder.__file__
    tried = [Import("scanner", "make_scanner", 1, file), Import("", "absent", 1, "unloaded.py")]
    failing = [Import("absent", "x", 1, file), Import("json", "x", 2, file)]
    assert [each for each, _ in task_imports.failures(tried + failing)] == failing


def test_what_is_absent_is_found_through_the_errors_causes():
    file = write({"dag.py": "import json\nimport absent.inner, absently.x\nimport absent.other"})
    with pytest.raises(ImportError) as first:
        exec(compile(Path(file).read_text(), file, "exec"))
    middle = OSError("Add this line under `dependencies:` in leoflow.yaml:\n  - some-pkg>=1")
    last = ImportError("It names no module.")
    last.__cause__, middle.__context__, first.value.__context__ = middle, first.value, last
    assert list(environment.absent_names(last)) == ["some-pkg", "absent", "absent.inner"]


def test_a_built_in_module_is_hidden_only_by_the_dags_own_file():
    write({"flows/sys.py": "", "flows/json/decoder.py": "", "flows/pytest.py": ""})
    for dag, hidden in (("dag", ["pytest"]), ("sys", ["pytest", "sys"])):
        found = environment.hidden_modules(f"flows/{dag}.py", ["flows"])
        assert sorted((each["kind"], Path(each["file"]).stem, each["line"]) for each in found) == [
            ("error", name, 1) for name in hidden
        ]


@pytest.mark.parametrize(
    ("module", "installed"),
    [("redis.hooks.redis", True), ("ftp.hooks.ftp", False), ("apache.kafka.hooks", False)],
)
def test_a_provider_is_installed_if_its_package_is_found(module, installed):
    assert providers.is_installed(f"airflow.providers.{module}") is installed


@pytest.mark.parametrize(
    ("release", "row"), [("0.0", 0), ("v0.0.9", 0), ("0.1", 1), ("0.2.0", 1), ("1.0", 1), (None, 1)]
)
def test_a_release_has_the_policy_of_the_last_row_before_it(release, row):
    assert policy_for(release) is POLICIES[row]


def install(name, files, *requires):
    folder = f"site/{name}-1.dist-info"
    described = [f"Name: {name}", "Version: 1", *(f"Requires-Dist: {each}" for each in requires)]
    record = "".join(f"{file},,\n" for file in files)
    write({f"{folder}/METADATA": "\n".join(described), f"{folder}/RECORD": record})
    write({f"site/{file}": text for file, text in files.items()})


def test_packages_are_read_for_what_airflow_would_have_brought(python):
    optional = "try: import yaml.optional\nexcept ImportError: import yaml.fallback\n"
    plugin = {
        "p/a.py": f"{optional}from . import yaml",
        "p/b.py": "from airflow.providers.standard.operators.bash import BashOperator\n"
        "from airflow.providers.ftp.hooks import ftp\nfrom airflow.sdk import ObjectStoragePath",
        "p/unrelated.py": "import other",
        **dict.fromkeys(["p/tests/a.py", "conftest.py", "p/a.pyi", "p/a.md"], "import yaml.unused"),
    }
    install("Own_Plugin", plugin, "Apache_Airflow>=3")
    install("listed", {"l.py": f"{optional}import yaml"}, "PyYAML ; extra == 'y'")
    install("unlisted", {"u.py": "import yaml"})
    install("apache_airflow_providers_x", {"x.py": "import yaml"}, "apache-airflow")
    Path("ask.json").write_text(json.dumps({"listed": ["listed"], "modules": ["yaml.loader"]}))
    run = f"import runpy, sys; sys.path.append('site'); runpy.run_module('{packages.__name__}', run_name='__main__')"  # noqa: E501

    found = json.loads(python("-c", run, "ask.json").stdout)

    assert found[0] == {"package": "listed", "module": "yaml", "extras": ["pyyaml"]}
    assert [(each["package"], each["module"], each["extras"]) for each in found[1:]] == [
        ("own-plugin", module, [])
        for module in (
            "airflow.providers.ftp.hooks.ftp",
            "airflow.sdk.ObjectStoragePath",
            "universal-pathlib",
            "upath",
            "yaml.optional",
        )
    ]


def test_a_file_is_read_once_for_its_imports_and_its_names():
    found = source.imports_of(file := write({"dag.py": "import a"}))
    Path(file).unlink()
    assert (source.imports_of(file) is found, source.names_in([file])) == (True, {"a"})
