import pytest

from leoflow_compat.config.matrix import Gap
from leoflow_compat.results import diagnosis
from leoflow_compat.results.diagnosis import Observations, diagnose
from leoflow_compat.results.result import Missing, Rate, TestOutcome

CORE = Missing(name="airflow.x.Y", wanted_by="p.py:3", asker="provider", shim_file="shim/src/x.py")
THIRD_PARTY = Missing(name="yaml", wanted_by="p.py:4", asker="provider")


def passed(name="t.py::a", **fields):
    return TestOutcome(name=name, outcome="passed", **fields)


def failed(name="t.py::a", **fields):
    return TestOutcome(name=name, outcome="failed", **{"message": "Boom", **fields})


def skipped(name="t.py::a"):
    return TestOutcome(name=name, outcome="skipped")


def gap(*tests):
    return Gap(provider="p", tests=list(tests), reason="Because.")


@pytest.mark.parametrize(
    ("runs", "kind"),
    [
        (Observations([failed()], [failed()], [passed()]), "shim"),
        (
            Observations([failed("t.py", missing=CORE)], None, [passed(), skipped("t.py::b")]),
            "shim",
        ),
        (Observations([failed(missing=THIRD_PARTY)], None, [passed()]), "dependency"),
        (
            Observations([failed(missing=THIRD_PARTY)], None, [failed(missing=THIRD_PARTY)]),
            "dependency",
        ),
        (Observations([failed()], [failed()], [failed()]), "upstream"),
        (Observations([failed()], [failed()], [failed("t.py")]), "upstream"),
        (Observations([failed(missing=CORE)], None, [failed(missing=CORE)]), "upstream"),
        (Observations([failed()], [passed()]), "flaky"),
        (Observations([failed(missing=CORE)], None, [failed()]), "unknown"),
        (Observations([failed()], [failed()], [skipped()]), "unknown"),
        (Observations([failed()], [failed()], [passed("t.py::other")]), "unknown"),
        (Observations([failed()], [failed()], why_no_airflow="No reference."), "unknown"),
    ],
)
def test_the_evidence_decides_the_cause(runs, kind):
    found = diagnose(runs, [])
    assert (found.status, found.cause.kind) == ("fail", kind)


def test_a_test_that_only_the_shim_skips_is_the_shims_fault():
    runs = Observations([skipped(), passed("t.py::b")], None, [passed(), passed("t.py::b")])
    assert diagnose(runs, []).cause.kind == "shim"


def test_a_flaky_test_does_not_hide_a_real_fault():
    first = [failed("t.py::a"), failed("t.py::b")]
    found = diagnose(Observations(first, [passed(), failed("t.py::b")], [passed("t.py::b")]), [])
    assert [case.cause.kind for case in found.cases] == ["flaky", "shim"]
    assert found.cause.kind == "shim"


@pytest.mark.parametrize("cases", [[], [skipped()], [passed("import airflow", counted=False)]])
def test_running_nothing_is_never_a_pass(cases):
    assert diagnose(Observations(cases), []).status == "error"


@pytest.mark.parametrize("pattern", ["a[x]", "a*", "t.py::Suite::a[x]", "Suite::*"])
def test_a_gap_excuses_only_its_own_tests(pattern):
    covered = failed("t.py::Suite::a[x]")
    assert (
        diagnose(Observations([covered, passed("t.py::b")]), [gap(pattern)]).status == "known-gap"
    )
    assert diagnose(Observations([covered, failed("t.py::b")]), [gap(pattern)]).status == "fail"


def test_a_gap_that_names_an_error_excuses_no_other():
    named = [Gap(provider="p", tests=["*"], error="Boom", reason="Because.")]
    assert diagnose(Observations([failed()]), named).status == "known-gap"
    assert diagnose(Observations([failed(message="Bang")]), named).status == "fail"


def test_a_file_that_does_not_load_is_not_excused_by_one_test_that_airflow_fails():
    runs = Observations([failed("t.py")], None, [failed(), passed("t.py::b")])
    assert diagnose(runs, [], judged_against_airflow=True).status == "fail"


def test_a_gap_does_not_excuse_a_crash():
    assert diagnose(Observations([failed(fatal=True)]), [gap("a")]).status == "fail"


def test_a_gap_that_passes_is_flagged():
    assert diagnose(Observations([passed()]), [gap("a")]).closed_gaps == ["Because."]
    assert diagnose(Observations([passed()]), [gap("other")]).closed_gaps == []


