"""Checks the workflows with actionlint and zizmor. Neither talks to GitHub."""

import subprocess
import sys
from pathlib import Path

from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.toolchain import Toolchain

# actionlint's makers publish no wheel. It passes each `run` script to shellcheck.
PROGRAMS = ["actionlint==1.7.12", "shellcheck"]
ROOT = Path(__file__).resolve().parents[1]


def main() -> int:
    with Toolchain(Project(ROOT)) as tools:
        programs = tools.conda.prefix(PROGRAMS) / "bin"
    workflows = sorted((ROOT / ".github" / "workflows").glob("*.yml"))
    zizmor = Path(sys.executable).with_name("zizmor")
    commands: list[list[str | Path]] = [
        [programs / "actionlint", "-shellcheck", programs / "shellcheck", *workflows],
        [zizmor, "--offline", "--quiet", "--strict-collection", "--persona=pedantic", ".github"],
    ]
    statuses = [subprocess.run(command, cwd=ROOT, check=False).returncode for command in commands]
    return int(any(statuses))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CompatError as error:
        sys.exit(f"error: {error}")
