"""The nightly's steps, run locally. GitHub is a fake on loopback."""

import io
import json
import shutil
import threading
import time
import zipfile

import pytest
from fake_github import FakeGitHub
from publishing import (
    MARKUP,
    NIGHT,
    assert_markdown_keeps_text,
    assert_no_workflow_command,
    classes,
    command,
    declare,
    planned,
    points,
    put,
    shards,
    statuses,
)

from leoflow_compat.nightly import github
from leoflow_compat.results import history


class Clock:
    """Stands in for the client's `time`, so that no test waits."""

    strftime, gmtime = time.strftime, time.gmtime

    def __init__(self):
        self.waits = []
        self.sleep = self.waits.append

    def time(self):
        return 1_800_000_000 + sum(self.waits)  # 08:00 UTC


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(github, "time", Clock())
    return github.time


@pytest.fixture
def hub(clock):
    with FakeGitHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def night(sandbox, hub):
    """Plays a night on a new runner. Cells pass unless `outcomes` has a status, or None if lost."""
    declare(sandbox)

    def play(outcomes=(), *, selection="", drift="", restore=(), **fields):
        shutil.rmtree(sandbox.root / "reports/results", ignore_errors=True)
        command(sandbox, "nightly", "plan", "--", selection)
        for cell in planned(sandbox):
            if status := dict(outcomes).get(cell, "pass"):
                put(sandbox.root / NIGHT / "shards", cell, status, **fields)
        if drift is not None:
            sandbox.write(f"{NIGHT}/drift.md", drift)
        command(sandbox, "nightly", "restore", *restore, **hub.env)
        output = command(sandbox, "nightly", "report")
        archive, folder = io.BytesIO(), sandbox.root / NIGHT / "history"
        with zipfile.ZipFile(archive, "w") as files:
            for path in folder.rglob("*"):
                files.write(path, path.relative_to(folder))
        hub.upload(archive.getvalue())
        hub.runs += 1
        return output + command(sandbox, "nightly", "issue", **hub.env)

    return play


def test_the_real_plan_has_every_lane_and_each_cell_once(sandbox):
    sandbox.copy("matrix.toml", "locks/providers.txt")
    command(sandbox, "nightly", "plan", "--", "", GITHUB_OUTPUT="outputs")
    cells, count = planned(sandbox), len(shards(sandbox))
    assert len(cells) == len(set(cells))
    lanes = ("", "-latest", "-floor", "-upstream", "-sweep")
    assert {f"postgres-3.3{lane}" for lane in lanes} <= set(cells)
    assert 1 < count <= 256
    assert sandbox.read("outputs") == f"shards={list(range(1, count + 1))}\n"


def test_a_huge_matrix_stays_inside_the_limit_on_jobs(sandbox, monkeypatch):
    declare(sandbox, [f"p{number}" for number in range(200)])
    monkeypatch.setattr("leoflow_compat.config.shards.cost", lambda *_: 1000)
    command(sandbox, "nightly", "plan")
    assert {len(shard) for shard in shards(sandbox)} == {1, 2}
    assert len(shards(sandbox)) == 256


def test_the_selection_may_be_typed_with_commas_and_no_shard_is_empty(sandbox):
    declare(sandbox)
    command(sandbox, "nightly", "plan", "--shards=9", "--", " alpha,\tbeta\r\n")
    assert shards(sandbox) == [["alpha-3.2"], ["beta-3.2"]]


@pytest.mark.parametrize("typed", ["alpa", "--shards=3", "##[error]x", "\n::error::x", "$(id)"])
def test_a_wrong_selection_is_named_as_text(sandbox, typed):
    declare(sandbox)
    output = command(sandbox, "nightly", "plan", "--", typed, status=2)
    assert "No cell, provider, tier, minor or lane is named" in output
    assert_no_workflow_command(output)


