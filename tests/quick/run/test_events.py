import json

import pytest

from leoflow_compat.errors import CompatError
from leoflow_compat.results.result import WHOLE_RUN
from leoflow_compat.run import events
from leoflow_compat.system.supervisor import Finished


def read(*written, status=0, output="", tail=""):
    text = "".join(json.dumps(event) + "\n" for event in written) + tail
    return events.outcomes(
        text, Finished(status, output), 9, lambda text: text.replace("secret", "*")
    )


def test_a_tests_last_event_is_its_outcome_and_all_its_text_is_redacted():
    failure = {"outcome": "failed", "message": "a secret", "missing": {"name": "secret"}}
    [found] = read({"name": "a", "outcome": "started"}, {"name": "a", **failure}, status=1)
    assert (found.message, found.missing.name, found.fatal) == ("a *", "*", False)


@pytest.mark.parametrize(
    ("status", "said"), [(None, "Hung: stopped after 9 s"), (-11, "crashed"), (0, "exited early")]
)
def test_a_test_that_never_ends_takes_the_blame(status, said):
    [found] = read({"name": "a", "outcome": "started"}, status=status, tail='{"name": "a", "ou')
    assert (found.name, found.outcome, found.fatal) == ("a", "failed", True)
    assert said in found.message


def test_a_failing_process_with_no_failed_test_fails_the_whole_run():
    found = read({"name": "a", "outcome": "passed"}, status=1)
    assert [(each.name, each.outcome) for each in found] == [(WHOLE_RUN, "failed"), ("a", "passed")]


def test_misusing_pytest_is_an_error_but_a_broken_conftest_is_a_failure():
    with pytest.raises(CompatError, match="pytest could not start"):
        read(status=4, output="unrecognized arguments")
    assert read(status=4, output="ImportError while loading conftest")[0].fatal
