import os
import sys

import pytest

from leoflow_compat.dag import image
from leoflow_compat.dag.inimage import __main__ as build

SETTINGS = {"python": "{}.{}".format(*sys.version_info), "variables": image.VARIABLES}


@pytest.mark.parametrize(
    ("variable", "value"), [("SSL_CERT_FILE", "/ca.pem"), ("PATH", "/opt/bin:/bin")]
)
def test_a_setting_of_the_base_is_never_lost_silently(monkeypatch, variable, value):
    base = {"PATH": "/usr/local/bin:/bin", "LANG": "C.UTF-8", "PYTHON_VERSION": "3", "HOME": "/"}
    monkeypatch.setattr(os, "environ", base)
    build.check_base(SETTINGS)
    base[variable] = value
    with pytest.raises(SystemExit, match=f"--env {variable}="):
        build.check_base(SETTINGS)


def test_a_base_with_another_python_stops_the_build():
    with pytest.raises(SystemExit, match=r"the project's is 3\.9"):
        build.check_base({**SETTINGS, "python": "3.9"})


def test_the_indexs_login_comes_from_the_builds_secrets(tmp_path):
    url = "https://example.com/simple"
    assert build.with_login(url, tmp_path) == url
    for name, value in zip(image.SECRETS, ("me", "p@ss/"), strict=True):
        (tmp_path / name).write_text(value)
    assert build.with_login(url, tmp_path) == "https://me:p%40ss%2F@example.com/simple"
