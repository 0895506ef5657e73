import pytest

from leoflow_compat.results.result import TestOutcome
from leoflow_compat.run.reference import ReferenceCache, ReferenceRun

INPUTS = dict.fromkeys(["pins", "smoke", "python", "servers", "shim", "harness", "gaps"], "1")


def run(**fields):
    case = TestOutcome(**{"name": "a", "outcome": "passed", **fields})
    return ReferenceRun(cases=[case], other_releases=["x==1"])


@pytest.fixture
def references(tmp_path):
    references = ReferenceCache(tmp_path, [])
    references.save("demo-3.2", INPUTS, run())
    return references


@pytest.mark.parametrize("name", ["shim", "harness", "gaps"])
def test_a_run_outlives_what_cannot_change_it(references, name):
    assert references.get("demo-3.2", INPUTS | {name: "2"}) == run()


@pytest.mark.parametrize("name", ["pins", "smoke", "python", "servers"])
def test_a_run_is_not_recalled_for_other_inputs(references, name):
    assert references.get("demo-3.2", INPUTS | {name: "2"}) is None


def test_a_run_is_not_recalled_for_another_cell_or_other_arguments(references, tmp_path):
    assert references.get("demo-3.3", INPUTS) is None
    assert ReferenceCache(tmp_path, ["-k", "a"]).get("demo-3.2", INPUTS) is None


@pytest.mark.parametrize("fatal", [False, True])
def test_a_failure_is_never_recalled_and_ends_the_trust_in_an_earlier_pass(references, fatal):
    references.save("demo-3.2", INPUTS, run(outcome="failed", fatal=fatal))
    assert references.get("demo-3.2", INPUTS) is None


def test_a_departure_that_fails_as_it_is_meant_to_is_recalled(references):
    departs = run(outcome="failed", departure="why")
    references.save("demo-3.2", INPUTS, departs)
    assert references.get("demo-3.2", INPUTS) == departs


def test_a_damaged_run_is_as_good_as_none(references, tmp_path):
    [path] = tmp_path.iterdir()
    path.write_text(path.read_text()[:30])
    assert references.get("demo-3.2", INPUTS) is None
