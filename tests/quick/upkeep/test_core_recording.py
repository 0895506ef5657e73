import ast
import json

import pytest
from sandbox import REPOSITORY

from leoflow_compat.config.project import Project
from leoflow_compat.upkeep import provider_imports, recording

PROJECT = Project(REPOSITORY)
RECORDED = REPOSITORY / "smoke" / "core" / "recorded"


@pytest.mark.parametrize("minor", PROJECT.matrix.minors)
def test_the_recorded_names_are_those_of_the_locked_providers(minor):
    first = (RECORDED / f"names-{minor}.txt").read_text("utf-8").partition("\n")[0]
    assert first == recording.heading(recording.locked_providers(PROJECT, minor)), "nox -s record"


def test_the_recorded_answers_are_the_newest_airflows():
    first = (RECORDED / "answers.jsonl").read_text("utf-8").partition("\n")[0]
    assert json.loads(first) == ["version", recording.core_cells(PROJECT)[-1].airflow.version]


def test_the_page_of_departures_has_the_checked_list():
    [(path, text)] = recording.departures_page(PROJECT, "core").items()
    assert path.read_text("utf-8") == text, "nox -s record"


def test_a_fallback_gives_a_choice_of_names_and_an_optional_import_gives_no_need():
    source = """
from airflow.providers.other import Hook
from airflow.sdk import DAG
try:
    from airflow.new import A, B
except ImportError:
    from airflow.old import A
try:
    import airflow.optional
except ImportError:
    pass
"""
    assert list(recording.needs(provider_imports.read(ast.parse(source), "3.2.2"))) == [
        ("airflow.sdk.DAG",),
        ("airflow.new.A", "airflow.old.A"),
        ("airflow.new.B", "airflow.old.A"),
    ]
