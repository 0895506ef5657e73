"""Which package a user must add to leoflow.yaml, and when."""

import importlib
from importlib.util import find_spec
from types import ModuleType

from airflow._version import version

# These folders under airflow.providers hold several providers each.
_FAMILIES = frozenset({"apache", "atlassian", "cncf", "common", "dbt", "ibm", "microsoft"})
_ADD = "Add this line under `dependencies:` in leoflow.yaml:\n  - "


def provider_package(module: str) -> str:
    """Return the package of the provider that holds `module`."""
    parts = module.split(".")
    return ".".join(parts[: 4 if parts[2] in _FAMILIES else 3])


def names_provider(module: str) -> bool:
    """Tell whether `module` is inside one provider, and not above several."""
    if not module.startswith("airflow.providers."):
        return False
    return provider_package(module).rpartition(".")[2] not in {"", "*", *_FAMILIES}


def distribution(module: str) -> str:
    """Return the name under which the provider that holds `module` is installed."""
    return "apache-" + provider_package(module).replace(".", "-")


def advice(module: str) -> str:
    return add_to_yaml(distribution(module))


def absent(module: str) -> ModuleNotFoundError:
    """Return the error for using a part of a provider that is not installed."""
    package = provider_package(module)
    return ModuleNotFoundError(f"No module named {package!r}. {advice(module)}", name=package)


def add_to_yaml(requirement: str) -> str:
    return f"{_ADD}{requirement}"


def asked_for(message: str) -> list[str]:
    """Return the names of the distributions that a message says to add."""
    import re

    return re.findall(rf"{re.escape(_ADD)}([\w.-]+)", message)


def need(module: str, purpose: str, requirement: str | None = None) -> ModuleType:
    """Import a package that Airflow always brings and the shim does not."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        message = f"No module named {error.name!r}, which {purpose}."
        fix = add_to_yaml(requirement or module)
        raise ModuleNotFoundError(f"{message} {fix}", name=error.name) from None


def check(provider_module: str) -> None:
    """Name what a provider's module needs undeclared, before it fails obscurely or not at all."""
    if provider_module == "airflow.providers.postgres.hooks.postgres" and find_spec("psycopg"):
        _check_sqlalchemy()
    elif provider_module == "airflow.providers.standard.operators.python":
        need("lazy_object_proxy", "the standard provider imports", "lazy-object-proxy")


def _check_sqlalchemy() -> None:
    """Without SQLAlchemy 2 the provider quietly uses psycopg2, and a uuid comes back as str."""
    purpose = "PostgresHook needs to use psycopg 3 and so return the types that it does on Airflow"
    found = need("sqlalchemy", purpose, "sqlalchemy>=2").__version__
    # Airflow before 3.2 can itself run on SQLAlchemy 1.4.
    if found.startswith("1.") and not version.startswith(("3.0.", "3.1.")):
        raise ImportError(
            f"SQLAlchemy {found} is older than 2, which {purpose}. {add_to_yaml('sqlalchemy>=2')}"
        )
