"""Resolves an author's package and what its tests need."""

from datetime import datetime

from leoflow_compat.config.author import AuthorPackage
from leoflow_compat.packages.index import resolve
from leoflow_compat.packages.index_visits import IndexVisits
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, SHIM, Pins
from leoflow_compat.system.uv import Uv


def author_pins(
    uv: Uv,
    visits: IndexVisits,
    package: AuthorPackage,
    wanted: list[str],
    doing: str,
    until: datetime | None,
    preferred: Pins,
) -> tuple[Pins, Pins]:
    """The pins of `wanted`, and those with the tests' too."""
    # The shim stands in for each part of Airflow.
    excluded = REAL_AIRFLOW if any(each.startswith(f"{SHIM} @") for each in wanted) else ()

    def pins(requirements: list[str], kept: Pins, offline: bool) -> Pins:
        return resolve(
            uv,
            requirements,
            doing=doing,
            until=until,
            preferred=kept,
            offline=offline,
            excluded=excluded,
        )

    def ask_uv(offline: bool) -> tuple[Pins, Pins]:
        # The tests may need older releases than the newest that a user could have.
        both = pins([*wanted, *package.test_packages], preferred, offline)
        return pins(wanted, both, offline), both

    question = [wanted, package.requires, package.test_packages, until, preferred, uv.python]
    return visits.ask(question, ask_uv)
