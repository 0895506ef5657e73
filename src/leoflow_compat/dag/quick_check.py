"""Checks DAG files in parser mode, with nothing installed."""

from collections.abc import Sequence

from leoflow_compat.config.project import Project
from leoflow_compat.dag import checking
from leoflow_compat.dag.loading import Loader, parser_mode
from leoflow_compat.dag.report import DagReport, not_loaded
from leoflow_compat.dag.subjects import Subject
from leoflow_compat.dag.tested_versions import TestedVersions

UNCHECKED = (
    "Not checked with --quick: that the dependencies install, that what is imported from "
    "providers and packages exists, operators' arguments, that the runner finds each task, the "
    "project's own Python, and Leoflow's own `validate`."
)


def check(
    subjects: Sequence[Subject], project: Project, tested: TestedVersions, loader: Loader
) -> list[DagReport]:
    jobs = [(parser_mode(project), each) for each in subjects if each.dag_file]
    loaded = iter(loader.load(jobs, tested.release.leoflow))
    reports = [
        checking.report(each, next(loaded) if each.dag_file else not_loaded(), tested)
        for each in subjects
    ]
    for each in reports:
        each["notes"].append(UNCHECKED)
    return reports
