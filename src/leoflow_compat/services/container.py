"""Runs a database in a container, through testcontainers."""

import contextlib
import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from docker.errors import DockerException, ImageNotFound, NotFound
from testcontainers.core.config import testcontainers_config
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient

from leoflow_compat.errors import InfrastructureError
from leoflow_compat.services import server
from leoflow_compat.services.database import Database, answers, load_product
from leoflow_compat.services.product import Admin, Product
from leoflow_compat.services.server import Launcher, Server, Starter
from leoflow_compat.system.supervisor import Supervisor

LABEL = "leoflow-compat.run"
# For a published port to open, once its server listens.
_FORWARDING_SECONDS = 3
# Ryuk listens on every interface. `remove_leftovers` does its job instead.
testcontainers_config.ryuk_disabled = True


class UnreachableError(InfrastructureError):
    pass


def engine_answers(limit: int) -> bool:
    try:
        return bool(DockerClient(timeout=limit).client.ping())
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
    fallback: Launcher | None = None
    """Starts the server instead, if the engine's ports cannot be reached."""

    def identity(self) -> str:
        image = testcontainers_config.hub_image_name_prefix + self.image
        with _engine(f"get the image {image}") as client:
            try:
                return str(client.images.get(image).id)
            except ImageNotFound:
                return str(client.images.pull(image).id)

    def start(self) -> Server:
        try:
            return self._start()
        except UnreachableError as error:
            if not self.fallback:
                raise
            logging.getLogger(__name__).warning("%s Using a local server.", error)
            return self.fallback.start()

    def _start(self) -> Database:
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
            admin = self._wait(running, product, password)
            database = Database(
                product,
                admin,
                "container",
                self.starter.passwords,
                is_alive=partial(_is_running, running),
                stop=partial(_remove, container),
            )
            on_failure.pop_all()
            return database

    def _wait(self, running: Any, product: Product, password: str) -> Admin:
        def output() -> str:
            return str(running.logs().decode(errors="replace"))

        def port() -> int:
            bindings = running.ports.get(f"{product.PORT}/tcp")
            return int(bindings[0]["HostPort"] or 0) if bindings else 0

        wait = partial(
            self.starter.wait, self.name, is_running=partial(_is_running, running), output=output
        )
        # Docker Desktop reports the binding some time after the start.
        wait(is_ready=lambda: bool(port()))
        limit = self.starter.limits.start
        admin = Admin(server.LOOPBACK, port(), product.ADMIN, password, files="/tmp", limit=limit)
        # Until the server listens, a closed port says nothing of where the engine publishes it.
        wait(is_ready=lambda: not server.is_closed(admin.port) or product.LISTENING in output())
        deadline = time.monotonic() + (_FORWARDING_SECONDS if self.fallback else limit)

        def is_ready() -> bool:
            is_late = time.monotonic() > deadline
            if is_late and server.is_closed(admin.port) and _is_running(running):
                raise UnreachableError(
                    f"The {self.name} container listens, but Docker publishes its port on another "
                    "loopback than this one, as a remote engine or a dev container's host does."
                )
            return answers(product, admin)

        wait(is_ready=is_ready)
        return admin


def _is_running(container: Any) -> bool:
    try:
        container.reload()
    except NotFound:
        return False
    except (DockerException, OSError) as error:
        raise InfrastructureError(f"Docker could not inspect a container: {error}") from error
    return container.status not in ("exited", "dead", "removing")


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