def test_passing_only_on_the_shim_is_shown_unless_it_is_a_departure():
    plain = diagnose(Observations([passed()], None, [failed()]), []).reference
    assert (plain.status, plain.fail_only_there) == ("differs", ["t.py::a"])
    departure = diagnose(Observations([passed(departure="why")], None, [failed()]), []).reference
    assert (departure.status, departure.fail_only_there) == ("confirmed", [])


def test_a_relative_suite_excuses_what_airflow_fails_too():
    runs = Observations([failed(), passed("t.py::b")], None, [failed(), passed("t.py::b")])
    assert diagnose(runs, [], judged_against_airflow=True).status == "known-gap"


@pytest.mark.parametrize("here", [[skipped()], []])
def test_a_relative_suite_fails_a_test_that_only_airflow_ran(here):
    runs = Observations([*here, passed("t.py::b")], None, [passed(), passed("t.py::b")])
    assert diagnose(runs, [], judged_against_airflow=True).cause.kind == "shim"
    assert diagnosis.rate(runs, "") == Rate(shim=1, airflow=2, total=2)


@pytest.mark.parametrize(("broken", "status"), [(0, "pass"), (2, "known-gap"), (3, "fail")])
def test_explained_failures_still_count_against_the_rate(broken, status):
    there = [passed(f"t.py::a{n}") for n in range(100)]
    runs = Observations(
        [failed(case.name) for case in there[:broken]] + there[broken:], None, there
    )
    found = diagnose(runs, [gap("a*")], judged_against_airflow=True)
    assert diagnosis.gate(found, diagnosis.rate(runs, ""), 98).status == status


def test_a_rate_with_no_reference_is_an_error():
    runs = Observations([passed()], why_no_airflow="No reference.")
    found = diagnosis.gate(
        diagnose(runs, [], judged_against_airflow=True), diagnosis.rate(runs, ""), 98
    )
    assert found.status == "error"


def test_only_a_failure_on_airflow_excuses_a_failure():
    runs = Observations([failed(), passed("t.py::b")], None, [skipped(), passed("t.py::b")])
    found = diagnose(runs, [], judged_against_airflow=True)
    assert found.status == "fail"
    assert "did not run on real Airflow" in found.cause.message


@pytest.mark.parametrize(
    "here",
    [
        [failed("t.py", missing=CORE)],
        [failed(missing=CORE), failed("t.py::b", missing=CORE, departure="why")],
        [failed(), failed("t.py::b", departure="why")],
    ],
)
def test_a_departure_adds_no_cause_of_its_own_to_a_break(here):
    there = [passed(), failed("t.py::b", departure="why")]
    [cause] = {case.cause for case in diagnose(Observations(here, None, there), []).cases}
    assert cause.kind == "shim"
    assert "fails too" not in cause.message


def test_a_departure_that_alone_fails_is_the_shims_fault():
    departs = [failed(departure="why")]
    found = diagnose(Observations(departs, None, departs), [], judged_against_airflow=True)
    assert (found.status, found.cause.kind) == ("fail", "shim")


def gated(shim, airflow):
    runs = Observations(shim, None, airflow)
    found = diagnose(runs, [], judged_against_airflow=True)
    return diagnosis.gate(found, diagnosis.rate(runs, "hooks/"), 98).status


@pytest.mark.parametrize(
    ("shim", "airflow", "status"),
    [
        ([passed("a.py::b")], [passed("a.py::b")], "pass"),
        ([passed(), failed("t.py::b")], [passed(), failed("t.py::b")], "pass"),
        ([passed(), failed("hooks/t.py")], [passed(), failed("hooks/t.py")], "known-gap"),
        ([passed()], [failed()], "known-gap"),
        ([skipped()], [skipped()], "known-gap"),
        ([], [], "known-gap"),
    ],
)
def test_unit_tests_pass_only_if_airflow_gives_something_to_hold_the_shim_to(shim, airflow, status):
    assert gated(shim, airflow) == status


def test_a_module_that_airflow_cannot_collect_is_counted_apart_from_the_tests():
    cases = [passed("t.py::a[b.py]"), passed("t.py::b.py"), failed("u.py"), skipped("v.py")]
    found = diagnosis.rate(Observations(cases, None, cases), "")
    assert found == Rate(shim=2, airflow=2, total=2, uncollected=2)
