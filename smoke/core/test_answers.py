"""The shim against real Airflow's recorded answers. On real Airflow, these check the record."""

import re

import airflow
import evaluation
import expected
import facts
import pytest
import surface
from expected import CALLS, IS_SHIM, NAMES, PINS, RECORD

_SETTINGS = "airflow.configuration"


# A cell's cause is its first failure by name. A wrong setting shows in signatures too, and either
# shows in calls, so the three tests are named to sort in that order.
def test_airflows_default_settings_hold():
    _fail_on_differences(
        ("airflow._leoflow.settings", *comparison) for _, *comparison in _compared_calls(_SETTINGS)
    )


def test_airflows_kinds_signatures_bases_and_values_hold():
    _fail_on_differences(_compared_facts())


@pytest.mark.parametrize("module", [module for module in CALLS if module != _SETTINGS])
def test_calls_get_airflows_answers(module):
    _fail_on_differences(_compared_calls(module))


def test_the_record_is_of_this_airflow_and_leaves_nothing_out():
    assert airflow.__version__ == expected.VERSION, RECORD
    if IS_SHIM:
        import calls

        subjects = surface.subjects()
        homes = {subjects.get(name) for name in NAMES}
        for subject, home in subjects.items():
            is_member = "." in subject.partition(":")[2]
            assert home in homes if is_member else subject in NAMES, (
                f"{surface.file_of(subject)}: {subject} is not compared with Airflow. {RECORD}"
            )
        for module, own in calls.generated().items():
            new = [call for call in own if call not in CALLS.get(module, ())]
            assert not new, f"{module}: {new[0]} is not compared with Airflow. {RECORD}"


def test_each_departure_has_a_reason_and_is_about_something_recorded():
    assert all(each["reason"].strip() and each["shim"] for each in expected.DEPARTURES)
    assert len(PINS) == sum(len(each["shim"]) for each in expected.DEPARTURES), "listed twice"
    known = {f"{module}: {call}" for module in CALLS for call in CALLS[module]}
    if IS_SHIM:
        known |= {key for _, key, *_ in _compared_facts()}
    else:  # Which facts differ depends on the shim.
        known |= {f"{fact} of {subject}" for subject in NAMES for fact in facts.ALL}
    stale = [key for key in PINS if key not in known and not key.startswith("import ")]
    assert not stale, f"{stale[0]} no longer applies, so take it out of departures.toml."


def _compared_facts():
    return [
        (subject, f"{fact} of {subject}", theirs, ours)
        for subject, airflows in NAMES.items()
        for fact, theirs, ours in facts.paired(airflows, facts.about(subject, airflows.get("home")))
    ]


def _compared_calls(module):
    for call, airflows in CALLS[module].items():
        # The first of the module's names in a call is the one that it is about.
        names = (f"{module}:{word}" for word in re.findall(r"(?<![\w.])\w+", call))
        subject = next((name for name in names if name in NAMES), module)
        yield subject, f"{module}: {call}", airflows, evaluation.answer(module, call)


def _fail_on_differences(found):
    problems = [
        f"{surface.file_of(subject) if IS_SHIM else 'The record is out of date'}: {problem}."
        for subject, *comparison in found
        if (problem := expected.difference(*comparison))
    ]
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)
