from dataclasses import asdict, dataclass
from typing import Any

from airflow.sdk.configuration import conf


@dataclass(frozen=True)
class Resource:
    name: str
    units_str: str
    qty: float

    def __post_init__(self) -> None:
        if self.qty < 0:
            raise ValueError(f"A task cannot need {self.qty} of {self.name}")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Resources:
    """What a task says that it needs. What it leaves out comes from the settings."""

    def __init__(
        self, cpus: Any = None, ram: Any = None, disk: Any = None, gpus: Any = None
    ) -> None:
        self.cpus = Resource("CPU", "core(s)", _given_or_default(cpus, "cpus"))
        self.ram = Resource("RAM", "MB", _given_or_default(ram, "ram"))
        self.disk = Resource("Disk", "MB", _given_or_default(disk, "disk"))
        self.gpus = Resource("GPU", "gpu(s)", _given_or_default(gpus, "gpus"))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Resources) and vars(other) == vars(self)

    def to_dict(self) -> dict[str, Any]:
        return {name: resource.to_dict() for name, resource in vars(self).items()}


def _given_or_default(given: Any, name: str) -> Any:
    return conf.getint("operators", f"default_{name}") if given is None else given
