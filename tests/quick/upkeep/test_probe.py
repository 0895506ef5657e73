import pytest

from leoflow_compat.upkeep import probe

GONE, THERE = "from airflow.gone import A", "from airflow.sdk import A"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (("json.loads", False, ["absent"]), None),
        (("xml.dom", False, ["minidom", "parse"]), None),
        (("json.absent", False, []), ("json.absent", "json", False)),
        (("json.absent", False, ["more"]), None),
        (("os.path", False, ["absent"]), ("posixpath.absent", "posixpath", False)),
    ],
)
def test_the_probe_follows_attributes_through_modules_only(question, answer):
    assert probe.lacking(*question) == answer
