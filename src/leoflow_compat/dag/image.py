"""Writes the folder from which Leoflow builds a project's task image on the shim."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from leoflow_compat.dag import image_inputs
from leoflow_compat.dag.leoflow_yaml import LeoflowYaml
from leoflow_compat.dag.preparation import Prepared
from leoflow_compat.dag.releases import Release
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.lockfile import Pins, pinned
from leoflow_compat.system.storage import remove, write_atomically

HOME = "/home/leoflow"
# Leoflow's bases have at least this glibc.
PLATFORM = "x86_64-manylinux_2_36"
# Copying a file system loses its image's settings, so those of Leoflow's base are stated again.
VARIABLES = {
    "PATH": "/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin",
    "LANG": "C.UTF-8",
    "DBT_PROFILES_DIR": "/tmp/leoflow/dbt",
    "DBT_TARGET_PATH": "/tmp/leoflow/dbt/target",
    "DBT_LOG_PATH": "/tmp/leoflow/dbt/logs",
    "PYTHONPATH": HOME,
}
SECRETS = ("index_username", "index_password")
_DOCKERFILE = """\
{stamp}
# Run that again instead of editing this folder.
ARG BASE_IMAGE={base}

FROM ${{BASE_IMAGE}} AS packages
USER root
COPY {folder} /tmp/leoflow-image
RUN {mounts}cd /tmp/leoflow-image && python -B -m inimage && cd / && rm -r /tmp/leoflow-image

FROM packages AS project
{copies}
RUN python -c "import compileall, py_compile as c; compileall.compile_dir('/project', quiet=2, \\
ddir='{home}', invalidation_mode=c.PycInvalidationMode.CHECKED_HASH)"

# A layer keeps what a later one deletes, so the image starts again from the files that are left.
FROM scratch
COPY --from=packages / /
COPY --from=project /project {home}
{variables}
USER 65532:65532
WORKDIR {home}
RUN ["python", "-B", "-c", "import airflow._leoflow, leoflow_runtime"]
ENTRYPOINT ["dexaflow-agent"]
"""


def default_base(config: LeoflowYaml, release: Release) -> str:
    is_exact = release.leoflow and release.leoflow.count(".") == 2
    tag = f"py{config.python_version}" + (f"-v{release.leoflow}" if is_exact else "")
    return config.base_image or f"ghcr.io/dexadata/dexaflow-runtime:{tag}"


def write(
    config: LeoflowYaml,
    prepared: Prepared,
    pins: Pins,
    *,
    minor: str,
    base: str,
    variables: Mapping[str, str],
) -> Path:
    """Nothing is written unless all of it can be."""
    dockerfile = config.path.parent / image_inputs.DOCKERFILE
    folder, variables = dockerfile.parent, {**VARIABLES, **variables}
    if dockerfile.exists() and image_inputs.HEADING.encode() not in dockerfile.read_bytes():
        raise CompatError(f"{dockerfile} was not written by this command. Move it away first.")
    text = _dockerfile(config, prepared, minor, base, variables)
    local = {name: _local_wheel(pin) for name, pin in pins.items() if pin.startswith("@ file:")}
    settings = {
        "python": config.python_version,
        "system_packages": [each.text for each in config.system_packages],
        "index": config.package_index.url if config.package_index else None,
        "variables": variables,
    }
    remove(folder / "inimage", folder / "local")
    script, junk = Path(__file__).with_name("inimage"), shutil.ignore_patterns("__pycache__")
    shutil.copytree(script, folder / "inimage", ignore=junk)
    (folder / "local").mkdir()
    for wheel in [prepared.environment.wheel, *local.values()]:
        shutil.copyfile(wheel, folder / "local" / wheel.name)
    lines = pinned({name: pin for name, pin in pins.items() if name not in local})
    write_atomically(folder / "requirements.txt", "".join(f"{line}\n" for line in lines))
    write_atomically(folder / "settings.json", json.dumps(settings, indent=2) + "\n")
    write_atomically(dockerfile, text)
    return folder


def project_lines(config: LeoflowYaml) -> Iterator[str]:
    yield "build:"
    yield f"  dockerfile: {image_inputs.DOCKERFILE}"
    if (index := config.package_index) and index.password_env:
        yield "  secrets:"
        for secret, name in zip(SECRETS, (index.username_env, index.password_env), strict=True):
            yield f"    - {{id: {secret}, env: {json.dumps(name)}}}"


def _dockerfile(
    config: LeoflowYaml, prepared: Prepared, minor: str, base: str, variables: Mapping[str, str]
) -> str:
    if not re.fullmatch(r"\w[\w./:@-]*", base, re.ASCII):
        raise CompatError(f"{base!r} is not the name of an image.")
    copies = image_inputs.copies(config, prepared)
    logs_in = config.package_index and config.package_index.password_env
    mounts = [f"--mount=type=secret,id={each},required=true " for each in SECRETS if logs_in]
    return _DOCKERFILE.format(
        stamp=image_inputs.stamp(config, prepared, minor),
        base=base,
        folder=PurePosixPath(image_inputs.DOCKERFILE).parent,
        mounts="".join(mounts),
        copies="\n".join(_copy(config, *pair) for pair in sorted(copies.items())),
        variables="\n".join(_variable(*pair) for pair in variables.items()),
        home=HOME,
    )


def _copy(config: LeoflowYaml, source: str, place: str) -> str:
    # Docker reads these as quotes, variables and here-documents even inside a JSON string.
    if not source.isprintable() or set(source) & set("'\"\\$<"):
        raise CompatError(f"A Dockerfile cannot name the path {source!r}. Rename it.")
    if PurePosixPath(source).parts[:1] in (("/",), ("..",)):
        raise CompatError(
            f"{config.path}: {source} is outside the project, so no image can have it."
        )
    if set(source) & set("*?["):
        place = f"{PurePosixPath(place).parent}/"
    elif not (config.path.parent / source).exists():
        raise CompatError(f"{config.path}: {source} does not exist.")
    return f"COPY {json.dumps([source, f'/project/{place}'], ensure_ascii=False)}"


def _variable(name: str, value: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or not value.isprintable():
        raise CompatError(f"--env {name!r}: give NAME=value, on one line.")
    escaped = re.sub(r'[\\"$]', r"\\\g<0>", value)
    return f'ENV {name}="{escaped}"'


def _local_wheel(pin: str) -> Path:
    path = Path(unquote(urlsplit(pin.removeprefix("@ ")).path))
    if path.suffix != ".whl":
        raise CompatError(f"An image's build cannot reach {path}. Depend on a wheel of it instead.")
    return path
