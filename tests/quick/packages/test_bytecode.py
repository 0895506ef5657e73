"""Venvs share a release's bytecode, which outlives a change only while its source does."""

import os
import subprocess
import sys

import pytest

from leoflow_compat.packages import bytecode, distributions


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site-packages"


def install(site, path, value):
    """Every release has the same size and time, so Python cannot tell one from another."""
    source = site / path
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(f"print({value})")
    os.utime(source, (10**9, 10**9))
    bytecode.share(site.parent, site, {}, {})


def load(site, module):
    env = {"PYTHONPYCACHEPREFIX": str(bytecode.prefix(site.parent))}
    return int(
        subprocess.check_output([sys.executable, "-c", f"import {module}"], cwd=site, env=env)
    )


@pytest.mark.parametrize("module", ["single", "shared.module"])
def test_another_release_never_runs_the_bytecode_of_the_last(site, module):
    for release in (1, 2):
        install(site, f"{module.replace('.', '/')}.py", release)
        assert load(site, module) == release


def test_a_top_level_module_keeps_its_bytecode_when_something_else_changes(site):
    install(site, "single.py", 1)
    load(site, "single")
    [compiled] = bytecode.prefix(site.parent).rglob("single.*.pyc")
    install(site, "other.py", 1)
    assert compiled.exists()


def venv_with(cache, name, version, unpacked_at=10**9):
    """A site-packages with one release. uv gives every copy of a release the same times."""
    site = cache / name
    info = f"demo-{version}.dist-info"
    files = {"demo/__init__.py": f"print({version})", f"{info}/METADATA": ""}
    for path, text in (files | {f"{info}/RECORD": "demo/__init__.py,,\n"}).items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_text(text)
        os.utime(site / path, (10**9, 10**9))
    os.utime(site / info / "METADATA", (unpacked_at, unpacked_at))
    installed = distributions.installed(site)
    bytecode.share(cache, site, installed, distributions.roots(installed))
    return site


def compiled(cache):
    return {path: path.stat().st_ino for path in cache.glob("bytecode/releases/*/demo/*.pyc")}


def test_venvs_with_one_release_compile_it_once(tmp_path):
    assert load(venv_with(tmp_path, "first", 1), "demo") == 1
    before = compiled(tmp_path)
    assert len(before) == 1
    assert load(venv_with(tmp_path, "second", 1), "demo") == 1
    assert compiled(tmp_path) == before
    mirror = bytecode.prefix(tmp_path) / tmp_path.relative_to("/") / "second" / "demo"
    assert [path.resolve() for path in mirror.iterdir()] == list(before)


@pytest.mark.parametrize(("version", "unpacked_at"), [(2, 10**9), (1, 10**9 + 1)])
def test_another_release_or_another_copy_has_bytecode_of_its_own(tmp_path, version, unpacked_at):
    load(venv_with(tmp_path, "first", 1), "demo")
    assert load(venv_with(tmp_path, "second", version, unpacked_at), "demo") == version
    assert len(compiled(tmp_path)) == 2


def test_forgetting_a_venv_keeps_the_shared_bytecode(tmp_path):
    site = venv_with(tmp_path, "first", 1)
    load(site, "demo")
    bytecode.forget(tmp_path, site)
    assert not list(bytecode.prefix(tmp_path).rglob("first"))
    assert len(compiled(tmp_path)) == 1
