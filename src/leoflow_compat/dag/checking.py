"""Puts together the report on one subject of a check."""

from collections.abc import Iterable

from leoflow_compat.dag import project_rules
from leoflow_compat.dag.report import DagReport, Parsed
from leoflow_compat.dag.review import Review
from leoflow_compat.dag.subjects import Subject
from leoflow_compat.dag.tested_versions import TestedVersions


def report(
    subject: Subject,
    parsed: Parsed,
    tested: TestedVersions,
    *,
    installed: Iterable[str] | None = None,
    validated: bool = False,
) -> DagReport:
    """`installed` is None in a quick check."""
    config = subject.config
    review = Review(config, tested, installed)
    providers = review.providers(parsed)
    problems = review.problems(parsed, providers)
    if config:
        problems += project_rules.key_problems(config, tested.release, validated=validated)
        problems += project_rules.value_problems(config)
        problems += project_rules.dag_problems(config, parsed) if subject.is_project else ()
    return {
        "schema": 1,
        "ok": not problems,
        "quick": installed is None,
        "leoflow": tested.release.leoflow,
        "airflow": tested.minor,
        "file": str(subject.dag_file) if subject.dag_file else None,
        "config": str(config.path) if config else None,
        "dags": parsed["dags"],
        "providers": providers,
        "added": [],
        "problems": problems,
        "unresolved": parsed["unresolved"],
        "notes": parsed["notes"],
    }
