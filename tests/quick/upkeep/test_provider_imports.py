import ast
import textwrap

import pytest

from leoflow_compat.upkeep import lazy_names, provider_imports

COMPAT = """
_IMPORT_MAP: dict = {"Both": ("airflow.gone", "airflow.sdk"),
    "Neither": ("airflow.gone", "airflow.gone2")}
_IMPORT_MAP["Later"] = "airflow.gone"
_IMPORT_MAP["Loop"] = "airflow.providers.compat"
_RENAME_MAP = {"Asset": ("airflow.gone", "airflow.sdk", "Dataset"),
    "Lost": ("airflow.gone", "airflow.gone", "Old")}
_MODULE_MAP = {"zone": ("airflow.gone.zone", "airflow.gone2.zone")}
__getattr__ = create_module_getattr(_IMPORT_MAP, _MODULE_MAP, _RENAME_MAP)
"""
GONE, THERE = "from airflow.gone import A", "from airflow.sdk import A"
LACKED = ["airflow.gone.A"]


def lacked(source):
    """On Airflow 3.2, with a shim that has no module `gone` and no name `absent`."""

    def lacks(name):
        path = ".".join([name.path, *name.attributes])
        if "gone" in name.path and name.attributes:
            return None
        is_lacking = "gone" in path or "absent" in path
        return (
            provider_imports.ImportedName(path, name.line, "gone" in path) if is_lacking else None
        )

    lazy = lazy_names.read("airflow.providers.compat", ast.parse(COMPAT))
    found = lazy_names.follow(
        provider_imports.read(ast.parse(textwrap.dedent(source)), "3.2.2"), lazy
    )
    return [name.path for name in provider_imports.unmet(found, lacks)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (GONE, LACKED),
        (f"class C:\n def f(self):\n  {GONE}", LACKED),
        ("import airflow.gone", ["airflow.gone"]),
        ("importlib.import_module('airflow.gone')", ["airflow.gone"]),
        ("from airflow import settings as s\ns.absent", ["airflow.settings.absent"]),
        ("from airflow import settings\ndef f(settings): settings.absent", []),
        ("import airflow\nx: airflow.absent = 1", []),
        ("from airflow.providers.gone import A\nfrom .gone import B\nimport airflow_gone", []),
        (f"if TYPE_CHECKING:\n {GONE}", []),
        (f"if typing.TYPE_CHECKING:\n {THERE}\nelse:\n {GONE}", LACKED),
        (f"if AIRFLOW_V_3_0_PLUS:\n {THERE}\nelse:\n {GONE}", []),
        (f"if AIRFLOW_V_3_2_PLUS:\n {GONE}\nelse:\n {THERE}", LACKED),
        (f"if AIRFLOW_V_3_10_PLUS:\n {GONE}", []),
        (f"if x and not AIRFLOW_V_3_1_PLUS:\n {GONE}", []),
        (f"if x or not AIRFLOW_V_3_1_PLUS:\n {GONE}", LACKED),
        (f"def f():\n if AIRFLOW_V_3_0_PLUS:\n  return\n {GONE}", []),
        (f"def f():\n if x:\n  return\n {GONE}", LACKED),
        (f"if parse(airflow_version) > x:\n {THERE}\nelse:\n {GONE}", []),
        (f"if x:\n {THERE}\nelse:\n {GONE}", LACKED),
        (f"try:\n {GONE}\nexcept ImportError:\n {THERE}", []),
        (f"try:\n {THERE}\nexcept ImportError:\n {GONE}", []),
        (f"try:\n {GONE}\nexcept (OSError, ImportError):\n A = None", []),
        (f"try:\n {GONE}\nexcept ImportError:\n import airflow.gone2", LACKED),
        (f"try:\n {GONE}\nexcept ImportError:\n raise Unsupported", LACKED),
        (f"try:\n {GONE}\nexcept Exception:\n log()", LACKED),
        (f"try:\n {GONE}\nexcept ModuleNotFoundError:\n pass", []),
        (
            "try:\n from airflow import absent\nexcept ModuleNotFoundError:\n pass",
            ["airflow.absent"],
        ),
        (f"with contextlib.suppress(ImportError):\n {GONE}", []),
        (f"with suppress(KeyError):\n {GONE}", LACKED),
        ("from airflow.providers.compat import Both, Asset, Loop", []),
        ("from airflow.providers.compat import Neither", ["airflow.gone.Neither"]),
        ("from airflow.providers.compat import Lost", ["airflow.gone.Lost"]),
        ("from airflow.providers.compat import zone", ["airflow.gone.zone"]),
        ("from airflow.providers import compat\ncompat.Later", ["airflow.gone.Later"]),
    ],
)
def test_only_names_that_would_really_be_missed_are_reported(source, expected):
    assert lacked(source) == expected