def test_a_step_out_of_turn_says_what_to_do(sandbox):
    declare(sandbox)
    assert "nightly plan` first" in command(sandbox, "nightly", "report", status=2)
    assert "from 1 to 256" in command(sandbox, "nightly", "plan", "--shards=257", status=2)
    command(sandbox, "nightly", "plan")
    assert "shards 1 to 1, not 0" in command(sandbox, "nightly", "shard", "0", status=2)
    assert "nightly report` first" in command(sandbox, "nightly", "check", status=2)
    assert "Set GITHUB_API_URL" in command(sandbox, "nightly", "restore", status=2)


def test_a_regression_stays_in_the_one_issue_until_it_recovers(night, hub):
    night()
    assert hub.issues == []
    night({"alpha-3.2": "fail"}, driver="2.0")
    for outcome in ("fail", "error", None, "fail"):
        night({"alpha-3.2": outcome}, driver="3.0")
        [issue] = hub.issues
        assert issue["state"] == "open"
        assert "| alpha-3.2 | FAIL |" in issue["body"]
    assert "driver 1.0 → 3.0" in issue["body"]
    assert not any("broken" in comment for comment in hub.comments)

    assert "Newly fixed (1)" in night()
    assert issue["state"] == "closed"
    assert "Reopened issue 1" in night({"beta-3.2": "fail"})
    assert "Newly broken (1)" in hub.comments[-1]
    assert len(hub.issues) == 1


@pytest.mark.parametrize("gap", [None, "error", "flaky"])
def test_a_night_without_a_verdict_does_not_hide_what_changed(night, hub, gap):
    night()
    night({"alpha-3.2": gap}, driver="2.0")
    assert hub.issues[0]["state"] == "open"
    output = night({"alpha-3.2": "fail"}, driver="2.0")
    assert "Newly broken (1)" in output
    assert "driver 1.0 → 2.0" in output


def test_a_small_selection_leaves_the_other_cells_and_the_issue(night, hub, sandbox):
    night({"alpha-3.2": "fail", "alpha-3.2-latest": None})
    before = statuses(sandbox)
    night(selection="beta")
    assert statuses(sandbox) == before
    assert "it broke" in sandbox.read("site/cells/alpha-3.2.html")
    for news in ("It ran 1 of 4", "1 still broken", "1 lost"):
        assert news in sandbox.read("site/index.html")
    assert points(sandbox, "alpha-3.2") == ["fail"]
    assert points(sandbox, "beta-3.2") == ["pass", "pass"]
    assert hub.issues[0]["state"] == "open"
    command(sandbox, "nightly", "check")
    assert "Closed issue 1" in night(selection="alpha locked latest")


def test_classes_stay_on_the_site_through_a_night_that_does_not_run_them(night, sandbox):
    night(classes=classes("alpha.hooks.a", "AHook", level="real server"))
    night(selection="beta")
    assert "AHook" in sandbox.read("site/providers/alpha-3.2.html")


def test_the_committed_record_does_not_stand_in_for_a_lost_cell(night, sandbox):
    for cell in ("alpha-3.2", "beta-3.2"):
        put(sandbox.root / "reports/results", cell)
    command(sandbox, "report")
    night({"alpha-3.2": None}, selection="alpha")
    assert (statuses(sandbox)["alpha-3.2"], statuses(sandbox)["beta-3.2"]) == ("not-run", "pass")


def test_a_truncated_result_is_named_and_fails_the_run(night, sandbox):
    night()
    sandbox.write(f"{NIGHT}/shards/alpha-3.2.json", '{"schema": 1, "cell')
    command(sandbox, "nightly", "report")
    assert "alpha-3.2.json is truncated" in sandbox.read(f"{NIGHT}/report/summary.md")
    assert list(statuses(sandbox).values()) == ["not-run", "pass", "pass", "pass"]
    assert "is truncated" in command(sandbox, "nightly", "check", status=1)


