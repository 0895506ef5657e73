"""The environment that code of a provider, a server or a DAG starts from: none of the user's."""

import os
from pathlib import Path


def clean_environment(home: Path | str) -> dict[str, str]:
    return {
        "PATH": os.defpath,
        "HOME": str(home),
        "TMPDIR": str(home),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
        # With no credentials, cloud SDKs would ask the metadata addresses for some.
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_GCE_CHECK": "true",
    }
