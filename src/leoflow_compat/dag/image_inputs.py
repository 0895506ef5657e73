"""What a project's image is made from, and whether the files written for it still match."""

import os
from collections.abc import Iterator
from pathlib import Path

from leoflow_compat.dag.leoflow_yaml import LeoflowYaml
from leoflow_compat.dag.preparation import Prepared
from leoflow_compat.dag.report import Problem, problem
from leoflow_compat.system.storage import digest

DOCKERFILE = "leoflow-image/Dockerfile"
HEADING = "# Written by `leoflow-compat image`."


def copies(config: LeoflowYaml, prepared: Prepared) -> dict[str, str]:
    """Each path in the project that goes into the image, and its place under the home folder."""
    return _leoflows_copies(config) | _imported_copies(config, prepared)


def stamp(config: LeoflowYaml, prepared: Prepared, minor: str) -> str:
    """The Dockerfile's first line."""
    recipe, packages = prepared.recipe, [each.text for each in config.system_packages]
    inputs = [minor, recipe, packages, config.base_image, copies(config, prepared)]
    return f"{HEADING} Inputs: {digest(inputs)}"


def problems(config: LeoflowYaml, prepared: Prepared, minor: str) -> Iterator[Problem]:
    """Leoflow builds on its own base, and so with Airflow, unless it finds a Dockerfile."""
    own, line = config.path.parent / DOCKERFILE, config.lines.get("build")
    if config.dockerfile and not (config.path.parent / config.dockerfile).is_file():
        message = f"{config.dockerfile} is missing, so Leoflow would build an image with Airflow."
        yield problem("image", message, config.path, line)
    elif own.is_file() and not config.dockerfile:
        message = f"Set build.dockerfile to {DOCKERFILE}, or Leoflow builds an image with Airflow."
        yield problem("image", message, config.path, line)
    elif os.path.normpath(config.dockerfile) == DOCKERFILE:
        first = own.read_text(encoding="utf-8-sig", errors="replace").partition("\n")[0]
        is_loaded = not any(each["kind"] == "error" for each in prepared.parsed["problems"])
        if is_loaded and first.startswith(HEADING) and first != stamp(config, prepared, minor):
            message = "The project has changed since this was written. Run `leoflow-compat image`."
            yield problem("image", message, own, 1)


def notes(config: LeoflowYaml, prepared: Prepared) -> Iterator[str]:
    if not config.dockerfile and (absent := _imported_copies(config, prepared)):
        yield (
            f"Leoflow's own image would lack {', '.join(absent)}. "
            "Add that to `include_paths`, or use `leoflow-compat image`."
        )


def _leoflows_copies(config: LeoflowYaml) -> dict[str, str]:
    """As in Leoflow's Dockerfile, "." among include_paths adds nothing."""
    included = [os.path.normpath(each.text) for each in config.include_paths]
    paths = [os.path.normpath(each.text) for each in config.dbt_projects.values()]
    found = {path: path for path in [*paths, *(each for each in included if each != ".")]}
    if config.dag_file:
        found[os.path.relpath(config.dag_file, config.path.parent)] = config.dag_file.name
    return found


def _imported_copies(config: LeoflowYaml, prepared: Prepared) -> dict[str, str]:
    """The project's modules that the DAG imports, and that Leoflow would leave behind."""
    if not config.dag_file:
        return {}
    root, beside = (Path(os.path.abspath(p.parent)) for p in (config.path, config.dag_file))
    shipped, found = _leoflows_copies(config), {}
    for file in map(Path, prepared.parsed["files"]):
        if file.is_relative_to(root):
            source = file.relative_to(root)
            place = file.relative_to(beside) if file.is_relative_to(beside) else source
            covered = place == source and any(source.is_relative_to(each) for each in shipped)
            if not covered and shipped.get(str(source)) != str(place):
                found[str(source)] = str(place)
    return found