def test_drift_holds_the_issue_open_even_when_it_could_not_be_checked(night, hub):
    night(drift="- Airflow 3.9 is out, @someone <img> ![x](y)\n")
    night(drift=None)
    [issue] = hub.issues
    assert issue["state"] == "open"
    assert "Airflow 3.9 is out, &#64;someone &#60;img> &#33;[x](y)" in issue["body"]
    assert "Drift was not checked" in issue["body"]
    assert "Closed issue 1" in night()


def test_the_history_is_bounded_and_forgets_removed_cells(night, sandbox, hub, monkeypatch):
    monkeypatch.setattr(history, "RUNS", 2)
    for status in ("error", "pass", "known-gap"):
        night({"alpha-3.2": status, "beta-3.2": "fail"})
    assert points(sandbox, "alpha-3.2") == ["pass", "known-gap"]
    declare(sandbox, ["alpha"])
    assert "Closed issue 1" in night()
    assert "beta" not in sandbox.read("site/history.json")


@pytest.mark.parametrize("broken", ["/actions/artifacts", "/zip", "/storage"])
def test_a_failed_download_is_never_taken_for_a_first_run(night, hub, sandbox, broken):
    night()
    hub.broken = broken
    assert "502" in command(sandbox, "nightly", "restore", "--start-over", status=1, **hub.env)
    hub.broken = None
    night()
    assert points(sandbox, "alpha-3.2") == ["pass", "pass"]


@pytest.mark.parametrize(
    "lose",
    [
        lambda hub: hub.artifacts.clear(),
        lambda hub: hub.artifacts[0].update(expired=True),
        lambda hub: hub.upload(hub.archives[0][:100]),
    ],
)
def test_a_lost_history_is_replaced_only_on_request(night, hub, sandbox, lose):
    night({"alpha-3.2": "fail"})
    lose(hub)
    assert "start-over" in command(sandbox, "nightly", "restore", status=1, **hub.env)
    night(selection="beta", restore=["--start-over"])
    assert hub.issues[0]["state"] == "open"
    assert "Closed issue 1" in night(restore=["--start-over"])
    assert points(sandbox, "beta-3.2") == ["pass", "pass"]


def test_only_an_earlier_run_of_the_default_branch_supplies_the_history(night, hub, sandbox):
    night()
    for run in [{"head_repository_id": 2}, {"head_branch": "topic"}, {"id": 999}] * 40:
        hub.upload(b"not ours", **run)
    night()
    assert points(sandbox, "alpha-3.2") == ["pass", "pass"]


def limit_rate(hub, clock, *, requests, seconds):
    """As GitHub's primary limit: so many requests in each period, and then none until its end."""
    periods = []

    def refuse(*_):
        period = clock.time() // seconds
        periods.append(period)
        headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": (period + 1) * seconds}
        if periods.count(period) > requests:
            return 403, {"message": "API rate limit exceeded."}, headers
        return None

    hub.refuse = refuse


def test_three_nights_with_paged_replies_and_a_rate_limit(night, hub, clock, sandbox):
    def bury():
        """Puts the nightly's own artifact and issue on the third page."""
        for _ in range(4):
            hub.upload(b"not ours", head_branch="topic")
            number = len(hub.issues) + 1
            hub.issues.append({"number": number, "labels": ["nightly"], "body": "Not ours."})

    hub.page_size = 2
    limit_rate(hub, clock, requests=2, seconds=20)
    assert "Opened issue 1" in night({"alpha-3.2": "fail"})
    bury()
    assert "Updated issue 1" in night({"beta-3.2": "fail", "beta-3.2-latest": None}, driver="2.0")
    assert "| beta-3.2 | FAIL |" in hub.issues[0]["body"]
    assert "driver 1.0 → 2.0" in hub.issues[0]["body"]
    bury()
    assert "Closed issue 1" in night()

    assert len(hub.issues) == 9
    broken, closed = hub.comments
    assert "Newly broken (1)" in broken
    assert "Every cell is green" in closed
    assert points(sandbox, "alpha-3.2") == ["fail", "pass", "pass"]
    assert points(sandbox, "beta-3.2") == ["pass", "fail", "pass"]
    assert points(sandbox, "beta-3.2-latest") == ["pass", "not-run", "pass"]
    assert len(clock.waits) >= 10


