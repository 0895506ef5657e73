from leoflow_compat.results.result import TestOutcome


def test_a_stored_failure_that_airflow_excused_is_told_from_a_known_gap():
    def read(gap):
        return TestOutcome.model_validate({"name": "a", "outcome": "failed", "gap": gap})

    assert read("Fails on real Airflow too.").excused_by_airflow
    assert not read("It needs a scheduler.").excused_by_airflow
