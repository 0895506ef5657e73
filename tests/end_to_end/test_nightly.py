"""A nightly that really runs its cells."""

from xml.etree import ElementTree

from publishing import NIGHT, points, shards, statuses
from sandbox import HOOK


def test_a_replay_shows_a_planted_regression_and_a_lost_shard(sandbox):
    """Real cells in real venvs. The plant is a release that breaks the hook."""
    sandbox.env = {k: v for k, v in sandbox.env.items() if not k.startswith("GITHUB_")}
    broken, lost = sandbox.provider(), sandbox.provider()
    plan = ("nightly", "plan", "latest", "--shards=2")
    sandbox.run(*plan, status=0)
    assert shards(sandbox) == [[f"{broken}-3.2-latest"], [f"{lost}-3.2-latest"]]
    for step in (["shard", "1"], ["shard", "2"], ["report"], ["check"]):
        sandbox.run("nightly", *step, status=0)

    sandbox.release(broken, "2.0", HOOK.replace("42", "41"))
    sandbox.run(*plan, status=0)
    sandbox.run("nightly", "shard", "1", status=1)
    sandbox.run("nightly", "report", status=0, GITHUB_STEP_SUMMARY="summary")

    summary = sandbox.read("summary")
    assert f"| {broken}-3.2-latest | pass | FAIL |" in summary.partition("Newly broken (1)")[2]
    assert f"{broken}-provider 1.0 → 2.0" in summary
    assert "Lost shards: 2" in summary
    assert summary.startswith("# Cells: 1 fail, 1 not run\n")
    assert statuses(sandbox)[f"{broken}-3.2-latest"] == "fail"
    assert statuses(sandbox)[f"{lost}-3.2-latest"] == "not-run"
    assert "41 == 42" in sandbox.read(f"site/cells/{broken}-3.2-latest.html")
    assert points(sandbox, f"{lost}-3.2-latest") == ["pass", "not-run"]
    junit = ElementTree.fromstring(sandbox.read(f"{NIGHT}/report/junit.xml"))
    assert (junit.get("failures"), junit.get("errors")) == ("1", "1")
    assert f"{lost}-3.2-latest: not run" in sandbox.run("nightly", "check", status=1)
