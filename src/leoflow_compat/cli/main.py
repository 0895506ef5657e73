"""The `leoflow-compat` command. Each subcommand is a module, imported only when it is used."""

import argparse
import atexit
import gc
import importlib
import io
import itertools
import signal
import sys
from collections.abc import Sequence

from leoflow_compat.errors import CompatError

COMMANDS = {
    "run": "run cells, always afresh",
    "matrix": "run cells whose inputs have changed, then update the tables",
    "report": "update the tables from the results",
    "release": "prove every cell on this shim, and make it the next release",
    "sweep": "try the imports of any provider, given as a requirement or a path",
    "test": "run your own provider's pytest suite on the shim, on every minor",
    "bisect": "find the release that turns a cell red",
    "drift": "compare the package index with matrix.toml",
    "add-minor": "add an Airflow minor: its entry, wheel and locks",
    "lock": "resolve the pins in locks/",
    "record": "record what the core cell holds the shim to",
    "shim": "build the shim's wheels in dist/",
    "install": "install the shim and a project's dependencies",
    "check": "check DAG projects against Leoflow and the support table",
    "image": "write the files that build a project's task image on the shim",
    "derive": "list what real Airflow brings, and the names that it has",
    "compare": "compare the results of two runs",
    "site": "build the support site",
    "nightly": "run one step of the nightly workflow",
    "clean": "free the caches",
}


class _Version(argparse.Action):
    """Looks the version up only on request, as that would slow every command's start."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        print(f"{parser.prog} {version('leoflow-compat')}")
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    # Nearly all that the harness allocates lasts until it ends, so collecting finds little.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Python's standard error already spells out what the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    # It may stand anywhere before "--", even among a subcommand's own words.
    shows_traceback = "--traceback" in itertools.takewhile(lambda word: word != "--", words)
    if shows_traceback:
        words.remove("--traceback")
    try:
        arguments = _parse(words)
        return int(arguments.main(arguments))
    except (CompatError, OSError, KeyboardInterrupt) as error:
        if shows_traceback:
            error.__suppress_context__ = False
            sys.excepthook(type(error), error, error.__traceback__)
        if isinstance(error, KeyboardInterrupt):
            print("Interrupted. Finished cells keep their results.", file=sys.stderr)
            return 130
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status if isinstance(error, CompatError) else 1


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="leoflow-compat",
        description="Proves which Airflow providers work on Leoflow's shim.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.add_argument("--traceback", action="store_true", help="show where an error was raised")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    parsers = {
        name: commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        for name, summary in COMMANDS.items()
    }
    cut = None
    name = argv[0] if argv else ""
    if chosen := parsers.get(name):
        module = importlib.import_module(f"leoflow_compat.cli.commands.{name.replace('-', '_')}")
        module.add_arguments(chosen)
        chosen.set_defaults(main=module.main)
        # Only commands that run pytest declare `pytest_args`, and take what follows "--" for it.
        if "--" in argv and chosen.get_default("pytest_args") == []:
            cut = argv.index("--")
            chosen.set_defaults(pytest_args=argv[cut + 1 :])
    return parser.parse_args(argv[:cut] or ["--help"])
