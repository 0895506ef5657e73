"""Downloads the last nightly's history from its artifact."""

import io
import os
import zipfile
import zlib
from typing import Any
from urllib.parse import urlencode

from leoflow_compat.errors import CompatError, InfrastructureError
from leoflow_compat.nightly.folder import NightlyFolder
from leoflow_compat.nightly.github import GitHub
from leoflow_compat.results import history
from leoflow_compat.results.history import History
from leoflow_compat.system.storage import remove

ARTIFACT = "nightly-history"
WORKFLOW = "nightly.yml"


def restore_history(github: GitHub, nightly: NightlyFolder, *, start_over: bool) -> str:
    """Fetch the default branch's last history. Only a first run may do without, unasked."""
    branch = github.ask("GET", "")["default_branch"]
    artifacts = [
        artifact
        for artifact in github.each("/actions/artifacts", "artifacts", name=ARTIFACT)
        if _is_trusted(artifact.get("workflow_run") or {}, branch)
    ]
    newest = max(artifacts, key=lambda artifact: artifact["created_at"], default=None)
    if newest and not newest["expired"]:
        archive = github.download(f"/actions/artifacts/{newest['id']}/zip")
        try:
            _unpack(archive, nightly)
            return f"Restored the history of run {newest['workflow_run']['id']}."
        except CompatError as error:
            why = f"The last history cannot be read: {error}"
    else:
        query = urlencode({"branch": branch, "status": "completed", "per_page": 1})
        runs = github.ask("GET", f"/actions/workflows/{WORKFLOW}/runs?{query}")
        if not newest and not runs["total_count"]:
            return "This is the first run, so there is no history yet."
        why = "The nightly has run before, but its history has expired or was never saved."
    if not start_over:
        raise InfrastructureError(f"{why} To begin a new one, run it by hand with start-over.")
    remove(nightly.previous)
    return f"{why} Starting over."


def _is_trusted(run: dict[str, Any], branch: str) -> bool:
    """A fork's pull request, or a shard of this very run, can upload an artifact of any name."""
    return (
        run.get("head_branch") == branch
        and run.get("head_repository_id") == run.get("repository_id")
        and str(run.get("id")) != os.environ.get("GITHUB_RUN_ID")
    )


def _unpack(archive: bytes, nightly: NightlyFolder) -> None:
    draft = nightly.path / "download"
    remove(draft)
    try:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(draft)
        History.load(draft / history.FILE)
        nightly.adopt(draft)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise CompatError(f"{error}.") from None
    finally:
        remove(draft)
