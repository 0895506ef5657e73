"""Prints what installed packages import and lack, as JSON. It runs none of their code.

The one argument is a JSON file with the `listed` distributions and the `modules` to look for.
"""

import json
import re
import sys
from collections.abc import Iterator
from importlib import metadata

from airflow._leoflow.parser import environment, providers, source, task_imports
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
            # A package that counts on Airflow always had what that brings, even where it could
            # do without. Any other names its optional dependencies in extras.
            found = [i for i in _imports(package, modules) if for_airflow or not i.optional]
            extras = [] if for_airflow else declared
            for module in sorted(set(_needs(found))):
                yield {"package": _name(package), "module": module, "extras": extras}


def _imports(package: metadata.Distribution, modules: list[str]) -> Iterator[source.Import]:
    tops = "|".join({"airflow", *(re.escape(module.partition(".")[0]) for module in modules)})
    mention = re.compile(rf"(import|from) +({tops})\b".encode())
    for path in package.files or []:
        is_code = path.suffix == ".py" and not _NEVER_RUN.search(str(path))
        if is_code and mention.search(path.read_binary()):
            yield from (each for each in source.imports_of(str(path.locate())) if not each.level)


def _needs(found: list[source.Import]) -> Iterator[str]:
    for each in found:
        module = providers.provider_module(each)
        is_met = module and providers.shim_supplies(module, each.name, policy_for(None))
        if not (is_met or each.fallback_for):
            yield each.path
    # Some of the shim's own names need a package, as ObjectStoragePath does.
    for _, error in task_imports.failures(list(filter(providers.is_core, found))):
        yield from environment.absent_names(error)


def _name(package: metadata.Distribution) -> str:
    return _normal(package.metadata["Name"])


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as described:
        print(json.dumps(list(lacking(**json.load(described)))))
