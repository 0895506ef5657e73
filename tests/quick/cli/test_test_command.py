import pytest
from publishing import command


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent", "absent: no such folder."),
        (".", "has no pyproject.toml or setup.py."),
        ("acme --service postgre", "Did you mean postgres?"),
        ("acme --airflow 2.10", 'no minor "2.10"'),
    ],
)
def test_bad_input_is_refused_before_anything_is_built(sandbox, words, message):
    sandbox.write("acme/pyproject.toml", "")
    assert message in command(sandbox, "test", *words.split(), status=2)