@pytest.mark.parametrize(
    ("refusal", "waits"),
    [
        ((403, {"message": "Slow down."}, {"retry-after": 7}), [7, 7]),
        ((403, {"message": "You have exceeded a secondary rate limit."}), [60, 120]),
        ((429, b"<html>"), [60, 120]),
        ((503, b""), [2, 4]),
    ],
)
def test_a_refused_edit_is_tried_again_when_github_allows(night, hub, clock, refusal, waits):
    night({"alpha-3.2": "fail"})
    hub.refuse = lambda method, _: method == "PATCH" and len(clock.waits) < 2 and refusal
    assert "Closed issue 1" in night()
    assert (clock.waits, len(hub.comments)) == (waits, 1)


def test_a_long_rate_limit_says_when_to_run_the_job_again(night, hub, clock, sandbox):
    night()
    limit_rate(hub, clock, requests=1, seconds=3600)
    output = command(sandbox, "nightly", "restore", "--start-over", status=1, **hub.env)
    assert "This is a rate limit. Run the job again after 09:01 UTC." in output
    assert clock.waits == []
    assert (sandbox.root / NIGHT / "history" / history.FILE).exists()


@pytest.mark.parametrize(("status", "words"), [(403, "Not accessible"), (502, "Server Error")])
def test_a_new_issue_is_asked_for_once_and_a_refusal_is_quoted(night, hub, sandbox, status, words):
    night({"alpha-3.2": "fail"})
    hub.issues.clear()
    refusals = [(status, {"message": words})]
    hub.refuse = lambda method, _: method == "POST" and refusals and refusals.pop()
    assert f"{status}: {words}." in command(sandbox, "nightly", "issue", status=1, **hub.env)
    assert hub.issues == []


def test_the_token_follows_no_link_out_of_the_api(night, hub, sandbox):
    night()
    night()
    # The same server, but not by the name that it was given.
    hub.page_size, hub.links = 1, f"http://localhost:{hub.server_port}"
    assert "next page" in command(sandbox, "nightly", "restore", status=1, **hub.env)


def test_repeating_a_step_changes_nothing(night, hub, sandbox):
    night({"alpha-3.2": "fail"})
    night({"alpha-3.2": "fail", "beta-3.2": "fail"})
    assert "Newly broken (1)" in command(sandbox, "nightly", "report")
    assert "needs no change" in command(sandbox, "nightly", "issue", **hub.env)
    assert points(sandbox, "beta-3.2") == ["pass", "fail"]
    assert len(hub.comments) == 1


def test_an_old_run_that_is_repeated_undoes_no_later_one(night, hub, sandbox):
    night({"alpha-3.2": "fail"})
    old = {"started": "2020-01-01T00:00:00Z", "state": "clear"}
    for name in ("plan.json", "report/outcome.json"):
        path = f"{NIGHT}/{name}"
        sandbox.write(path, json.dumps(json.loads(sandbox.read(path)) | old))
    command(sandbox, "nightly", "restore", **hub.env)
    assert "A later run" in command(sandbox, "nightly", "report", status=2)
    assert "a later run" in command(sandbox, "nightly", "issue", **hub.env)
    assert hub.issues[0]["state"] == "open"


def test_other_peoples_issues_are_left_alone(night, hub):
    mark = "<!-- leoflow-compat nightly 1 -->"
    theirs = [
        {"number": 1, "state": "open", "labels": [], "body": mark},
        {"number": 2, "state": "open", "labels": ["nightly"], "body": None},
        {"number": 3, "state": "open", "labels": ["nightly"], "body": mark, "pull_request": {}},
    ]
    hub.issues += [dict(issue) for issue in theirs]
    assert "Opened issue 4" in night({"alpha-3.2": "fail"})
    assert "Closed issue 4" in night()
    assert hub.issues[:3] == theirs


