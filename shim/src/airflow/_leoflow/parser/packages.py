"""Prints what installed packages import and lack, as JSON. It runs none of their code.

The one argument is a JSON file with the `listed` distributions and the `modules` to look for.
"""

import json
import re
import sys
from collections.abc import Iterator
from importlib import metadata

from airflow._leoflow.parser import providers, source
from airflow._leoflow.parser.policy import policy_for

_NEVER_RUN = re.compile(r"(^|/)(tests?|testing|examples?|example_dags|docs?)/|(^|/)conftest\.py$")


def lacking(listed: list[str], modules: list[str]) -> Iterator[dict[str, object]]:
    for package in sorted(metadata.distributions(), key=_name):
        declared = [_normal(re.split(r"[^\w.-]", each)[0]) for each in package.requires or []]
        for_airflow = any(name.startswith("apache-airflow") for name in declared)
        # What official providers need is known. Reading them would add what only unused parts do.
        if _name(package).startswith("apache-airflow"):
            continue
        if for_airflow or _name(package) in listed:
            for module in sorted(set(_imported(package, modules))):
                # A package that counts on Airflow counts on all that it brings. Any other names
                # its optional dependencies in extras.
                extras = [] if for_airflow else declared
                yield {"package": _name(package), "module": module, "extras": extras}


def _imported(package: metadata.Distribution, modules: list[str]) -> Iterator[str]:
    tops = "|".join(sorted({re.escape(module.partition(".")[0]) for module in modules}))
    mention = re.compile(rf"(import|from) +({tops})\b".encode())
    for path in package.files or []:
        if path.suffix != ".py" or _NEVER_RUN.search(str(path)):
            continue
        if mention.search(path.read_binary()):
            for found in source.imports_of(str(path.locate())):
                if not (found.level or found.optional or found.fallback_for or _is_met(found)):
                    yield found.path


def _is_met(found: source.Import) -> bool:
    module = providers.provider_module(found)
    return bool(module and providers.shim_supplies(module, found.name, policy_for(None)))


def _name(package: metadata.Distribution) -> str:
    return _normal(package.metadata["Name"])


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as described:
        print(json.dumps(list(lacking(**json.load(described)))))
