"""The matrix as an ordinary noxfile: a uv venv and a server of its own for each cell.

It takes the servers' tuned command lines from the harness, so both run the same servers.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nox

ROOT = Path(__file__).resolve().parents[1]
PLAN = json.loads((ROOT / "bench" / "plan.json").read_text())
PASSWORD = "p@:/#?%41 baseline"


def uri(kind: str, **fields: Any) -> str:
    from leoflow_compat import wire

    return wire.render(
        conn_type=kind, **{"host": "127.0.0.1", "login": "leoflow", "password": PASSWORD, **fields}
    )


@contextlib.contextmanager
def database(name: str, programs: Path, folder: Path) -> Iterator[dict[str, str]]:
    from leoflow_compat.services import database, server
    from leoflow_compat.services.product import Admin

    product = database.load_product(name)
    (folder / "files").mkdir()
    initialise = product.initialise(programs, folder, "admin")
    user: dict[str, Any] = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
    for path in (folder, folder / "files"):
        os.chown(path, user.get("user", -1), -1)
    quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **user}
    if initialise:
        subprocess.run(initialise, check=True, **quiet)
    [port] = server.free_ports(1)
    admin = Admin("127.0.0.1", port, product.ADMIN, "admin", files=f"{folder}/files")
    with subprocess.Popen(product.serve(programs, folder, admin), **quiet) as process:
        try:
            while not database.answers(product, admin) and process.poll() is None:
                time.sleep(0.03)
            schema = product.create(admin, "leoflow", PASSWORD).get("schema", "")
            yield {
                f"AIRFLOW_CONN_{name.upper()}_DEFAULT": uri(name, port=port, schema=schema),
                "AIRFLOW_VAR_MYSQL_DUMP_DIR": f"{folder}/files",
            }
        finally:
            process.send_signal(product.STOP_SIGNAL)


@contextlib.contextmanager
def web(folder: Path) -> Iterator[dict[str, str]]:
    from leoflow_compat.services import server

    plain, tls = server.free_ports(2)
    command = [
        sys.executable,
        "-u",
        f"{ROOT}/smoke/_servers/web.py",
        *map(str, [plain, tls, folder]),
    ]
    with subprocess.Popen(command, env={"PASSWORD": PASSWORD}, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout is not None
            process.stdout.readline()
            yield {
                "AIRFLOW_CONN_HTTP_DEFAULT": uri("http", port=plain, extra='{"X-Team": "blue"}'),
                "AIRFLOW_CONN_HTTPS_DEFAULT": uri("http", port=tls, schema="https"),
                "AIRFLOW_VAR_HTTP_CA": f"{folder}/ca.pem",
            }
        finally:
            process.kill()


def cell(session: nox.Session) -> None:
    plan = PLAN[session.name]
    provider, (build_env, build_flags) = plan["provider"], plan["build"]
    session.chdir(ROOT)
    session.install("-r", plan["lock"], plan["wheel"], *build_flags, env=build_env)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if plan["programs"]:
            env = stack.enter_context(database(provider, Path(plan["programs"]), folder))
        elif provider == "http":
            env = stack.enter_context(web(folder))
        else:
            env = {"AIRFLOW_CONN_SQLITE_DEFAULT": uri("sqlite", host=f"{folder}/smoke.db")}
        (folder / "calls").write_text(json.dumps(plan["calls"]))
        env |= {
            "AIRFLOW_VAR_NAMESPACE": "leoflow",
            "LEOFLOW_CASES": f"{folder}/calls",
            "PYTHONPATH": f"{ROOT}/src/leoflow_compat/run/incell:{ROOT}/smoke",
        }
        options = ["-q", "-c", os.devnull, "--rootdir=smoke", "--confcutdir=smoke"]
        started = time.perf_counter()
        session.run(
            "pytest", *options, "-pleoflow_cases", "-psmoke_fixtures", f"smoke/{provider}", env=env
        )
        (ROOT / "bench" / f"{session.name}.seconds").write_text(str(time.perf_counter() - started))


for name in PLAN:
    nox.session(name=name, venv_backend="uv", allow_parallel=True)(cell)
