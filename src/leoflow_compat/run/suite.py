"""What a cell runs: smoke tests, the provider's own unit tests, or imports alone."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from leoflow_compat.config.matrix import Settings
from leoflow_compat.config.project import Project
from leoflow_compat.packages.distributions import Distribution

if TYPE_CHECKING:
    from leoflow_compat.operator_cases.loading import CaseCall

CLASS_FOLDERS = ("hooks", "operators", "sensors", "transfers")


# Leoflow loads no executor, auth manager or log handler. These folders hold their tests, and those
# of the commands, pages and database tables that serve only them.
_NEVER_LOADED = {
    *("executors", "auth_manager", "log", "log_handlers"),
    *("cli", "www", "worker_api", "db_manager", "migrations"),
}


@dataclass(frozen=True, kw_only=True)
class Suite:
    modules: Callable[[Distribution], list[str]]
    """Those of the provider to import first, with only what a user would have installed."""
    root: Path | None = None
    """pytest's root folder. With none, pytest does not run."""
    paths: Sequence[Path] = ()
    importable: Sequence[Path] = ()
    options: Sequence[str] = ()
    loads_installed_plugins: bool = False
    """Looking for them costs a small suite more than its tests do."""
    is_plain_pytest: bool = False
    """pytest starts as its own command does: with nothing imported yet, and nothing hidden."""
    has_own_network: bool = False
    """It needs no service, so it can run where there is nothing but loopback."""
    limit_factor: int = 1
    """`limits.cell` and `limits.test` are so many times as long for it."""
    cwd: Path | None = None
    """With none, a scratch folder."""
    services: Sequence[str] = ()
    settings: Settings = field(default_factory=Settings)
    calls: Sequence[CaseCall] = ()
    rates: dict[str, str] = field(default_factory=dict)
    """The rates to report, each over the tests whose names hold the given text."""

    def with_arguments(self, arguments: Sequence[str], typed_in: Path) -> Suite:
        """With a user's own arguments for pytest, whose paths start where they were typed."""
        given = (typed_in / argument.partition("::")[0] for argument in arguments)
        names_tests = any(path.is_relative_to(own) for path in given for own in self.paths)
        return replace(
            self,
            paths=() if names_tests else self.paths,
            options=[*self.options, *arguments],
            # They may be for any plugin, such as xdist's -n.
            loads_installed_plugins=True,
            cwd=typed_in,
        )

    def working_folder(self, scratch: Path) -> contextlib.AbstractContextManager[Path]:
        return contextlib.nullcontext(self.cwd or scratch)

    def pytest_command(self, timeout: int) -> list[str]:
        root, path = str(self.root), shlex.join(map(str, self.importable))
        only_timeout = ("--disable-plugin-autoload", "-p", "pytest_timeout")
        return [
            *("-c", os.devnull, "--rootdir", root, "--confcutdir", root),
            *("-o", f"pythonpath={path}", "-p", "no:cacheprovider", "-p", "leoflow_report"),
            # This one only adds warnings, at the price of full garbage collections.
            *("-p", "no:unraisableexception"),
            *(() if self.loads_installed_plugins else only_timeout),
            *(
                f"--timeout={timeout * self.limit_factor}",
                "--continue-on-collection-errors",
                "--tb=short",
                "-ra",
            ),
            *map(str, self.paths),
            *self.options,
        ]


def smoke_suite(project: Project, provider: str) -> Suite:
    folder = project.source("smoke", provider)
    text = "".join(file.read_text("utf-8", errors="replace") for file in folder.rglob("*.py"))
    named = set(re.findall(r"[\w.]+\.hooks\.[\w.]*\w", text))
    calls = []
    if any(folder.glob("*.toml")):
        from leoflow_compat.operator_cases.loading import load_calls

        calls = load_calls(folder)

    def tested_hooks(distribution: Distribution) -> list[str]:
        hooks = distribution.modules("hooks")
        return sorted(named.intersection(hooks)) or hooks

    return Suite(
        modules=tested_hooks,
        root=folder.parent,
        paths=[folder],
        options=["-p", "smoke_fixtures", *(["-p", "leoflow_cases"] if calls else [])],
        importable=project.smoke_folders,
        services=project.matrix.providers[provider].services,
        settings=project.matrix.providers[provider],
        calls=calls,
    )


def unit_suite(tests: Path, part: int = 1, parts: int = 1) -> Suite:
    unit = tests / "unit"
    left_out = [path for path in unit.rglob("*") if path.name in _NEVER_LOADED]
    files = [
        file
        for file in unit.rglob("test_*.py")
        if _NEVER_LOADED.isdisjoint(file.relative_to(unit).parts)
    ]
    # Dealt out by size, the parts come out about equal.
    files.sort(key=lambda file: (file.stat().st_size, file))
    del files[part - 1 :: parts]
    return Suite(
        modules=lambda _: [],
        root=tests,
        paths=[unit],
        importable=[tests],
        options=[
            *("-p", "leoflow_upstream", "--show-capture=no"),
            *(f"--ignore={path}" for path in (*left_out, *files)),
        ],
        loads_installed_plugins=True,
        has_own_network=True,
        limit_factor=4,
        rates={"hooks": "/hooks/", "all": ""},
    )


def class_modules(provider: Distribution) -> list[str]:
    return sorted({module for folder in CLASS_FOLDERS for module in provider.modules(folder)})


def import_suite() -> Suite:
    return Suite(
        modules=class_modules,
        rates={"hooks": ".hooks.", "operators": ".operators."},
    )
