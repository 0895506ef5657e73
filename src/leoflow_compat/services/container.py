"""Runs a database in a container, through testcontainers."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from docker.errors import DockerException, ImageNotFound
from testcontainers.core.config import testcontainers_config
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient

from leoflow_compat.errors import InfrastructureError
from leoflow_compat.services import server
from leoflow_compat.services.database import Database, answers, load_product
from leoflow_compat.services.product import Admin
from leoflow_compat.services.server import Starter
from leoflow_compat.system.supervisor import Supervisor

LABEL = "leoflow-compat.run"
# Ryuk listens on every interface. `remove_leftovers` does its job instead.
testcontainers_config.ryuk_disabled = True


def engine_answers() -> bool:
    try:
        return bool(DockerClient(timeout=5).client.ping())
    except (DockerException, OSError):
        return False


def remove_leftovers(supervisor: Supervisor) -> None:
    """Remove the containers of killed runs, and of no run that is still going."""
    with _engine("list containers") as client:
        for container in client.containers.list(
            all=True, filters={"label": LABEL}, ignore_removed=True
        ):
            if supervisor.has_ended(container.labels[LABEL]):
                with contextlib.suppress(DockerException):
                    container.remove(force=True, v=True)


@dataclass(frozen=True)
class Container:
    name: str
    image: str
    starter: Starter

    def identity(self) -> str:
        image = testcontainers_config.hub_image_name_prefix + self.image
        with _engine(f"get the image {image}") as client:
            try:
                return str(client.images.get(image).id)
            except ImageNotFound:
                return str(client.images.pull(image).id)

    def start(self) -> Database:
        product = load_product(self.name)
        password = self.starter.passwords.plain()
        command, env = product.container(password)
        with _engine(f"start {self.image}"), contextlib.ExitStack() as on_failure:
            container = DockerContainer(self.image, labels={LABEL: self.starter.supervisor.id})
            container.with_command(command).with_envs(**env)
            # with_exposed_ports would publish the port on every interface.
            container.ports[str(product.PORT)] = (server.LOOPBACK, None)  # type: ignore[assignment]
            on_failure.callback(_remove, container)
            running: Any = container.start().get_wrapped_container()

            def is_running() -> bool:
                running.reload()
                return running.status not in ("exited", "dead")

            def admin() -> Admin:
                port = int(running.ports[f"{product.PORT}/tcp"][0]["HostPort"])
                return Admin(server.LOOPBACK, port, product.ADMIN, password, files="/tmp")

            self.starter.wait(
                self.name,
                is_ready=lambda: is_running() and bool(running.ports) and answers(product, admin()),
                is_running=is_running,
                output=lambda: running.logs().decode(errors="replace"),
            )
            database = Database(
                product, admin(), "container", self.starter.passwords, lambda: _remove(container)
            )
            on_failure.pop_all()
            return database


def _remove(container: DockerContainer) -> None:
    with contextlib.suppress(DockerException, OSError):
        container.stop()


@contextlib.contextmanager
def _engine(doing: str) -> Iterator[Any]:
    try:
        with contextlib.closing(DockerClient().client) as client:
            yield client
    except (DockerException, OSError) as error:
        raise InfrastructureError(
            f"Docker could not {doing}: {error}\n"
            "Set LEOFLOW_COMPAT_BACKEND=local to run without containers."
        ) from error
