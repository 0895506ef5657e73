"""An emulator of part of Databricks' Jobs API 2.2: databricks.py PORT, with $TOKEN.

Nothing is executed: a run moves on by one state each time that it is read.
"""

import itertools
import os
import sys
from typing import Any, NoReturn

from api import presents, serve
from flask import Flask, abort, make_response, request

Json = dict[str, Any]

LIFE_CYCLE = [
    {"life_cycle_state": "PENDING"},
    {"life_cycle_state": "RUNNING"},
    {"life_cycle_state": "TERMINATED", "result_state": "SUCCESS"},
]

app = Flask(__name__)
ids = itertools.count(1)
jobs: dict[int, Json] = {}
runs: dict[int, Json] = {}
coming_states: dict[int, list[dict[str, str]]] = {}


def fail(status: int, code: str, message: str) -> NoReturn:
    abort(make_response({"error_code": code, "message": message}, status))


def named(kind: str, records: dict[int, Json]) -> Json:
    """The job or run whose id is in the request. The async hook sends a GET's id as JSON."""
    given = request.get_json() if request.data else request.args
    number = int(given[f"{kind}_id"])
    if number not in records:
        fail(400, "INVALID_PARAMETER_VALUE", f"{kind.title()} {number} does not exist.")
    return records[number]


def start_run(**fields: object) -> Json:
    run_id = next(ids)
    runs[run_id] = {
        "run_id": run_id,
        "run_page_url": f"{request.host_url}#job/run/{run_id}",
        **fields,
    }
    coming_states[run_id] = list(LIFE_CYCLE)
    return {"run_id": run_id}


@app.before_request
def check_token() -> None:
    if not presents(os.environ["TOKEN"]):
        fail(401, "UNAUTHENTICATED", "The credentials are missing or invalid.")


@app.get("/api/2.1/clusters/spark-versions")
def list_spark_versions() -> Json:
    return {"versions": [{"key": "15.4.x-scala2.12", "name": "15.4 LTS"}]}


@app.post("/api/2.2/jobs/create")
def create_job() -> Json:
    job_id = next(ids)
    jobs[job_id] = {"job_id": job_id, "settings": request.get_json()}
    return {"job_id": job_id}


@app.get("/api/2.2/jobs/list")
def list_jobs() -> Json:
    name = request.args.get("name", "").lower()
    found = [job for job in jobs.values() if name in ("", job["settings"]["name"].lower())]
    start = int(request.args.get("page_token") or 0)
    end = start + request.args.get("limit", 20, type=int)
    return {"jobs": found[start:end]} | ({"next_page_token": str(end)} if found[end:] else {})


@app.post("/api/2.2/jobs/run-now")
def run_job() -> Json:
    job = named("job", jobs)
    given = request.get_json().get("job_parameters", {})
    parameters = [{"name": name, "value": value} for name, value in given.items()]
    return start_run(job_id=job["job_id"], job_parameters=parameters)


@app.post("/api/2.2/jobs/runs/submit")
def submit_run() -> Json:
    given = request.get_json()
    return start_run(run_name=given.get("run_name", "Untitled"), tasks=given["tasks"])


@app.get("/api/2.2/jobs/runs/get")
def get_run() -> Json:
    run = named("run", runs)
    if coming := coming_states[run["run_id"]]:
        run["state"] = coming.pop(0) | {"state_message": ""}
    return run


@app.post("/api/2.2/jobs/runs/cancel")
def cancel_run() -> Json:
    if coming := coming_states[named("run", runs)["run_id"]]:
        coming[:] = [{"life_cycle_state": "TERMINATED", "result_state": "CANCELED"}]
    return {}


if __name__ == "__main__":
    serve(app, int(sys.argv[1]))
