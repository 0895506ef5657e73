import json

import pytest
from publishing import NIGHT, classes, command, declare, put, shards, statuses

CELL = "alpha-3.2-upstream"
UPSTREAM = '[upstream]\ntiers = ["official"]\nminors = ["3.2"]\nparts = { alpha = 2 }\n'


@pytest.fixture
def split(sandbox):
    declare(sandbox, ["alpha"])
    sandbox.append("matrix.toml", UPSTREAM)
    return sandbox


def put_part(folder, number, status="pass", **fields):
    rates = {kind: {"shim": number, "airflow": 3, "total": 4} for kind in ("hooks", "all")}
    hook = classes("alpha.hooks.a", f"Hook{number}", level="unit tests")
    reference = {"status": "confirmed", "tests": {"passed": 3}}
    path = put(folder, CELL, status, rates=rates, classes=hook, reference=reference, **fields)
    part = json.loads(path.read_text()) | {"cell": f"{CELL}.{number}"}
    path.unlink()
    (folder / f"{CELL}.{number}.json").write_text(json.dumps(part))


def entry(sandbox):
    command(sandbox, "report")
    entries = json.loads(sandbox.read("reports/support.json"))["cells"]
    return next(each for each in entries if each["cell"] == CELL)


def test_a_cell_has_a_verdict_only_once_all_its_parts_have_one(split):
    put_part(split.root / "reports/results", 1)
    assert entry(split)["status"] == "not-run"
    put_part(split.root / "reports/results", 2)
    found = entry(split)
    assert (found["status"], found["tests"]) == ("pass", {"passed": 2})
    assert found["rates"]["all"] == {"shim": 3, "airflow": 6, "total": 8}
    assert found["reference"]["tests"] == {"passed": 6}
    assert [each["name"] for each in split.result(CELL)["classes"]] == ["Hook1", "Hook2"]
    assert "| 3.2 | all | 1 of 1 | 0 | 8 | 6 / 8 (75.0%) | 3 / 6 (50.0%) |" in split.read(
        "reports/upstream.md"
    )


@pytest.mark.parametrize("status", ["known-gap", "fail", "error"])
def test_the_worst_part_gives_the_status(split, status):
    put_part(split.root / "reports/results", 1)
    put_part(split.root / "reports/results", 2, status)
    assert entry(split)["status"] == status


@pytest.mark.parametrize("name", ["pins", "shim"])
def test_parts_of_other_inputs_are_not_joined(split, name):
    put_part(split.root / "reports/results", 1)
    put_part(split.root / "reports/results", 2, inputs={name: "other"})
    assert entry(split)["status"] == "not-run"


@pytest.mark.parametrize(("arrived", "status"), [((1, 2), "pass"), ((2,), "not-run")])
def test_a_nightly_joins_the_parts_that_its_shards_ran(split, arrived, status):
    command(split, "nightly", "plan", "upstream", "--shards", "2")
    assert shards(split) == [[f"{CELL}.1"], [f"{CELL}.2"]]
    for number in arrived:
        put_part(split.root / NIGHT / "shards", number)
    command(split, "nightly", "report")
    assert statuses(split)[CELL] == status
