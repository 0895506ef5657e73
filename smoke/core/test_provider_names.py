"""Every core name that this minor's locked providers use in a task is there."""

import inspect

import airflow
import expected
import pytest
import surface

MINOR = airflow.__version__.rpartition(".")[0]


def is_there(name):
    value = airflow
    for word in name.split(".")[1:]:
        if not inspect.ismodule(value):
            break
        try:
            value = getattr(__import__(value.__name__, fromlist=[word]), word)
        except (AttributeError, ImportError):
            return False
    return True


def needs(minor):
    file = expected.FOLDER / f"names-{minor}.txt"
    assert file.exists(), expected.RECORD
    return dict(line.split(" # ") for line in file.read_text("utf-8").splitlines()[1:])


def test_the_names_that_providers_use_are_there():
    problems = []
    for need, user in needs(MINOR).items():
        found = "there" if any(map(is_there, need.split(" or "))) else "absent"
        # Real Airflow may lack what is listed too, as a provider can import a name that is gone.
        is_excused = not expected.IS_SHIM and f"import {need}" in expected.PINS
        if not is_excused and (problem := expected.difference(f"import {need}", "there", found)):
            module = need.partition(" ")[0].rpartition(".")[0]
            problems.append(f"{surface.file_of(module)}: {problem}. {user} uses it.")
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)


def test_each_name_that_is_listed_as_absent_is_still_used():
    minors = (file.stem.removeprefix("names-") for file in expected.FOLDER.glob("names-*.txt"))
    used = {f"import {need}" for minor in minors for need in needs(minor)}
    assert [key for key in expected.PINS if key.startswith("import ") and key not in used] == []
