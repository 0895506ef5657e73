"""`nox -s mutate`. It changes only its own copies of the shim."""

import argparse
import dataclasses
import difflib
import json
import os
import sys
from collections import Counter
from pathlib import Path

from leoflow_compat.system.storage import digest
from mutation import faults, survey, trial
from mutation.copies import WORK, Copies
from mutation.suites import Outcome, Suite


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="nox -s mutate --", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=300, help="how many faults to plant")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--percent", type=int, default=95, help="fail if fewer are caught")
    parser.add_argument(
        "--again", action="store_true", help="plant only the faults that the last run missed"
    )
    return parser.parse_args()


def change(source: str, planted: str) -> str:
    lines = difflib.unified_diff(source.splitlines(), planted.splitlines(), n=0)
    return "\n".join(f"  {line[0]} {line[1:].strip()}" for line in list(lines)[3:7])


def main() -> int:
    options = arguments()
    copies = Copies(options.jobs)
    sources, memory = copies.sources, WORK / "caught.json"
    caught = set(json.loads(memory.read_text()) if options.again and memory.exists() else ())

    def measure(suites: list[Suite], file: Path) -> list[survey.Test]:
        [suite] = [suite for suite in suites if file in suite.files]
        return survey.of_file(suite, file, sources, WORK / "surveys")

    def judge(suites: list[Suite], fault: faults.Fault) -> tuple[str, Outcome]:
        # A catch is remembered with its file's text, so an edit there voids it.
        source = sources[fault.file]
        key = digest(dataclasses.astuple(fault), source)
        return key, "caught" if key in caught else trial.judge(fault, sources, suites, tests)

    tests = [test for found in copies.map(measure, copies.files) for test in found]
    print(f"{len(tests)} tests pass on the unchanged shim.", flush=True)
    population = faults.places(sources)
    sample = faults.sample(population, options.size, options.seed)
    counts: Counter[Outcome] = Counter()
    for fault, (key, outcome) in zip(sample, copies.map(judge, sample), strict=True):
        counts[outcome] += 1
        if outcome == "caught":
            caught.add(key)
            memory.write_text(json.dumps(sorted(caught)))
        else:
            print(f"shim/src/{fault.file}:{fault.line} {outcome}")
            print(change(sources[fault.file], fault.planted_in(sources[fault.file])), flush=True)
    size = counts.total()
    print(
        f"Seed {options.seed}: {counts['caught']} of {size} faults caught "
        f"({counts['caught'] / size:.1%}), {counts['survived']} survived and "
        f"{counts['undecided']} were undecided. They are from {len(population)} places."
    )
    return 0 if 100 * counts["caught"] >= options.percent * size else 1


if __name__ == "__main__":
    sys.exit(main())
