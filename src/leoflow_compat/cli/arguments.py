"""Arguments that several commands take."""

import argparse
from collections.abc import Callable


def whole_number(largest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= largest:
            raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to {largest}")
        return int(text)

    return parse


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-j", "--jobs", type=whole_number(1000), help="cells at once; default: one a core"
    )


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "selection",
        nargs="*",
        help="cells (postgres-3.2), providers, tiers, minors, lanes or all; default: first tier",
    )
    parser.add_argument("--reference", action="store_true", help="run on real Airflow too")
    parser.add_argument("--fresh", action="store_true", help="reuse no result and no reference")
    add_jobs(parser)
    parser.add_argument("--shard", type=_shard, metavar="K/N", help="run only part K of N")


def _shard(text: str) -> tuple[int, int]:
    number = whole_number(1000)
    part, slash, count = text.partition("/")
    if not slash or number(part) > number(count):
        raise argparse.ArgumentTypeError(f"{text} must look like 2/4")
    return int(part), int(count)
