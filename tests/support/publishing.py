"""Made-up results, and the commands that publish them."""

import contextlib
import io
import json
import os
import re

import pytest
from markdown_it import MarkdownIt
from sandbox import HEAD

from leoflow_compat.cli.main import main
from leoflow_compat.results.result import Result

MARKUP = (
    '<script>alert(1)</script> <img src="x"> a|b **c** `d` [e](f) @someone ]]> 100%0A\n'
    "::error::planted\r\n##[error]planted\r# head \x00\x1b[31m\x0b\ufffe end"
)


def command(sandbox, *arguments, status=0, **env):
    """Runs the command in this process, out of reach of any real GitHub, and gives its output."""
    output = io.StringIO()
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
    ):
        patch.chdir(sandbox.root)
        for name in [name for name in os.environ if name.startswith("GITHUB_")]:
            patch.delenv(name)
        for name, value in {**env, "no_proxy": "*"}.items():
            patch.setenv(name, value)
        found = main(arguments)
    assert found == status, output.getvalue()
    return output.getvalue()


def declare(sandbox, official=("alpha", "beta"), community=()):
    """A matrix of these providers on Airflow 3.2."""
    text = HEAD.replace('official = ["all"]', 'official = ["all"]\ncommunity = ["all"]')
    for tier, names in (("official", official), ("community", community)):
        for name in names:
            text += f'\n[providers.{name}]\ntier = "{tier}"\n'
            (sandbox.root / "smoke" / name).mkdir(parents=True, exist_ok=True)
    sandbox.write("matrix.toml", text)


def put(folder, cell, status="pass", *, text="it broke", driver="1.0", **fields):
    """Stores a result with one test. `status` may also be "flaky"."""
    provider, minor, lane = re.fullmatch(r"(.+)-(\d\.\d+)-?(.*)", cell).groups()
    kind = {"fail": "shim", "flaky": "flaky", "error": "infrastructure"}.get(status)
    cause = kind and {"kind": kind, "message": text}
    cases = [{"name": "test_answer", "outcome": "passed"}]
    if status != "pass":
        gap = text if status == "known-gap" else None
        cases = [{"name": text, "outcome": "failed", "message": text, "cause": cause, "gap": gap}]
    found = Result.model_validate(
        {
            "cell": cell,
            "provider": provider,
            "minor": minor,
            "lane": lane or "locked",
            "tier": "official",
            "evidence": "real server",
            "version": "1.2.3",
            "status": "fail" if status == "flaky" else status,
            "cause": cause,
            "tests": {"passed" if status == "pass" else "failed": 1},
            "cases": [] if status == "error" else cases,
            "finished": "2027-01-02T03:04:05Z",
            "packages": {"driver": driver, "steady": "5"},
            **fields,
        }
    )
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{cell}.json"
    path.write_text(found.model_dump_json())
    return path


def classes(module, *names, level="imports only", types=()):
    """The `classes` of a result, for a module under airflow.providers."""
    facts = {"module": f"airflow.providers.{module}", "connection_types": types, "level": level}
    kind = "hook" if ".hooks." in module else "operator"
    return [{"name": name, "kind": kind, **facts} for name in names]


def assert_no_workflow_command(output):
    assert "##[" not in output
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", output)
    assert not any(line.lstrip().startswith("::") for line in output.splitlines())


def assert_markdown_keeps_text(markdown):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(markdown)
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in html
    assert "a|b **c** `d` [e](f)" in html
    assert not re.search(r'<(script|img|code)|href="f"|<h1>head', html)
    assert "@someone" not in markdown


NIGHT = "reports/results/nightly"


def shards(sandbox):
    return json.loads(sandbox.read(f"{NIGHT}/plan.json"))["shards"]


def planned(sandbox):
    return [cell for shard in shards(sandbox) for cell in shard]


def statuses(sandbox):
    return {e["cell"]: e["status"] for e in json.loads(sandbox.read("site/support.json"))["cells"]}


def points(sandbox, cell):
    track = json.loads(sandbox.read("site/history.json"))["cells"][cell]
    return [point["status"] for point in track["points"]]
