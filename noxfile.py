"""The sessions. Each hands its work to `leoflow-compat` or a tool, in one shared venv."""

import difflib
import os
import sys
from pathlib import Path
from typing import Any

import nox

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".nox" / "tools"
# Those that Leoflow offers, and this one, so that the shim's tests always run on some Python.
SHIM_PYTHONS = sorted({"3.10", "3.11", "3.12", f"3.{sys.version_info.minor}"})
CELL_OPTIONS = ("--reference", "--fresh", "--traceback")
sys.path.insert(0, str(ROOT / "src"))

from leoflow_compat.config import grid  # noqa: E402

nox.needs_version = ">=2026.12.24"
nox.options.default_venv_backend = "none"
nox.options.sessions = ["matrix"]
nox.options.error_on_missing_interpreters = False


def read_matrix() -> dict[str, Any]:
    return tomllib.loads((ROOT / "matrix.toml").read_text("utf-8-sig"))


def install(session: nox.Session, *groups: str) -> None:
    uv = nox.virtualenv.UV if nox.virtualenv.HAS_UV else str(session.cache_dir / "bin" / "uv")
    if not nox.virtualenv.HAS_UV and not Path(uv).exists():
        pip = (sys.executable, "-m", "pip", "install", "--quiet")
        session.run_install(*pip, "--target", session.cache_dir, "uv", silent=True)
    session.run_install(
        *(uv, "sync", "--quiet", "--inexact", "--no-default-groups", "--python", sys.executable),
        *(f"--group={group}" for group in groups),
        env={"UV_PROJECT_ENVIRONMENT": str(TOOLS), "VIRTUAL_ENV": None},
        log=False,
    )


def tool(session: nox.Session, name: str, *arguments: str) -> None:
    session.run(
        TOOLS / "bin" / name,
        *arguments,
        env={
            "LEOFLOW_COMPAT_PARENT": str(os.getpid()) if name == "leoflow-compat" else None,
            "PATH": f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTHONDONTWRITEBYTECODE": None,
        },
        # Time to remove containers after Ctrl-C.
        interrupt_timeout=30,
        log=name != "leoflow-compat",
    )


def command(name: str, summary: str) -> None:
    def run(session: nox.Session) -> None:
        install(session)
        tool(session, "leoflow-compat", name, *session.posargs)

    run.__doc__ = summary
    nox.session(name=name)(run)


command("matrix", "Run the official tier, or the selection after --, and update the tables.")
command("report", "Update the tables from the results; with -- --check, fail if out of date.")
command("release", "Prove every cell on this shim, and make it the next release.")
command("lock", "Resolve the pins in locks/.")
command("record", "Record what the core cell holds the shim to.")
command("shim", "Build the shim's wheels in dist/.")
command("drift", "Compare the package index with matrix.toml.")
command("add-minor", "Add the Airflow minor given after --.")
command("bisect", "Find the release that breaks the cell given after --.")
command("site", "Build the support site.")


@nox.session
def quick(session: nox.Session) -> None:
    """Run the harness's tests that need no venv and no server."""
    install(session, "test")
    tool(session, "pytest", "tests/quick", *(session.posargs or ["-n", "auto"]))


@nox.session
def tests(session: nox.Session) -> None:
    """Run every test, of the harness and of the shim, and report the harness's coverage."""
    install(session, "test")
    tool(session, "pytest", *(session.posargs or ["-n", "auto", "--cov"]))
    if not session.posargs:
        session.notify("shim-tests")


@nox.session(
    name="shim-tests", python=SHIM_PYTHONS, venv_backend="uv|venv", download_python="never"
)
def shim_tests(session: nox.Session) -> None:
    """Run shim/tests on the newest minor's wheel."""
    newest = grid.minors(read_matrix())[-1]
    install(session)
    session.run_install(TOOLS / "bin" / "leoflow-compat", "shim", newest, external=True)
    [wheel] = ROOT.glob(f"dist/apache_airflow-{newest}.*+leoflow*.whl")
    session.install(str(wheel), "pytest-xdist", "-r", "shim/tests/requirements.txt")
    session.run(
        *("pytest", "-p", "no:cacheprovider", "shim/tests", *(session.posargs or ["-n", "auto"])),
        # The tests check the shim against the harness's copy of Leoflow's wire format.
        env={"PYTHONPATH": str(ROOT / "src"), "PYTHONDONTWRITEBYTECODE": None},
    )


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types, the one-way flow, the workflows and the generated tables."""
    install(session, "test", "lint")
    tool(session, "ruff", "check")
    tool(session, "ruff", "format", "--check")
    tool(session, "mypy")
    tool(session, "lint-imports", "--no-logo")
    tool(session, "python", ".github/lint.py")
    tool(session, "leoflow-compat", "report", "--check")


@nox.session
def bench(session: nox.Session) -> None:
    """Measure the harness against a plain nox matrix, and the shim against Airflow."""
    install(session, "bench")
    tool(session, "python", "-m", "bench", *session.posargs)


@nox.session
def mutate(session: nox.Session) -> None:
    """Plant seeded faults in the shim, and report those that no test catches."""
    install(session, "mutate")
    tool(session, "python", "-m", "mutation", *session.posargs)


def cell(name: str, tags: list[str]) -> None:
    def run(session: nox.Session) -> None:
        own = [word for word in session.posargs if word in CELL_OPTIONS]
        for_pytest = [word for word in session.posargs if word not in own]
        install(session)
        tool(session, "leoflow-compat", "run", name, *own, "--", *for_pytest)

    nox.session(name=name, tags=tags, allow_parallel=True)(run)


TASKS = [*nox.registry.get(), *(f"shim-tests-{python}" for python in SHIM_PYTHONS)]
try:
    for name, tags in grid.cells(read_matrix()):
        cell(name, tags)
except (AttributeError, KeyError, OSError, RecursionError, TypeError, ValueError):
    print("matrix.toml has a mistake; `nox -s matrix` says which.", file=sys.stderr)

# Any other name goes to the harness too: it knows the lanes, and suggests names for a typo.
for name in grid.sessions_named(sys.argv):
    if name not in [*TASKS, *nox.registry.get()]:
        if near := difflib.get_close_matches(name, TASKS, n=1, cutoff=0.75):
            sys.exit(f'No session is named "{name}". Did you mean {near[0]}?')
        cell(name, [])
