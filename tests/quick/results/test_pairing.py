import pytest

from leoflow_compat.results.pairing import named_as_on_shim
from leoflow_compat.results.result import TestOutcome


def cases(text):
    """A name that ends in ! has failed."""
    return [
        TestOutcome(name=word.rstrip("!"), outcome="failed" if word.endswith("!") else "passed")
        for word in text.split()
    ]


@pytest.mark.parametrize(
    ("airflow", "shim", "expected"),
    [
        ("a[1] a[x] b[y]", "a[1] a[p] b[q]", "a[1] a[p] b[q]"),
        ("a[x]! a[y]", "a[p]! a[q]", "a[q]! a[p]"),
        ("a[x] a[y]", "a[p]", "a[x] a[y]"),
        ("a[x] c", "b[p] d", "a[x] c"),
    ],
)
def test_only_a_functions_own_cases_are_paired_and_never_in_the_shims_favour(
    airflow, shim, expected
):
    assert named_as_on_shim(cases(airflow), cases(shim)) == cases(expected)
