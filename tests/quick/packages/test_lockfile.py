import random

import pytest

from leoflow_compat.errors import CompatError
from leoflow_compat.packages.lockfile import Lockfile, read_lockfile


def test_a_lock_reads_back_however_it_was_saved(tmp_path):
    chance = random.Random(3)

    def pins(prefix):
        versions = ["1", "2.0.post1", "1!3.0rc1", "4.1+local.2"]
        return {f"{prefix}-{n}": chance.choice(versions) for n in range(chance.randrange(6))}

    for _ in range(100):
        original = Lockfile(pins("user"), pins("test"), "a source; with # in it")
        text = original.render().replace("\n", chance.choice(["\n", "\r\n", " \n", "\n\n"]))
        (tmp_path / "l").write_bytes(text.encode(chance.choice(["utf-8", "utf-8-sig"])))
        assert read_lockfile(tmp_path / "l") == original


@pytest.mark.parametrize("line", ["b>=1", "--index-url x", "<<<<<<< HEAD", "A==2"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "l").write_text(f"a==1\n{line}\n")
    with pytest.raises(CompatError, match="l:2: "):
        read_lockfile(tmp_path / "l")
