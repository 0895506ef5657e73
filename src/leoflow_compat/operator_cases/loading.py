"""Reads a provider's case files, and words what is wrong with them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from leoflow_compat.config import placeholders
from leoflow_compat.config.document import explain, read_toml
from leoflow_compat.errors import CompatError
from leoflow_compat.operator_cases.components import OperatorComponent, Text
from leoflow_compat.operator_cases.factory import Call, OperatorFactory
from leoflow_compat.operator_cases.groups import GROUPS, choose, claim
from leoflow_compat.operator_cases.operators import OPERATORS

FACTORIES: dict[str, type[OperatorFactory]] = {**OPERATORS, **GROUPS}
PLACEHOLDERS = ("name", "namespace")


class CaseFile(OperatorComponent):
    conn_id: Text | None = None
    case: list[Any] = Field(min_length=1)


class CaseCall(Call):
    file: str
    case: str


def load_calls(folder: Path) -> list[CaseCall]:
    """The calls of every *.toml in the folder, as plain data.

    Calls with the same `case` belong together, and are listed in the order to run them.
    """
    taken: set[str] = set()
    # A name that starts with a dot is an editor's or a file manager's, not a case file.
    paths = sorted(path for path in folder.glob("*.toml") if not path.name.startswith("."))
    return [call for path in paths for call in _load_file(path, taken)]


def _load_file(path: Path, taken: set[str]) -> Iterator[CaseCall]:
    document = read_toml(path)
    if isinstance(document.get("case"), dict):
        raise CompatError(f"{path}: case: start each case with [[case]], in double brackets.")
    try:
        file = CaseFile.model_validate(document)
    except ValidationError as error:
        raise CompatError(explain(error, path, CaseFile.model_fields)) from None
    for number, data in enumerate(file.case, 1):
        task_id = data.get("task_id") if isinstance(data, dict) else None
        where = f"{path}: case {number}" + (f" ({task_id})" if task_id else "")
        try:
            case, calls = _load_case(data, file.conn_id, taken)
        except ValidationError as error:
            # A mistake that spans keys has no place of its own, and names them itself.
            message = explain(error, where, _keys()).replace(": top level: ", ": ")
            raise CompatError(message) from None
        except ValueError as error:
            raise CompatError(f"{where}: {error}") from None
        file_name = f"{path.parent.name}/{path.name}"
        yield from (CaseCall(file=file_name, case=case, **call) for call in calls)


def _load_case(data: Any, conn_id: str | None, taken: set[str]) -> tuple[str, list[Call]]:
    factory = choose(data, FACTORIES)
    calls = factory.make_calls(conn_id)
    steps = enumerate(data.get("step", []), 1)
    for prefix, table in [*((f"step[{n}].", step) for n, step in steps), ("", data)]:
        for key, value in table.items():
            for mistake in placeholders.mistakes(prefix + key, value, PLACEHOLDERS):
                raise ValueError(mistake)
    claim(factory.get_task_id(), taken, "folder")
    return factory.get_task_id(), calls


def _keys() -> set[str]:
    fields = (item for factory in FACTORIES.values() for item in factory.model_fields.items())
    return {field.alias or name for name, field in fields}
