"""`leoflow-compat bisect`."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from leoflow_compat.config.lanes import LATEST, LOCKED
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select_one
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.lockfile import Pins
from leoflow_compat.packages.resolver import committed_lockfile
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.run.options import Options
from leoflow_compat.run.stages import Stages
from leoflow_compat.services.pool import Pool
from leoflow_compat.upkeep import releases
from leoflow_compat.upkeep.search import Culprit, Search, describe, differing
from leoflow_compat.upkeep.trials import Trials, read_pins


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cell", help="such as postgres-3.2")
    for name, default in (("--good", "the cell's lock"), ("--bad", "its latest lane")):
        summary = f"a result's JSON or name==version lines; default: {default}"
        parser.add_argument(name, type=Path, metavar="FILE", help=summary)
    parser.set_defaults(pytest_args=[])
    parser.epilog = "Arguments after -- go to pytest. No result or lock is changed."


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    cell = select_one(project, arguments.cell)
    locked = replace(cell, lane=LOCKED)
    if not cell.lane.runs_smoke_tests:
        raise CompatError(f"The {cell.lane.name} lane cannot be bisected: it runs no smoke tests.")
    good, bad = (path and read_pins(path, cell) for path in (arguments.good, arguments.bad))
    with Toolchain(project) as tools, Pool(project, tools) as pool:
        stages = Stages(project, tools, pool, Options(pytest_args=arguments.pytest_args))
        # Building may need the network, which a trial first tries to do without.
        tools.wheels.get(cell.airflow)
        trials = Trials(stages, tools.resolver, cell, partial(print, flush=True))
        if good:
            green = trials.completed(good, committed_lockfile(project, cell).pins)
        else:
            green = trials.for_lane(locked)
        if bad:
            red = trials.completed(bad, green)
        else:
            red = trials.for_lane(replace(cell, lane=LATEST) if cell == locked else cell)
        trials.verify_ends(green, red)
        search = Search(trials.resolve, trials.passes, partial(releases.between, tools.uv))
        lines = list(_conclusion(search.between(green, red), green, trials))
    print("", *lines, f"Runs: {trials.runs}, both ends included.", sep="\n")
    return 0


def _conclusion(found: Culprit, green: Pins, trials: Trials) -> Iterator[str]:
    name, good, bad = found.package, found.good, found.bad
    if name in good and name in bad:
        yield f"First bad release: {name} {bad[name]}. The last good one is {good[name]}."
    else:
        yield f"The change that breaks the cell: {describe(good, bad, [name])}."
    if found.untried:
        yield f"It may be one that could not be tried: {', '.join(found.untried)}."
    if dragged := [other for other in differing(good, bad) if other != name]:
        yield f"These change with it, and may be the cause: {describe(good, bad, dragged)}."
    if earlier := [other for other in differing(green, good) if other != name]:
        alone = trials.resolve(green, {name: bad.get(name)})
        if alone and trials.passes(alone):
            yield f"Alone it is green. It needs some of: {describe(green, good, earlier)}."
