import pytest

from leoflow_compat.dag import env_file
from leoflow_compat.errors import CompatError


def test_a_file_as_people_save_it_gives_its_values_unexpanded(tmp_path):
    text = '\ufeffA={"k": "v"}\r\n\r\n# why\r\nexport B = "two words"\r\nC=p${A}#s\r\nD=\r\n'
    (tmp_path / "env").write_bytes(text.encode())
    expected = {"A": '{"k": "v"}', "B": "two words", "C": "p${A}#s", "D": ""}
    assert env_file.read([tmp_path / "env"]) == expected


@pytest.mark.parametrize("line", ["hunter2", 'B="hunter2', "B: hunter2"])
def test_a_bad_line_is_named_and_never_shown(tmp_path, line):
    (tmp_path / "env").write_text(f"A=1\n\n{line}\n")
    with pytest.raises(CompatError, match=r"env:3: expected NAME=value\.$"):
        env_file.read([tmp_path / "env"])
