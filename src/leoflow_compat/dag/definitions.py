"""Where the author's commands find matrix.toml, the locks and the shim."""

from leoflow_compat.config.project import BUNDLE, Project


def find() -> Project:
    """A DAG project may have a matrix.toml of its own, which is nothing of ours."""
    here = Project.here()
    return here if (here.root / "locks" / "providers.txt").is_file() else Project(BUNDLE)
