"""A wheel of the `dexaflow` and `leoflow` packages, which Leoflow's image has and a venv lacks."""

import zipfile
from pathlib import Path

NAME = "leoflow-compat-authoring"
MODULES = ("dexaflow", "leoflow")


def write_wheel(folder: Path) -> Path:
    stem = f"{NAME.replace('-', '_')}-1"
    code = "from airflow._leoflow.dbt import dbt_group as dbt_group\n"
    files = {f"{module}/__init__.py": code for module in MODULES}
    files[f"{stem}.dist-info/METADATA"] = f"Metadata-Version: 2.1\nName: {NAME}\nVersion: 1\n"
    files[f"{stem}.dist-info/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n"
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join(f"{path},,\n" for path in [*files, record])
    with zipfile.ZipFile(wheel := folder / f"{stem}-py3-none-any.whl", "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return wheel
