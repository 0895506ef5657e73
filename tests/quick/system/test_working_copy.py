import os
import subprocess
from pathlib import Path

from leoflow_compat.system import working_copy


def write(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(path)


def test_what_tools_left_is_not_copied(tmp_path):
    kept = [".env", "acme/build/lib/a.py", "build/script.py", "tests/data/rows.csv"]
    write(tmp_path / "in", *kept, "build/lib/acme/old.py", "acme.egg-info/SOURCES.txt")
    write(tmp_path / "in", "env/pyvenv.cfg", "acme/__pycache__/a.pyc", ".tox/a", "cache/a")
    os.mkfifo(tmp_path / "in/pipe")
    copy = working_copy.copy(
        tmp_path / "in", Path(), tmp_path / "out", without=[tmp_path / "in/cache"]
    )
    assert sorted(str(p.relative_to(copy)) for p in copy.rglob("*") if not p.is_dir()) == kept


def test_a_link_leads_to_the_copy_of_what_is_inside_and_still_to_what_is_outside(tmp_path):
    write(tmp_path, "in/data/a", "LICENSE")
    (tmp_path / "in/absolute").symlink_to(tmp_path / "in/data")
    (tmp_path / "in/LICENSE").symlink_to("../LICENSE")
    (tmp_path / "in/circle").symlink_to("circle")
    copy = working_copy.copy(tmp_path / "in", Path(), tmp_path / "far/out")
    (copy / "absolute/a").write_text("changed")
    assert (copy / "data/a").read_text() == "changed"
    assert (tmp_path / "in/data/a").read_text() == "in/data/a"
    assert (copy / "LICENSE").read_text() == "LICENSE"


def test_a_package_deep_in_a_repository_keeps_its_surroundings_and_its_tag(tmp_path):
    def git(folder, *words):
        user = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        return subprocess.check_output(["git", *user, *words], cwd=folder, env=env, text=True)

    top, place = tmp_path / "repository", Path("providers/acme")
    write(top, "README.md", "providers/acme/a.py")
    for words in ("init -q", "add .", "commit -qm first", "tag v1.2"):
        git(top, *words.split())
    index = (top / ".git/index").read_bytes()
    assert working_copy.repository_of(top / place) == top
    first = working_copy.copy(top, place, tmp_path / "first")
    second = working_copy.copy(tmp_path / "first", place, tmp_path / "second")
    for copy in (first, second):
        assert (copy / "../../README.md").read_text() == "README.md"
        assert git(copy, "describe", "--tags", "--dirty").startswith("v1.2")
    assert (top / ".git/index").read_bytes() == index

    write(tmp_path, "beside/a.py")
    (tmp_path / "beside/.git").write_text("gitdir: ../repository/.git\n")
    copy = working_copy.copy(tmp_path / "beside", Path(), tmp_path / "far/third")
    assert git(copy, "describe", "--tags") == "v1.2\n"
