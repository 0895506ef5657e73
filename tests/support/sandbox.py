"""A small project in a temporary folder, with provider wheels made on the spot."""

import json
import os
import random
import re
import shutil
import string
import subprocess
import sys
import textwrap
import time
import zipfile
from pathlib import Path

from leoflow_compat.config.project import Project

REPOSITORY = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "leoflow_compat"]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
HEAD = f"""\
python = "{PYTHON}"

[[airflow]]
version = "3.2.2"
released = 2026-05-29T05:21:00Z

[tiers]
official = ["all"]

[services.postgres]
image = "postgres:18"
conda = ["postgresql=18"]

[services.mysql]
image = "mysql:8.4"
conda = ["mysql-server=8.4"]

[services.redis]
image = "redis:8"
conda = ["redis-server=8"]
"""
HOOK = """
from airflow.sdk import BaseHook

class DemoHook(BaseHook):
    def answer(self):
        return 42
"""
TEST = """
def test_answer():
    from airflow.providers.NAME.hooks.demo import DemoHook

    assert DemoHook().answer() == 42
"""


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return value


def for_this_python(matrix):
    """Locks install on a later Python too, so only an earlier one has to fetch the matrix's."""

    def later(line):
        return f'python = "3.{max(int(line[1]), sys.version_info.minor)}"'

    return re.sub(r'^python = "3\.(\d+).*"', later, matrix, count=1, flags=re.MULTILINE)


class Sandbox:
    """Runs the real command. All sandboxes share the tests' cache."""

    def __init__(self, root):
        self.root = root
        self.index = root.parent / "wheels"
        self.index.mkdir(parents=True)
        self.cache = Project(root).cache
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("LEOFLOW_COMPAT_") or name == "LEOFLOW_COMPAT_CACHE"
        }
        self.env |= {"UV_FIND_LINKS": str(self.index), "LEOFLOW_COMPAT_BACKEND": "local"}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self._names = []
        self._processes = []
        self.write("matrix.toml", HEAD)
        self.write("locks/providers.txt", "")

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text))
        return file

    def read(self, path):
        return (self.root / path).read_text()

    def append(self, path, text):
        self.write(path, self.read(path) + "\n" + textwrap.dedent(text))

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def copy(self, *paths):
        """Take these files or folders from the repository."""
        for path in paths:
            source, target = REPOSITORY / path, self.root / path
            if source.is_dir():
                junk = shutil.ignore_patterns("__pycache__", ".*")
                shutil.copytree(source, target, dirs_exist_ok=True, ignore=junk)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, target)
        if "matrix.toml" in paths:
            self.write("matrix.toml", for_this_python(self.read("matrix.toml")))

    def wheel(self, name, version, files, requires=()):
        """Publish a release that only this sandbox can see."""
        stem = f"{name.replace('-', '_')}-{version}"
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        metadata += [f"Requires-Dist: {each}" for each in requires]
        files = {
            **{path.replace("INFO", f"{stem}.dist-info"): text for path, text in files.items()},
            f"{stem}.dist-info/METADATA": "\n".join(metadata) + "\n",
            f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        }
        record = f"{stem}.dist-info/RECORD"
        files = {path: textwrap.dedent(text).encode() for path, text in files.items()}
        files[record] = (
            "".join(f"{p},,{len(data)}\n" for p, data in files.items()) + f"{record},,\n"
        )
        path = self.index / f"{stem}-py3-none-any.whl"
        with zipfile.ZipFile(path, "w") as archive:
            for member, data in files.items():
                archive.writestr(member, data)
        return path

    def release(self, name, version, hook=HOOK, requires=()):
        """Publish a release of a made-up provider."""
        package = f"airflow/providers/{name}"
        files = {
            f"{package}/__init__.py": "",
            f"{package}/hooks/__init__.py": "",
            f"{package}/hooks/demo.py": hook,
        }
        return self.wheel(f"{name}-provider", version, files, ["apache-airflow>=3", *requires])

    def provider(self, tests=TEST, hook=HOOK, entry="", requires=()):
        """Add a made-up provider and lock it. NAME in `tests` and `entry` stands for its name."""
        # The random part keeps venvs apart in the shared cache. It never decides an order, and
        # has no digits for an assertion to take for a version or a count.
        unique = "".join(random.choices(string.ascii_lowercase, k=8))
        name = f"demo{string.ascii_lowercase[len(self._names)]}{unique}"
        self._names.append(name)
        self.release(name, "1.0", hook, requires)
        self.write(f"smoke/{name}/test_demo.py", tests.replace("NAME", name))
        self.append(
            "matrix.toml",
            f'[providers.{name}]\ntier = "official"\ndistribution = "{name}-provider"\n'
            + textwrap.dedent(entry).replace("NAME", name),
        )
        self.run("lock", name, status=0)
        return name

    def start(self, *arguments, command=COMMAND, **env):
        process = subprocess.Popen(
            [*command, *arguments],
            cwd=self.root,
            env=self.env | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self._processes.append(process)
        return process

    def run(self, *arguments, status, **env):
        """The command's output, having checked its exit status."""
        process = self.start(*arguments, **env)
        output = process.communicate()[0]
        assert process.returncode == status, output
        assert "Traceback (most recent call last)" not in output, output
        return output

    def result(self, cell):
        return json.loads(self.read(f"reports/results/{cell}.json"))

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
            process.stdout.close()
        for name in self._names:
            for path in (self.cache / "venvs").glob(f"{name}-*"):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
