from packaging.specifiers import SpecifierSet
from packaging.version import Version

from leoflow_compat.dag.tested_versions import Range

DAG, YAML = "examples/postgres/dag.py", "examples/postgres/leoflow.yaml"


def test_a_range_admits_a_specifier_exactly_when_they_overlap():
    tested = Range(Version("6.0.0"), Version("6.7.0"))
    inside = ["", "==6.3.*", "~=6.2.1", ">6.1,<6.2", "<=6", ">=6.7", "!=6.0,!=6.7,>6", "==6.*"]
    outside = ["==7.*", "<6", ">6.7", "~=5.1", "===odd", ">6.5,<6.4"]
    assert [text for text in inside + outside if tested.admits(SpecifierSet(text))] == inside
