"""An emulator of part of dbt Cloud's API v2, over TLS: dbt_cloud.py FOLDER PORT, with $TOKEN.

It follows dbt Labs' OpenAPI description. Account 42 has more jobs than fit one page, and job 2
always fails. Nothing is executed: a run moves on by one status each time that it is read.
"""

import os
import sys
from pathlib import Path
from typing import Any

from api import presents, serve
from certificates import server_context
from flask import Flask, abort, request
from werkzeug.exceptions import HTTPException

Json = dict[str, Any]

ACCOUNT_ID = 42
ACCOUNT = f"/api/v2/accounts/{ACCOUNT_ID}"
JOB_IDS = range(1, 121)
FAILING_JOB = 2
PAGE_LIMIT = 100
QUEUED, STARTING, RUNNING, SUCCESS, ERROR, CANCELLED = 1, 2, 3, 10, 20, 30

app = Flask(__name__)
runs: dict[int, Json] = {}


def envelope(data: object, code: int = 200, message: str = "Success!") -> Json:
    status = {"code": code, "is_success": code == 200, "user_message": message}
    return {"status": status | {"developer_message": ""}, "data": data}


def page_of(records: list[Json]) -> Json:
    offset = request.args.get("offset", 0, type=int)
    limit = min(request.args.get("limit", PAGE_LIMIT, type=int), PAGE_LIMIT)
    page = records[offset : offset + limit]
    extra = {
        "filters": {"limit": limit, "offset": offset},
        "order_by": "id",
        "pagination": {"count": len(page), "total_count": len(records)},
    }
    return envelope(page) | {"extra": extra}


def find_run(run_id: int) -> Json:
    return runs.get(run_id) or abort(404)


def artifacts(run_id: int) -> dict[str, Json]:
    outcome = {SUCCESS: "success", ERROR: "error"}.get(find_run(run_id)["status"])
    results = [{"unique_id": "model.shop.orders", "status": outcome}]
    return {"run_results.json": {"results": results}} if outcome else {}


@app.errorhandler(HTTPException)
def report(error: HTTPException) -> tuple[Json, int]:
    code = error.code or 500
    return envelope(None, code, error.name), code


@app.before_request
def check_token() -> None:
    if not any(presents(os.environ["TOKEN"], scheme) for scheme in ("Token", "Bearer")):
        abort(401)


@app.get(f"{ACCOUNT}/")
def get_account() -> Json:
    return envelope({"id": ACCOUNT_ID, "name": "Example"})


@app.get(f"{ACCOUNT}/jobs/")
def list_jobs() -> Json:
    return page_of([{"id": n, "account_id": ACCOUNT_ID, "name": f"Job {n}"} for n in JOB_IDS])


@app.post(f"{ACCOUNT}/jobs/<int:job_id>/run/")
def trigger_run(job_id: int) -> Json:
    if job_id not in JOB_IDS:
        abort(404)
    trigger = request.get_json()
    if not trigger.get("cause"):
        abort(400)
    run_id = len(runs) + 1
    runs[run_id] = {"id": run_id, "job_definition_id": job_id, "status": QUEUED, "trigger": trigger}
    runs[run_id]["href"] = f"{request.host_url}deploy/{ACCOUNT_ID}/projects/1/runs/{run_id}/"
    return envelope(runs[run_id])


@app.get(f"{ACCOUNT}/runs/<int:run_id>/")
def get_run(run_id: int) -> Json:
    run = find_run(run_id)
    end = ERROR if run["job_definition_id"] == FAILING_JOB else SUCCESS
    following = {QUEUED: STARTING, STARTING: RUNNING, RUNNING: end}
    run["status"] = following.get(run["status"], run["status"])
    with_trigger = "trigger" in request.args.get("include_related", "")
    return envelope(run if with_trigger else run | {"trigger": None})


@app.post(f"{ACCOUNT}/runs/<int:run_id>/cancel/")
def cancel_run(run_id: int) -> Json:
    run = find_run(run_id)
    if run["status"] in (QUEUED, STARTING, RUNNING):
        run["status"] = CANCELLED
    return envelope(run)


@app.get(f"{ACCOUNT}/runs/<int:run_id>/artifacts/")
def list_artifacts(run_id: int) -> Json:
    return envelope(list(artifacts(run_id)))


@app.get(f"{ACCOUNT}/runs/<int:run_id>/artifacts/<path:name>")
def get_artifact(run_id: int, name: str) -> Json:
    return artifacts(run_id).get(name) or abort(404)


if __name__ == "__main__":
    serve(app, int(sys.argv[2]), server_context(Path(sys.argv[1])))
