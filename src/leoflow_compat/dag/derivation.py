"""Derives from real Airflow the tables of what it brings, and of the names that it has."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from leoflow_compat.config.matrix import Airflow
from leoflow_compat.dag.inimage.leftovers import AIRFLOW
from leoflow_compat.errors import InfrastructureError
from leoflow_compat.packages import distributions
from leoflow_compat.system.environment import clean_environment
from leoflow_compat.system.supervisor import Supervisor
from leoflow_compat.system.uv import Uv
from leoflow_compat.text import last_lines

# Prints the names of each module given. Airflow keeps old names in tables that dir() does not see.
_NAMES = """
import importlib, json, sys, types
def names(module):
    yield from getattr(module, "__all__", ())
    for name, value in list(vars(module).items()):
        origin = getattr(value, "__module__", None) if callable(value) else None
        if isinstance(value, dict) and any(word in name.lower() for word in ("lazy", "deprec")):
            yield from (key for key in value if isinstance(key, str))
        elif not isinstance(value, types.ModuleType) and str(origin or "airflow")[:7] == "airflow":
            yield name
found = {}
for name in sys.argv[1:]:
    try:
        found[name] = sorted(set(names(importlib.import_module(name))))
    except ImportError:
        pass
print(json.dumps({**dict.fromkeys(sys.modules, []), **found}))
"""


def install(uv: Uv, airflow: Airflow) -> Path:
    """A venv with Airflow as of its release, until the run ends."""
    uv.create_venv(venv := uv.scratch("airflow") / "venv")
    uv.run(
        *("pip", "install", "--python", venv, "--exclude-newer", airflow.released.isoformat()),
        f"apache-airflow=={airflow.version}",
        doing=f"install Airflow {airflow.version}",
    )
    return venv


def packages_table(venvs: Iterable[Path]) -> str:
    """Where two distributions have held a module, the one in the last venv wins."""
    owners = {
        module: name
        for venv in venvs
        for name, each in _installed(venv).items()
        if name not in AIRFLOW
        for module in top_modules(each.sources)
    }
    rows: dict[str, list[str]] = {}
    for module, name in sorted(owners.items()):
        rows.setdefault(name, []).append(module)
    heading = "# Written by `leoflow-compat derive`: what comes with Airflow, and its modules.\n"
    return heading + "".join(f"{name} {' '.join(rows[name])}\n" for name in sorted(rows))


def names_table(supervisor: Supervisor, venv: Path, shim: Path, limit: int) -> str:
    """Each of Airflow's modules, with its public names if the shim has the module too."""
    ours = [_module(path.relative_to(shim).as_posix()) for path in shim.glob("airflow/**/*.py")]
    done = supervisor.run(
        [venv / "bin/python", "-W", "ignore", "-c", _NAMES, *sorted(ours)],
        limit=limit,
        env=clean_environment(supervisor.scratch("home")),
    )
    if done.status != 0:
        raise InfrastructureError(f"Could not list Airflow's names.\n{last_lines(done.output)}")
    files = [p for n, each in _installed(venv).items() if n in AIRFLOW for p in each.sources]
    found = {_module(path): [] for path in files} | json.loads(done.output.splitlines()[-1])
    rows = (
        " ".join([module, *(name for name in names if name.isidentifier() and name[0] != "_")])
        for module, names in sorted(found.items())
        if _is_core(module)
    )
    return "".join(f"{row}\n" for row in rows)


def top_modules(sources: list[str]) -> Iterator[str]:
    """The outermost packages and modules. A folder with no __init__.py is shared with others."""
    packages = {PurePosixPath(path).parent for path in sources if path.endswith("/__init__.py")}
    for path in map(PurePosixPath, sources):
        top = next((folder for folder in reversed(path.parents) if folder in packages), path)
        parts = _module(str(top)).split(".")
        if all(map(str.isidentifier, parts)) and parts[0] not in ("tests", "docs", "examples"):
            yield ".".join(parts)


def _is_core(module: str) -> bool:
    parts = module.split(".")
    is_providers = parts[1:2] == ["providers"]
    return parts[0] == "airflow" and not is_providers and all(map(str.isidentifier, parts))


def _module(path: str) -> str:
    file = PurePosixPath(path)
    return ".".join([*file.parent.parts, file.name.partition(".")[0]]).removesuffix(".__init__")


def _installed(venv: Path) -> dict[str, distributions.Distribution]:
    return distributions.installed(next(venv.glob("lib/*/site-packages")))
