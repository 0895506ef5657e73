import pytest

from leoflow_compat.dag import class_uses

HOOKS = "airflow.providers.acme.hooks"
LEVELS = {
    f"{HOOKS}.s3.S3Hook": "emulator",
    f"{HOOKS}.s3.Transfer": "imports only",
    f"{HOOKS}.s3_other.S3Hook": "unit tests",
}


@pytest.mark.parametrize(
    ("module", "source", "expected"),
    [
        (".s3", "from HOOKS.s3 import S3Hook as Hook, helper", {"S3Hook": "emulator"}),
        (".s3", "from HOOKS.s3 import (\n    Transfer,\n)", {"Transfer": "imports only"}),
        (".s3", "from HOOKS.s3 import NewHook, S3Hook", {"NewHook": None, "S3Hook": "emulator"}),
        (".s3", "from HOOKS.s3 import *\nS3Hook()  # Transfer", {"S3Hook": "emulator"}),
        (".s3", "from HOOKS.s3 import helper\nmine.Transfer()", {}),
        (".s3", "import HOOKS.s3 as s3\ns3.S3Hook()", {"S3Hook": "emulator"}),
        ("", "from HOOKS import s3_other\ns3_other.S3Hook()", {"S3Hook": "unit tests"}),
        (".s3", "from HOOKS.s3 import (", {}),
    ],
)
def test_a_class_is_found_however_it_is_imported(tmp_path, module, source, expected):
    file = tmp_path / "dag.py"
    file.write_text(source.replace("HOOKS", HOOKS))
    found = class_uses.find([{"module": HOOKS + module, "file": str(file), "line": 1}], LEVELS)
    assert [(each["name"], each["level"]) for each in found] == list(expected.items())
