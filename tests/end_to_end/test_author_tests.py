"""`leoflow-compat test` on small providers, in a folder with no matrix.toml."""

import shutil
from pathlib import Path

import publishing
import pytest
from sandbox import HOOK, PYTHON

from leoflow_compat.system.storage import digest

FLAT = {
    "pyproject.toml": """
        [build-system]
        requires = ["setuptools>=70"]
        build-backend = "setuptools.build_meta"

        [project]
        name = "Acme_Provider"
        version = "1.0"
        dependencies = ["apache-airflow>=3.1"]

        [dependency-groups]
        test = ["pytest-asyncio", "humanize", "apache-airflow==3.1.0"]

        [tool.setuptools]
        packages = ["acme", "acme.hooks", "acme.text"]

        [tool.pytest.ini_options]
        testpaths = ["checks"]
        asyncio_mode = "auto"
        addopts = "--strict-markers"
        markers = ["quick"]
    """,
    "acme/__init__.py": "",
    "acme/old.py": "",
    "acme/text/__init__.py": "",
    "acme/hooks/__init__.py": "",
    "acme/hooks/demo.py": HOOK,
    # An earlier build's leftover, which setuptools would put in the wheel.
    "build/lib/acme/old.py": "",
    "test_outside_testpaths.py": "def test_never_collected(): assert False",
    # This also puts the folder, and so the package's sources, first on the path.
    "conftest.py": """
        import sys
        import pytest

        assert "airflow" not in sys.modules, "a conftest.py may have to configure it first"

        @pytest.fixture
        def expected():
            return 42
    """,
    "checks/test_demo.py": """
        from pathlib import Path
        import pytest

        @pytest.mark.quick
        async def test_answer(expected):
            from acme.hooks.demo import DemoHook

            Path("written.txt").touch(exist_ok=False)
            assert DemoHook().answer() == expected

        def test_old():
            import acme.old

        def test_text():
            import acme.text
    """,
}
NAMESPACED = {
    "pyproject.toml": """
        [build-system]
        requires = ["flit_core>=3.9"]
        build-backend = "flit_core.buildapi"

        [project]
        name = "acme-provider"
        version = "1.0"
        description = "Another project with the same name and version."
        dependencies = ["apache-airflow-task-sdk>=1.2,<1.3"]

        [tool.flit.module]
        name = "airflow.providers.acme"
    """,
    "pytest.ini": "[pytest]\npythonpath = src",
    "src/airflow/__init__.py": "",
    "src/airflow/providers/acme/__init__.py": "",
    "src/airflow/providers/acme/hooks.py": HOOK,
    "tests/test_other.py": "def test_not_selected(): assert False",
    "tests/test_demo.py": """
        import importlib.util
        import redis
        from airflow.providers.acme.hooks import DemoHook

        def test_the_server_answers():
            db = DemoHook.get_connection("redis_default")
            assert redis.Redis(db.host, db.port, username=db.login, password=db.password).ping()

        def test_the_other_project_is_gone():
            assert importlib.util.find_spec("acme") is None
    """,
}


@pytest.fixture
def author(sandbox):
    (sandbox.root / "matrix.toml").unlink()
    for folder, files in {"my provider": FLAT, "other": NAMESPACED}.items():
        for path, text in files.items():
            sandbox.write(f"{folder}/{path}", text)
    yield sandbox
    for folder in sandbox.root.iterdir():
        shutil.rmtree(sandbox.cache / "authors" / digest(folder.resolve()), ignore_errors=True)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def causes(output):
    """Each cause's message, and its kind."""
    blocks = (block.splitlines() for block in output.split("\nCause: ")[1:])
    return {message.removeprefix("  | "): kind for kind, message, *_ in blocks}


def test_a_provider_passes_and_then_fails_as_its_author_breaks_it(author):
    command = ("test", "my provider", "--airflow", "3.2", "--python", PYTHON)
    before = contents(author.root)
    output = author.run(*command, status=0)
    assert "3 passed" in output
    assert contents(author.root) == before
    [log] = Path(output.rpartition("Logs: ")[2].strip()).glob("*.log")
    assert "checks/test_demo.py" in log.read_text()

    author.replace("my provider/acme/hooks/demo.py", "42", "43")
    (author.root / "my provider/acme/old.py").unlink()
    author.replace("my provider/pyproject.toml", ', "acme.text"', "")
    author.write("my provider/acme/hooks/masked.py", "import humanize")
    author.write(
        "my provider/checks/test_db.py", "import airflow.utils.db_cleanup\ndef test(): ..."
    )
    output = author.run(*command, status=1)
    assert causes(output) == {
        "Fails on real Airflow too. AssertionError: assert 43 == 42": "your code",
        "checks/test_demo.py:13 wants acme.old, which your wheel does not hold.": "your code",
        "checks/test_demo.py:16 wants acme.text, which your wheel does not hold.": "your code",
        "checks/test_db.py:1 wants airflow.utils.db_cleanup, which the shim lacks.": "shim",
        "acme/hooks/masked.py:1 wants humanize, which is not installed. Add its package to your "
        "dependencies; if an extra has it, give --extra.": "dependency",
    }
    assert f"Repeat: leoflow-compat test 'my provider' --airflow 3.2 --python {PYTHON}" in output

    author.write("my provider/conftest.py", "import airflow.utils.db_cleanup")
    output = author.run(*command, status=1)
    assert "conftest.py:1 wants airflow.utils.db_cleanup, which the shim lacks." in causes(output)

    options = ("--python", PYTHON, "--service", "redis", "--with", "redis")
    output = author.run("test", "other", *options, "--", "other/tests/test_demo.py", status=0)
    assert "Skipping 3.1: acme-provider requires apache-airflow-task-sdk" in output
    assert "pip would install it over the shim" in output
    assert "acme-provider-3.2-test pass  2 passed" in output
    assert "Cells: 1 pass." in output

    shutil.rmtree(author.root / "other/tests")
    output = author.run("test", "other", "--python", PYTHON, status=1)
    assert "pytest found no test" in output


def test_a_build_that_fails_is_an_error_in_the_backends_words(author):
    shutil.rmtree(author.root / "other/src")
    output = publishing.command(author, "test", "other", "--python", PYTHON, status=2)
    assert f"error: {author.root / 'other'} does not build." in output
    assert "No file/folder found for module airflow.providers.acme" in output
