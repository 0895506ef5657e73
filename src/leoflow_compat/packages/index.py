"""Asks the package index, always through uv, so that the user's own index settings hold."""

import os
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

from packaging.utils import canonicalize_name

from leoflow_compat.packages.lockfile import Pins, pinned
from leoflow_compat.system.storage import digest_files
from leoflow_compat.system.uv import Uv


def resolve(
    uv: Uv,
    requirements: Iterable[str],
    *,
    doing: str,
    until: datetime | None = None,
    preferred: Mapping[str, str] | None = None,
    dependencies: bool = True,
    offline: bool = False,
    excluded: Iterable[str] = (),
) -> Pins:
    """The releases that meet `requirements`.

    The platform is fixed so that every machine writes the same locks. Python is taken at its
    first patch, since some packages need a backport only below a later one.
    """
    oldest_patch = ".".join(f"{uv.wanted_python}.0".split(".")[:3])
    folder = uv.scratch("resolve")
    source, output = folder / "in.txt", folder / "out.txt"
    source.write_text("\n".join(requirements), encoding="utf-8")
    # uv keeps the versions that it finds in the output file wherever it can.
    output.write_text("\n".join(pinned(preferred or {})), encoding="utf-8")
    (folder / "excluded.txt").write_text("\n".join(excluded), encoding="utf-8")
    uv.run(
        *("pip", "compile", source.name, "--output-file", output.name, "--directory", folder),
        *("--quiet", "--no-header", "--no-annotate", "--python", uv.python.path),
        *("--excludes", "excluded.txt"),
        *("--python-platform", "x86_64-manylinux_2_28", "--python-version", oldest_patch),
        *(("--exclude-newer", until.isoformat()) if until else ()),
        *(() if dependencies else ("--no-deps",)),
        *(("--offline",) if offline else ()),
        doing=doing,
    )
    found = re.findall(r"^([\w.-]+)(?:==| (?=@))(.+)$", output.read_text(encoding="utf-8"), re.M)
    return {canonicalize_name(name): pin for name, pin in found}


def local_releases(pins: Pins) -> list[str]:
    """Digests of the pinned files in UV_FIND_LINKS, which can be built again under one version."""
    links = filter(None, os.environ.get("UV_FIND_LINKS", "").split(","))
    folders = (Path(unquote(link[7:]) if link.startswith("file://") else link) for link in links)
    files = sorted(file for folder in folders for file in folder.glob("*-*") if file.is_file())
    starts = tuple(canonicalize_name(f"{name}-{pin}-") for name, pin in pins.items())
    releases = (file for file in files if canonicalize_name(file.name).startswith(starts))
    return [digest_files(file.parent, [file]) for file in releases]