def test_markup_stays_text_in_the_summary_the_issue_and_the_log(night, hub, sandbox):
    night({"beta-3.2": "fail"})
    assert_no_workflow_command(night({"alpha-3.2": "fail"}, text=MARKUP, driver=MARKUP))
    summary = sandbox.read(f"{NIGHT}/report/summary.md")
    for markdown in (summary, hub.issues[0]["body"], hub.comments[0]):
        assert_markdown_keeps_text(markdown)
    error, _ = command(sandbox, "nightly", "check", status=1, GITHUB_ACTIONS="true").splitlines()
    assert error.startswith("::error::alpha-3.2: FAIL. <script>")
    assert "100%250A" in error


def test_a_night_when_everything_fails_still_fits_an_issue(night, hub, sandbox):
    declare(sandbox, [f"p{number}" for number in range(40)])
    night(drift="- drift\n")
    failures = dict.fromkeys(planned(sandbox), "fail")
    night(failures, text="&" * 9000, drift="- more drift\n" * 9000)
    assert "more drift" in hub.issues[0]["body"]
    assert max(len(hub.issues[0]["body"]), len(hub.comments[0])) < 65_536


def entry(sandbox, cell):
    return next(
        e for e in json.loads(sandbox.read("site/support.json"))["cells"] if e["cell"] == cell
    )


def test_a_lost_shard_leaves_the_last_verdict_with_its_date(night, sandbox):
    night({"alpha-3.2": "fail"}, shim="leoflow.7")
    for _ in range(2):
        night({"alpha-3.2": None, "beta-3.2": None}, finished="2027-01-05T00:00:00Z")
        red, green = entry(sandbox, "alpha-3.2"), entry(sandbox, "beta-3.2")
        assert (red["status"], red["cause"]["message"]) == ("fail", "it broke")
        assert (green["status"], green["was"]) == ("not-run", "pass")
        for cell in ("alpha-3.2", "beta-3.2"):
            assert "leoflow.7, 2027-01-02" in sandbox.read(f"site/cells/{cell}.html")
        assert "2 not run" in sandbox.read(f"{NIGHT}/report/summary.md")


def test_a_history_of_the_first_release_supplies_a_lost_cells_verdict(night, sandbox):
    night({"alpha-3.2": "fail"})
    (sandbox.root / NIGHT / "history/support.json").unlink()
    command(sandbox, "nightly", "plan")
    command(sandbox, "nightly", "report")
    assert entry(sandbox, "alpha-3.2")["cause"]["message"] == "it broke"


def test_an_error_in_the_night_keeps_the_verdict_before_it(night, sandbox):
    night({"alpha-3.2": "fail"})
    night({"alpha-3.2": "error"}, text="no server")
    page = sandbox.read("site/cells/alpha-3.2.html")
    assert "no server" in page
    assert "The last verdict was fail" in page
    assert "it broke" in page


def test_the_site_shows_the_last_nightly_until_a_cell_runs_again(night, sandbox):
    own = sandbox.root / "reports/results"
    for cell in ("alpha-3.2", "beta-3.2"):
        put(own, cell, finished="2020-01-01T00:00:00Z")
    command(sandbox, "report")
    night({"alpha-3.2": "fail", "beta-3.2": None})
    nightly = statuses(sandbox)
    put(own, "beta-3.2", finished="2020-01-01T00:00:00Z")
    command(sandbox, "site")
    assert statuses(sandbox) == nightly
    assert (nightly["alpha-3.2"], nightly["beta-3.2"]) == ("fail", "not-run")

    for cell in ("alpha-3.2", "beta-3.2"):
        put(own, cell, finished="2999-01-01T00:00:00Z")
    command(sandbox, "site")
    assert set(statuses(sandbox).values()) == {"pass"}
