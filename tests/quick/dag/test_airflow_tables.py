import pytest

from leoflow_compat.dag import derivation, tables


@pytest.mark.parametrize(
    ("name", "distribution"),
    [
        ("yaml.safe_load", "pyyaml"),
        ("python-slugify", "python-slugify"),
        ("google.protobuf.json_format", "protobuf"),
        ("airflow.providers.common.sql.hooks.sql", "apache-airflow-providers-common-sql"),
        ("google.cloud.storage", None),
        ("airflow.providers.postgres", None),
        ("pandas", None),
    ],
)
def test_a_name_leads_to_the_package_that_came_with_airflow(name, distribution):
    assert tables.came_with_airflow(name) == distribution


def test_a_shared_folder_is_no_distributions_module():
    sources = ["a/__init__.py", "a/b/__init__.py", "ns/c/__init__.py", "ns/c/d.py", "e.abi3.so"]
    assert set(derivation.top_modules(sources)) == {"a", "ns.c", "e"}
