import random
import re

import pytest

from leoflow_compat.dag import leoflow_yaml
from leoflow_compat.errors import CompatError

CLEAN = """\
dag_id: sales
python_version: "3.10"
airflow_compat: true
owner: Zoë
dependencies:
  - pandas==2.1.0
  - apache-airflow-providers-http
"""


def read(tmp_path, text):
    path = tmp_path / "leoflow.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    found = leoflow_yaml.read(path)
    listed = [str(each) for each, _ in found.requirements()]
    return found.dag_id, found.dag_file, found.python_version, found.opts_out, listed


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('"3.10"', "3.10"),
        CLEAN.replace("true", "Yes"),
        CLEAN.replace("\n", "  # why\n\n"),
        CLEAN.replace("pandas==2.1.0", "' pandas == 2.1.0 '") + "  -\n",
        f"---\n{CLEAN}---\n",
        CLEAN + "a_later_key: {of: leoflow}\ndag_source:\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, text):
    dependencies = ["pandas==2.1.0", "apache-airflow-providers-http"]
    assert read(tmp_path, text) == ("sales", tmp_path / "dag.py", "3.10", False, dependencies)


def test_absent_keys_take_leoflows_defaults(tmp_path):
    assert read(tmp_path, "dag_id: 2024\ndependencies:\n") == (
        "2024",
        tmp_path / "dag.py",
        "3.11",
        False,
        [],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected keys and values"),
        ("- a", "expected keys and values"),
        ("a: [", "not valid YAML"),
        ("a:\n\t- b", ":2: not valid YAML"),
        ("a: \x00", "not valid YAML"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        (CLEAN + "dependencies: []", ":8: dependencies appears twice"),
        ("airflow-compat: true", "Did you mean airflow_compat?"),
        ("dependancies: [a]", "Did you mean dependencies?"),
        ('airflow_compat: "false"', "true or false"),
        ("dependencies: pandas", "must be a list"),
        ("dependencies:\n  - pandas: 2", ":2: a dependency must be text"),
        ("dependencies: [pandas=2]", "not a requirement"),
        ("dependencies: [--no-deps]", "not a requirement"),
        ("dependencies: [-r other.txt]", "not a requirement"),
        ("dependencies: [pandas --pre]", "not a requirement"),
        ('dependencies: ["a @ file:///a.whl\\n--no-index"]', "not a requirement"),
        ("connectors: postgres", "must be a list"),
        ("conectors: [postgres]", "Did you mean connectors?"),
        ("dbt: transform", "dbt must hold keys and values"),
        ("python_version: --help", 'look like "3.11"'),
        pytest.param("a: " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 300_000, "longer than the limit", id="long"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(CompatError, match=re.escape(message)):
        read(tmp_path, text)


def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path):
    rng, refused = random.Random(7), 0
    for _ in range(500):
        text = list(CLEAN)
        for _ in range(rng.randint(1, 4)):
            text[rng.randrange(len(text))] = rng.choice(":-[]{}&*!|>'\"#?\n\t ~")
        try:
            read(tmp_path, "".join(text))
        except CompatError as error:
            refused += str(error).startswith(str(tmp_path / "leoflow.yaml"))
    assert 100 < refused < 500


def test_connectors_are_providers_and_false_opts_out(tmp_path):
    *_, opts_out, listed = read(tmp_path, "connectors: [gcp, aws, mssql]\nairflow_compat: no")
    names = [each.removeprefix("apache-airflow-providers-") for each in listed]
    assert (opts_out, names) == (True, ["google", "amazon", "microsoft-mssql"])


def test_the_new_name_wins_and_a_dbt_project_has_no_dag_file(tmp_path):
    (tmp_path / "leoflow.yaml").write_text("dag_id: old")
    (tmp_path / "dexaflow.yaml").write_text("dag_id: new\ndbt: {project: transform}")
    found = leoflow_yaml.read(tmp_path)
    assert (found.dag_id, found.dag_file) == ("new", None)
    assert found.dbt_projects == {"": ("transform", 2)}
