"""Runs the cases in cases/. Each gets a fork of its own, as many change what is masked."""

import json
from pathlib import Path

import pytest
import tomli

PROGRAM = """
import json, os, sys
import airflow.providers.postgres.hooks.postgres, airflow.providers.http.hooks.http

for name, case in json.load(open("cases.json")).items():
    if not os.fork():
        os.mkdir(name)
        os.chdir(name)
        os.environ.update(case.get("env", {}))
        scope = {"__name__": "case"}
        try:
            exec(case["code"], scope)
            answer = {"value": scope["result"]}
        except BaseException as error:
            answer = {"raises": type(error).__name__}
        with open(f"../{name}.json", "w") as file:
            json.dump(answer, file)
        os._exit(0)
    os.wait()
"""


@pytest.mark.parametrize("kind", ["parity", "departures"])
def test_each_case_gets_its_answer(kind, python):
    cases = tomli.loads((Path(__file__).with_name("cases") / f"{kind}.toml").read_text("utf-8"))
    Path("cases.json").write_text(json.dumps(cases))

    done = python("-c", PROGRAM, installed=True)

    assert done.returncode == 0, done.stderr
    assert {name: json.loads(Path(f"{name}.json").read_text()) for name in cases} == {
        name: {"raises": case["raises"]}
        if "raises" in case
        else {"value": json.loads(case["value"])}
        for name, case in cases.items()
    }
