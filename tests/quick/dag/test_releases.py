import pytest

from leoflow_compat.dag.releases import choose
from leoflow_compat.errors import CompatError

ENTRIES = [
    {"version": "3.2.2", "leoflow": ["0.0 to 0.4.2"]},
    {"version": "3.3.2", "leoflow": ["0.4.3 to 0.9", "0.10"]},
    {"version": "3.10.0"},
]


@pytest.mark.parametrize(
    ("given", "chosen"),
    [
        ((None, None), ("0.10", "3.3")),
        (("0.4.2", None), ("0.4.2", "3.2")),
        (("0.4", None), ("0.4", "3.3")),
        (("v0.9.12", None), ("0.9.12", "3.3")),
        ((None, "3.2"), ("0.4.2", "3.2")),
        ((None, "3.10"), ("0.10", "3.10")),
        (("0.1", "3.10"), ("0.1", "3.10")),
    ],
)
def test_the_release_and_the_minor_follow_each_other(given, chosen):
    assert choose(ENTRIES, *given) == chosen


def test_with_no_release_listed_the_newest_minor_serves():
    assert choose([{"version": "3.10.0"}, {"version": "3.9.0"}], None, None) == (None, "3.10")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (("0.11", None), "These are: 0.0 to 0.4.2, 0.4.3 to 0.9, 0.10"),
        (("latest", None), "not a known Leoflow release"),
        ((None, "3.2.2"), "Did you mean 3.2"),
    ],
)
def test_what_is_unknown_is_refused(given, message):
    with pytest.raises(CompatError, match=message):
        choose(ENTRIES, *given)
