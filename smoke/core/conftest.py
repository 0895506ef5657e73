import warnings

import airflow
import expected
import pytest
from packaging.version import Version

# The shim has one behaviour, the newest Airflow's. An older minor is only asked for its names.
if Version(airflow.__version__) < Version(expected.VERSION):
    collect_ignore = ["test_answers.py"]


@pytest.fixture(autouse=True)
def _as_when_recorded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield
