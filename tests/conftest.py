import os
import signal

import platformdirs
import pytest
import tomlkit
from sandbox import Sandbox

from leoflow_compat.operator_cases.loading import load_calls

# A shell's background job ignores SIGINT, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The tests damage and remove what is cached, so they keep out of the user's cache. Root's servers
# run as nobody, who cannot enter root's home.
cache_path = platformdirs.site_cache_path if os.geteuid() == 0 else platformdirs.user_cache_path
os.environ["LEOFLOW_COMPAT_CACHE"] = str(cache_path("leoflow-compat-tests"))


@pytest.fixture
def sandbox(tmp_path):
    box = Sandbox(tmp_path / "project")
    yield box
    box.close()


@pytest.fixture
def load(tmp_path):
    def write_and_load(*cases, conn_id="db"):
        document = {"conn_id": conn_id, "case": cases} if conn_id else {"case": cases}
        (tmp_path / "cases.toml").write_text(tomlkit.dumps(document), encoding="utf-8")
        return load_calls(tmp_path)

    return write_and_load
