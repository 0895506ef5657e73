"""Has every interpreter of a venv record what it reaches of the shim."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from leoflow_compat.packages.shim_source import EVERYTHING
from leoflow_compat.run.environment import IN_CELL


@contextlib.contextmanager
def shim_paths(site: Path, log: Path) -> Iterator[set[str]]:
    """Gives a set that is filled on leaving. No other run may use `site` meanwhile."""
    paths: set[str] = set()
    starter = site / "leoflow_reach.pth"
    log.touch()
    try:
        starter.write_text(
            f"import sys; sys.path.append({str(IN_CELL)!a}); import leoflow_reach; "
            f"sys.path.pop(); leoflow_reach.record({str(site)!a}, {str(log)!a})\n"
        )
        yield paths
    finally:
        starter.unlink(missing_ok=True)
    recorded = log.read_text("utf-8").splitlines()
    # Every cell imports airflow, so a record without it is not to be trusted.
    paths.update(recorded if "airflow" in recorded else [EVERYTHING])
