import pytest
import tomli

from leoflow_compat.dag import constraints
from leoflow_compat.dag.target import Target


@pytest.fixture
def apply(tmp_path):
    prefix = tmp_path / "project" / ".venv"
    (info := prefix / "site" / "apache_airflow-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: apache-airflow\nVersion: 3.3.2+leoflow.1\n")
    target = Target(prefix / "bin/python", prefix, "3.11.7", [prefix / "site"])
    return lambda: " ".join(constraints.apply(target, "shim.whl"))


@pytest.mark.parametrize("file", ["uv.toml", "project/pyproject.toml"])
def test_the_users_uv_settings_are_never_hidden(apply, tmp_path, file):
    (tmp_path / file).write_text("[tool.uv]\n")
    assert "UV_CONSTRAINT=" in apply()
    assert not (tmp_path / "project/uv.toml").exists()


def test_a_uv_toml_of_the_users_gains_one_line_and_their_pip_conf_none(apply, tmp_path):
    (own := tmp_path / "project/uv.toml").write_text("[pip]\nstrict = true\n")
    (pip := tmp_path / "project/.venv/pip.conf").write_text("[global]\n")
    assert "PIP_CONSTRAINT=" in apply() + apply()
    settings = tomli.loads(own.read_text())
    assert settings["constraint-dependencies"][0] == "apache-airflow==3.3.2+leoflow.1"
    assert (settings["pip"], pip.read_text()) == ({"strict": True}, "[global]\n")
