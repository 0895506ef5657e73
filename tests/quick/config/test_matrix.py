"""matrix.toml, and the mistakes that people make in it."""

import random
from types import SimpleNamespace

import pytest
from sandbox import HEAD, REPOSITORY

from leoflow_compat.config.cell import every_cell
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError

PROVIDER = '\n[providers.postgres]\ntier = "official"\nservices = ["postgres"]\n'
GOOD = HEAD + PROVIDER
SERVER = '[services.own]\ncommand = ["own"]\nready = "up"\n'


def load(tmp_path, content):
    path = tmp_path / "matrix.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Project(tmp_path).matrix


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            GOOD.replace("services = [", "servics = ["),
            "providers.postgres.servics: unknown key. Did you mean services?",
        ),
        (
            "python = 3.10\n" + GOOD.partition("\n")[2],
            "python: TOML read this as the number 3.1. Put it in quotes",
        ),
        (GOOD.replace('["all"]', "[3.10]"), "tiers.official[1]: TOML read this as the number 3.1"),
        (GOOD.replace('"3.2.2"', "3.2.2"), "not valid TOML"),
        (GOOD.replace('"3.2.2"', '"3.2"'), 'airflow[1].version: "3.2" must look like "3.2.2"'),
        (GOOD.replace(":00Z", ":00"), "airflow[1].released: Input should have timezone"),
        (
            GOOD.replace('["postgres"]', '["postgre"]'),
            'providers.postgres.services: unknown service "postgre". Did you mean postgres?',
        ),
        (GOOD.replace('["postgres"]', '"postgres"'), 'must be a list. Write ["postgres"].'),
        (
            GOOD.replace("providers.postgres", "providers.acme"),
            "providers.acme: there is no smoke folder. Create ",
        ),
        (GOOD.replace('["all"]', '["3.9"]'), 'tiers.official: unknown minor "3.9"'),
        (GOOD.replace('["all"]', '["leoflw"]'), 'unknown minor "leoflw". Did you mean leoflow?'),
        (
            GOOD.replace('["all"]', '["leoflow"]'),
            'tiers.official: "leoflow" means no minor',
        ),
        (GOOD + 'distribution = "a @ file:///a.whl"', "distribution: a lock holds names and"),
        (GOOD + 'distribution = "a==1"', 'distribution: "a==1" must look like'),
        (GOOD + 'needs = ["a @ file:///a.whl"]', "needs[1]: a lock holds names and versions"),
        pytest.param("a = " + "[" * 5000 + "]" * 5000, "nested more than 50", id="deep list"),
        pytest.param("[" + "a." * 5000 + "a]", "nested more than 50", id="deep table"),
        (GOOD + "a." * 60 + "a = 1", "nested more than 50 deep"),
        (GOOD + 'needs = ["--index-url x"]', "providers.postgres.needs[1]: "),
        (
            GOOD + 'variables = { a = "${pasword}" }',
            "unknown placeholder ${pasword}. Did you mean password?",
        ),
        (
            GOOD + '[[gaps]]\nprovider = "postgres"\ntests = ["x"]',
            "gaps[1].reason: this key is required",
        ),
        (GOOD + '[[gaps]]\nprovider = "postgres"\ntests = ["x"]\nreason = " "', "gaps[1].reason: "),
        (GOOD + 'connections.c = { conn_type = "x", port = "abc" }', "c.port: "),
        (GOOD + "[services.kafka]", "services.kafka.command: add one"),
        (
            GOOD + SERVER + 'variables = { home = "${prefix}" }',
            "services.own: ${prefix} is the folder of its conda packages. Add conda.",
        ),
        (GOOD + SERVER + 'unprivileged = true\npip = ["a"]', "none from pip or npm"),
        (GOOD + SERVER + 'stop_signal = "INT"', "services.own.stop_signal: "),
        (
            GOOD + '[services.redis.variables]\nhome = "${prefix}"',
            "services.redis: unknown placeholder ${prefix}",
        ),
        (GOOD.encode("utf-16"), "not UTF-8 text"),
    ],
    ids=lambda value: value if len(value) < 100 else "",
)
def test_a_mistake_names_the_file_the_key_and_the_fix(tmp_path, text, said):
    with pytest.raises(CompatError) as caught:
        load(tmp_path, text)
    assert str(caught.value).startswith(f"{tmp_path / 'matrix.toml'}: ")
    assert said in str(caught.value)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert load(tmp_path, "\ufeff" + GOOD.replace("\n", "\r\n")) == load(tmp_path, GOOD)


def test_a_huge_file_is_refused(tmp_path):
    with pytest.raises(CompatError, match="limit of 5 MB"):
        load(tmp_path, "#" * 6_000_000)


def test_any_damage_gives_a_matrix_or_a_clear_error(tmp_path):
    lines = (REPOSITORY / "matrix.toml").read_text().splitlines()
    values = ["1", "3.10", "[]", "{}", '""', "true", "[[]]", '["x"]', '"${x}"', "2020-01-01"]
    chance = random.Random(7)
    refused = 0
    for _ in range(150):
        damaged = list(lines)
        index = chance.choice([i for i, line in enumerate(lines) if "=" in line or "[" in line])
        key = lines[index].partition("=")[0]
        damaged[index] = chance.choice(["", key, f"{key}= {chance.choice(values)}"])
        try:
            load(tmp_path, "\n".join(damaged))
            assert every_cell(Project(tmp_path))
        except CompatError:
            refused += 1
    assert refused > 75


def test_the_tests_need_no_older_python_than_their_own(sandbox, monkeypatch):
    monkeypatch.setattr("sandbox.sys", SimpleNamespace(version_info=SimpleNamespace(minor=40)))
    sandbox.copy("matrix.toml", "locks/providers.txt")
    assert Project(sandbox.root).matrix.python == "3.40"


@pytest.mark.parametrize(
    ("entry", "evidence"),
    [
        ("", "unit tests"),
        ('evidence = "real server"', "real server"),
        ('services = ["redis"]', "real server"),
        ('services = ["own"]\n[services.own]\ncommand = ["own"]\nready = "up"', "emulator"),
    ],
)
def test_a_real_server_is_never_assumed(sandbox, entry, evidence):
    sandbox.write("smoke/demo/test_demo.py", "")
    sandbox.append("matrix.toml", f'[providers.demo]\ntier = "official"\n{entry}')
    assert Project(sandbox.root).matrix.evidence("demo") == evidence
