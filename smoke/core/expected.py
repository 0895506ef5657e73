"""Real Airflow's recorded answers, and the departures from them."""

import json
from collections import defaultdict
from pathlib import Path

import airflow
import tomli

FOLDER = Path(__file__).with_name("recorded")
IS_SHIM = Path(airflow.__file__).with_name("_leoflow").is_dir()
RECORD = "Run `nox -s record`."


def _load():
    names, calls = {}, defaultdict(dict)
    lines = (FOLDER / "answers.jsonl").read_text("utf-8").splitlines()
    (_, version), *rows = json.loads(f"[{','.join(lines)}]")
    for kind, subject, *rest in rows:
        if kind == "name":
            names[subject] = rest[0]
        else:
            calls[subject][rest[0]] = rest[1]
    return version, names, dict(calls)


VERSION, NAMES, CALLS = _load()
DEPARTURES = tomli.loads((FOLDER.with_name("data") / "departures.toml").read_text("utf-8"))[
    "departure"
]
PINS = {key: pin for each in DEPARTURES for key, pin in each["shim"].items()}


def difference(key, expected, found):
    """What is wrong with an answer, if anything. A departure allows one other answer, exactly."""
    pin = PINS.get(key) if IS_SHIM else None
    if pin is None:
        return None if found == expected else f"{key} is {_contrast(found, expected)} on Airflow"
    if found == expected:
        return f"{key} is now as on Airflow, so take it out of departures.toml"
    return None if found == pin else f"{key} is {_contrast(found, pin)} in departures.toml"


def _contrast(found, expected):
    """Of two long lists, only the items that differ."""
    ours, theirs = found.split(", "), expected.split(", ")
    if len(found + expected) > 200 and set(ours) != set(theirs):
        found = ", ".join(["...", *(item for item in ours if item not in theirs)])
        expected = ", ".join(["...", *(item for item in theirs if item not in ours)])
    return f"{found}, but {expected}"
