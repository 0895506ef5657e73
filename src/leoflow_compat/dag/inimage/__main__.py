"""Turns Leoflow's base image into one with the shim and a project's packages, and no Airflow."""

import compileall
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from . import leftovers

# What a shell, a builder or the making of a base image sets, and no task reads.
_BUILD_VARIABLES = re.compile(
    r"_|HOME|HOSTNAME|(OLD)?PWD|SHLVL|TERM|LC_CTYPE|container|GPG_KEY|SOURCE_DATE_EPOCH"
    r"|PYTHON_(VERSION|SHA256|PIP_VERSION|SETUPTOOLS_VERSION|GET_PIP_\w+)"
    r"|TRACE(PARENT|STATE)|(PIP|UV|OTEL|BUILDKIT)_\w+|(?i:\w+_proxy)"
)
_AGENTS = ("dexaflow-agent", "leoflow-agent")


def main(settings: dict[str, Any]) -> None:
    check_base(settings)
    name_agent()
    if packages := settings["system_packages"]:
        run("apt-get", "update")
        run("apt-get", "install", "--yes", "--no-install-recommends", "--", *packages)
        shutil.rmtree("/var/lib/apt/lists", ignore_errors=True)
    remove_airflow()
    install(settings["index"])
    # The base has no bytecode for the standard library, and a task's user cannot write any.
    for folder in {sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")}:
        compileall.compile_dir(folder, quiet=2, workers=0, rx=re.compile(r"/(tests?|idlelib)/"))


def check_base(settings: dict[str, Any]) -> None:
    if (version := "{}.{}".format(*sys.version_info)) != settings["python"]:
        sys.exit(f"The base has Python {version}, and the project's is {settings['python']}.")
    for name, value in os.environ.items():
        stated = settings["variables"].get(name)
        is_kept = set(value.split(":")) <= set(stated.split(":")) if stated is not None else False
        if not is_kept and not _BUILD_VARIABLES.fullmatch(name):
            sys.exit(
                f"The base sets {name}, which this image would lose. "
                f"Run `leoflow-compat image` again with --env {name}=VALUE."
            )


def name_agent() -> None:
    """Control planes start the agent by its name from before or after Leoflow was renamed."""
    if not (agent := next(filter(None, map(shutil.which, _AGENTS)), None)):
        sys.exit("The base has no dexaflow-agent on its PATH, and so is not Leoflow's.")
    for name in (name for name in _AGENTS if not shutil.which(name)):
        Path(agent).with_name(name).symlink_to(agent)


def remove_airflow() -> None:
    installed = list(metadata.distributions())
    if any(leftovers.name_of(each) in leftovers.AIRFLOW for each in installed):
        names = leftovers.find(leftovers.AIRFLOW, (), installed, {})
        with leftovers.pruning(each for each in installed if leftovers.name_of(each) in names):
            pip("uninstall", "--yes", *names)


def install(index: str | None) -> None:
    if index:
        os.environ["PIP_INDEX_URL"] = with_login(index, Path("/run/secrets"))
    offline = ["--no-index", "--find-links", "wheels"] if Path("wheels").is_dir() else []
    wheels = sorted(map(str, Path("local").glob("*.whl")))
    if not any("+leoflow" in wheel for wheel in wheels):
        sys.exit("The shim's wheel is not in leoflow-image/local. Is it ignored by git or Docker?")
    pip("install", "--no-deps", *offline, "--requirement", "requirements.txt", *wheels)


def with_login(index: str, secrets: Path) -> str:
    files = [secrets / "index_username", secrets / "index_password"]
    if not all(file.exists() for file in files):
        return index
    login = ":".join(quote(file.read_text(encoding="utf-8"), safe="") for file in files)
    return index.replace("://", f"://{login}@", 1)


def pip(*arguments: str) -> None:
    run(sys.executable, "-m", "pip", "--no-cache-dir", "--disable-pip-version-check", *arguments)


def run(*command: str) -> None:
    if status := subprocess.run(command).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main(json.loads(Path("settings.json").read_text(encoding="utf-8")))
