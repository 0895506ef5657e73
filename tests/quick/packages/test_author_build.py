"""What is read from a built wheel and pyproject.toml. Here uv only hands over a made-up wheel."""

import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from leoflow_compat.errors import CompatError
from leoflow_compat.packages import author_build
from leoflow_compat.system.uv import Python


@pytest.fixture
def build(sandbox, tmp_path):
    def built(*requires, metadata=(), pyproject="", files=("acme/__init__.py",), extras=()):
        # Each line of `metadata` rides on a requirement's.
        lines = [*requires, "\n".join(["apache-airflow", *metadata])]
        wheel = sandbox.wheel("acme", "1.0", dict.fromkeys(files, ""), lines)
        sandbox.write("pyproject.toml", pyproject)
        uv = SimpleNamespace(
            python=Python("python", "3.11.7"),
            scratch=lambda _: Path(tempfile.mkdtemp(dir=tmp_path)),
            run=lambda *words, doing: shutil.copy(wheel, words[words.index("--out-dir") + 1]),
        )
        return author_build.build(uv, sandbox.root, tmp_path / "home", extras=extras, caches=[])

    return built


def test_the_tests_get_their_extra_and_their_group_on_any_airflow(build):
    package = build(
        'responses; extra == "test"',
        'tomli; extra == "test" and python_version < "3.11"',
        'apache-airflow[postgres]==3.1.0; extra == "test"',
        'mypy; extra == "dev"',
        metadata=["Provides-Extra: test", "Provides-Extra: dev"],
        pyproject="""
            [dependency-groups]
            Tests = [{include-group = "base"}, "apache-airflow-core==3.1.0"]
            base = ["moto>=5"]
        """,
    )
    assert package.test_lists == ("the test extra", "the tests group")
    wanted = ("responses", "apache-airflow[postgres]", "moto>=5", "apache-airflow")
    assert package.test_packages[2:] == wanted


def test_a_dev_list_counts_where_there_is_none_for_tests(build):
    assert "moto" in build(pyproject='[dependency-groups]\ndev = ["moto"]').test_packages


@pytest.mark.parametrize(
    ("requirement", "admitted"),
    [
        ("Apache_Airflow>=3.1,<3.3", ["3.1.8", "3.2.2"]),
        ("apache-airflow-core>=3.3", ["3.3.2"]),
        ("apache-airflow-task-sdk~=1.1.0", ["3.1.8"]),
        ('apache-airflow<3; python_version < "3.10"', ["3.1.8", "3.2.2", "3.3.2"]),
    ],
)
def test_a_requirement_on_any_part_of_airflow_leaves_releases_out(build, requirement, admitted):
    package = build(requirement)
    versions = ["3.1.8", "3.2.2", "3.3.2"]
    assert [v for v in versions if not package.excluding(SimpleNamespace(version=v))] == admitted


def test_another_providers_module_is_not_the_authors_own(build):
    package = build(files=["airflow/providers/__init__.py", "airflow/providers/acme/__init__.py"])
    assert package.is_own("airflow.providers.acme.gone")
    assert not package.is_own("airflow.providers.acme_two")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"files": ["acme/data.json"]}, "holds no module"),
        ({"files": ["airflow/__init__.py"]}, "would replace Airflow's own"),
        ({"metadata": ["Requires-Python: >=3.12"]}, "requires Python >=3.12, not 3.11.7"),
        ({"metadata": ["Provides-Extra: pandas"], "extras": ["panda"]}, "Did you mean pandas?"),
        ({"pyproject": "[project"}, "not valid TOML"),
        ({"pyproject": "dependency-groups = 1"}, "must be a table"),
        ({"pyproject": '[dependency-groups]\ntest = [{include-group = "gone"}]'}, "gone"),
        ({"pyproject": '[dependency-groups]\ntest = ["a b"]'}, "dependency-groups: "),
    ],
)
def test_an_unusable_package_is_an_error_that_says_why(build, given, message):
    with pytest.raises(CompatError, match=message):
        build(**given)
