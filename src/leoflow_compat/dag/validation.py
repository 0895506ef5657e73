"""Runs Leoflow's own `validate`, the authority on what its compiler takes."""

import shutil
import subprocess
from pathlib import Path

from leoflow_compat.dag.leoflow_yaml import LeoflowYaml
from leoflow_compat.dag.report import Problem, problem
from leoflow_compat.text import last_lines


def find_command() -> str | None:
    return shutil.which("dexaflow") or shutil.which("leoflow")


def validate(command: str, config: LeoflowYaml, limit: int) -> list[Problem]:
    try:
        done = subprocess.run(
            [command, "validate", config.path.parent.absolute()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=limit,
        )
    except subprocess.TimeoutExpired:
        said = f"did not end in {limit} s."
    except OSError as error:
        said = f"could not be run: {error.strerror}."
    else:
        if done.returncode == 0:
            return []
        said = f"says: {last_lines(done.stdout, 6) or f'exit status {done.returncode}'}"
    return [problem("leoflow", f"`{Path(command).name} validate` {said}", config.path, None)]
