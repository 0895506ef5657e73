import json
import shutil

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from leoflow_compat.config.project import BUNDLE, Project
from leoflow_compat.dag import tested_versions
from leoflow_compat.dag.tested_versions import Range

DAG, YAML = "examples/postgres/dag.py", "examples/postgres/leoflow.yaml"


def test_a_range_admits_a_specifier_exactly_when_they_overlap():
    tested = Range(Version("6.0.0"), Version("6.7.0"))
    inside = ["", "==6.3.*", "~=6.2.1", ">6.1,<6.2", "<=6", ">=6.7", "!=6.0,!=6.7,>6", "==6.*"]
    outside = ["==7.*", "<6", ">6.7", "~=5.1", "===odd", ">6.5,<6.4"]
    assert [text for text in inside + outside if tested.admits(SpecifierSet(text))] == inside


def test_the_last_verdict_of_a_stale_entry_counts(tmp_path):
    stale = {"provider": "postgres", "minor": "3.2", "status": "stale"}
    cells = [
        {**stale, "lane": "locked", "version": "6.7.0", "was": "pass"},
        {**stale, "lane": "latest", "version": "7.0.0", "was": "fail"},
    ]
    shutil.copy(BUNDLE / "matrix.toml", tmp_path)
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/support.json").write_text(json.dumps({"schema": 1, "cells": cells}))
    tested = tested_versions.TestedVersions(Project(tmp_path), None, "3.2")
    name = tested.distribution("postgres")
    assert tested.range(name) == Range(Version("6.7.0"), Version("6.7.0"))
    assert tested.failure(name, SpecifierSet("==7.0.0")) == Version("7.0.0")
