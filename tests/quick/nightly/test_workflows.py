"""What the workflows promise, beyond what actionlint and zizmor check."""

import argparse
import importlib
import itertools
import os
import re
import shlex
import subprocess

import pytest
import yaml
from sandbox import REPOSITORY

from leoflow_compat.config.project import Project
from leoflow_compat.nightly.folder import NightlyFolder
from leoflow_compat.nightly.restore import ARTIFACT, WORKFLOW

FOLDER = REPOSITORY / ".github"
CI, NIGHTLY = (
    yaml.safe_load((FOLDER / "workflows" / name).read_text()) for name in ("ci.yml", WORKFLOW)
)
JOBS = CI["jobs"] | NIGHTLY["jobs"]


def scripts(job):
    return [step["run"] for step in job["steps"] if "run" in step]


def bash(script, **env):
    env = {"PATH": os.environ["PATH"], **env}
    return subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)


def test_every_action_is_pinned_by_commit():
    text = "".join(path.read_text() for path in FOLDER.rglob("*.yml"))
    actions = re.findall(r"^[ -]*uses: ([^.].*)", text, re.MULTILINE)
    assert actions
    assert [a for a in actions if not re.fullmatch(r"\S+@[0-9a-f]{40} # v[\d.]+", a)] == []


def test_only_the_deploy_and_the_issue_hold_a_write_token():
    assert CI["permissions"] == NIGHTLY["permissions"] == {}
    writes = {
        name: scopes
        for name, job in JOBS.items()
        if (scopes := [s for s, level in job.get("permissions", {}).items() if level == "write"])
    }
    assert writes == {"deploy": ["pages", "id-token"], "issue": ["issues"]}
    assert scripts(JOBS["deploy"]) + scripts(JOBS["issue"]) == ["leoflow-compat nightly issue"]


def test_no_expression_is_pasted_into_a_script():
    assert [script for job in JOBS.values() for script in scripts(job) if "${{" in script] == []


def test_the_selection_reaches_the_harness_as_one_argument():
    [script] = scripts(JOBS["plan"])
    typed = "a * $(echo b); 'c\""
    ran = bash(f"leoflow-compat() {{ printf '%s\\n' \"$@\"; }}; {script}", SELECTION=typed)
    assert ran.stdout.splitlines() == ["nightly", "plan", "--", typed]


@pytest.mark.parametrize("name", ["plan", "shard", "drift", "report", "issue", "official"])
def test_every_script_is_a_command_that_the_harness_accepts(name):
    for script in scripts(JOBS[name]):
        script = script.replace("$SHARD", "1").replace(
            "${START_OVER:+--start-over}", "--start-over"
        )
        program, command, *arguments = shlex.split(script)
        parser = argparse.ArgumentParser()
        importlib.import_module(f"leoflow_compat.cli.commands.{command}").add_arguments(parser)
        assert (program, parser.parse_known_args(arguments)[1]) == ("leoflow-compat", [])


def test_the_workflow_moves_the_files_that_the_steps_read_and_write():
    night = NightlyFolder(Project(REPOSITORY))
    paths = {
        (name, step["with"].get("name")): REPOSITORY
        / path.replace("${{ env.NIGHT }}", str(night.path))
        for name, job in NIGHTLY["jobs"].items()
        for step in job["steps"]
        if (path := step.get("with", {}).get("path"))
    }
    assert REPOSITORY / NIGHTLY["env"]["NIGHT"] == night.path
    assert paths["shard", "shard-${{ matrix.shard }}"] == night.results
    assert paths["report", ARTIFACT] == night.history
    assert paths["report", "report"] == paths["issue", None] == night.out


def test_the_report_outlives_the_shards_but_saves_nothing_without_the_history():
    assert JOBS["shard"]["strategy"]["fail-fast"] is False
    assert JOBS["report"]["if"] == "${{ !cancelled() && needs.plan.result == 'success' }}"
    [saving] = [step for step in JOBS["report"]["steps"] if step.get("id") == "history"]
    assert "steps.restore.outcome == 'success'" in saving["if"]
    assert scripts(JOBS["report"])[-1] == "leoflow-compat nightly check"


def test_the_aggregate_check_passes_only_if_every_job_did():
    check = JOBS["all"]
    assert {*check["needs"], "all"} == set(CI["jobs"])
    assert check["if"] == "always()"
    for results in itertools.product(["success", "failure", "skipped", "cancelled"], repeat=2):
        passed = bash(scripts(check)[0], RESULTS=" ".join(results)).returncode == 0
        assert passed == (set(results) == {"success"})
