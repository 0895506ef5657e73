"""The nightly's steps, run locally. GitHub is a fake on loopback."""

import io
import json
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from publishing import (
    MARKUP,
    NIGHT,
    assert_markdown_keeps_text,
    assert_no_workflow_command,
    command,
    declare,
    planned,
    points,
    put,
    shards,
    statuses,
)

from leoflow_compat.results import history


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        hub, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        token = None if url.path.startswith("/storage/") else "Bearer sesame"
        if self.headers["Authorization"] != token:
            return self.send_error(401)
        if hub.broken and hub.broken in url.path:
            return self.send_error(502)
        parts = url.path.removeprefix("/repos/our/repo").split("/")[1:]
        data = hub.route(self.command, parts, dict(parse_qsl(url.query)), body)
        self.send_response(302 if isinstance(data, str) else 200)
        if isinstance(data, str):
            self.send_header("Location", data)
        self.end_headers()
        return self.wfile.write(data if isinstance(data, bytes) else json.dumps(data).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


class FakeGitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.artifacts, self.archives, self.issues, self.comments = [], [], [], []
        self.runs, self.broken = 0, None
        self.env = {
            "GITHUB_API_URL": f"http://127.0.0.1:{self.server_port}",
            "GITHUB_REPOSITORY": "our/repo",
            "GITHUB_TOKEN": "sesame",
            "GITHUB_RUN_ID": "999",
        }

    def route(self, method, parts, query, body):
        def page(items):
            size = int(query["per_page"])
            return items[::-1][(int(query["page"]) - 1) * size :][:size]

        match method, parts:
            case "GET", []:
                return {"default_branch": "main"}
            case "GET", ["actions", "artifacts"] if query["name"] == "nightly-history":
                return {"artifacts": page(self.artifacts)}
            case "GET", ["actions", "artifacts", number, "zip"]:
                return f"/storage/{number}"
            case "GET", ["storage", number]:
                return self.archives[int(number)]
            case "GET", ["actions", "workflows", "nightly.yml", "runs"]:
                return {"total_count": self.runs}
            case "GET", ["issues"] if query["state"] == "all":
                return page([i for i in self.issues if query["labels"] in i["labels"]])
            case "POST", ["issues"]:
                self.issues.append({"number": len(self.issues) + 1, "state": "open", **body})
                return self.issues[-1]
            case "PATCH", ["issues", number]:
                self.issues[int(number) - 1] |= body
                return {}
            case "POST", ["issues", _, "comments"]:
                self.comments.append(body["body"])
                return {}
        raise AssertionError(f"GitHub has no {method} {parts}")

    def upload(self, archive, **run):
        number = len(self.archives)
        self.archives.append(archive)
        own = {"id": number, "head_branch": "main", "repository_id": 1, "head_repository_id": 1}
        facts = {"id": number, "created_at": f"{number:05}", "expired": False}
        self.artifacts.append({**facts, "workflow_run": own | run})


@pytest.fixture
def hub():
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
            for path in folder.rglob("*.json"):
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
    assert {f"postgres-3.2{lane}" for lane in lanes} <= set(cells)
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
    assert points(sandbox, "alpha-3.2") == ["fail"]
    assert points(sandbox, "beta-3.2") == ["pass", "pass"]
    assert hub.issues[0]["state"] == "open"
    command(sandbox, "nightly", "check")
    assert "Closed issue 1" in night(selection="alpha locked latest")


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
