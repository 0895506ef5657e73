"""The container backend on a mock engine. A listening socket stands for a server that is ready."""

import contextlib
import socket
from types import SimpleNamespace

import pytest

from leoflow_compat.config.matrix import Limits
from leoflow_compat.errors import InfrastructureError
from leoflow_compat.services import container, redis
from leoflow_compat.services.server import LOOPBACK, Starter
from leoflow_compat.system.passwords import Passwords


class MockContainer:
    """Does what both testcontainers' class and the Docker client's do. Time is its reloads."""

    def __init__(self):
        self.socket = socket.socket()
        self.socket.bind((LOOPBACK, 0))
        self.port = self.socket.getsockname()[1]
        self.ports, self.status, self.is_removed = {}, "running", False
        self.reloads, self.bound_at, self.listens_at, self.is_forwarded = 0, 0, 0, True

    def reload(self):
        self.reloads += 1
        is_bound = self.reloads > self.bound_at
        self.ports = {"6379/tcp": [{"HostPort": str(self.port)}] * is_bound}
        if self.reloads > self.listens_at and self.is_forwarded:
            self.socket.listen(64)

    def logs(self):
        return redis.LISTENING.encode() * (self.reloads > self.listens_at)

    def stop(self):
        self.is_removed = True

    def start(self, *_, **__):
        return self

    with_command = with_envs = get_wrapped_container = start


@pytest.fixture
def mock(monkeypatch):
    def version(admin):
        if container.server.is_closed(admin.port):
            raise InfrastructureError("refused")
        return "8"

    mock = MockContainer()
    monkeypatch.setattr(container, "DockerContainer", mock.start)
    monkeypatch.setattr(container, "_engine", contextlib.nullcontext)
    monkeypatch.setattr(container, "_FORWARDING_SECONDS", 0)
    monkeypatch.setattr(redis, "version", version)
    with mock.socket:
        yield mock


LOCAL = SimpleNamespace(start=lambda: SimpleNamespace(backend="local"))


def start(fallback=LOCAL, limit=60):
    supervisor = SimpleNamespace(id="run", raise_if_stopping=lambda: None)
    starter = Starter(supervisor, Limits(start=limit), Passwords())
    return container.Container("redis", "redis:8", starter, fallback).start()


def test_a_binding_that_is_reported_late_is_waited_for(mock):
    mock.bound_at = 5
    assert start().backend == "container"


def test_a_port_that_is_closed_while_the_server_starts_is_waited_for(mock):
    mock.listens_at = 9
    assert start().backend == "container"


def test_ports_on_another_loopback_lead_to_a_local_server_and_say_why(mock, caplog):
    mock.is_forwarded = False
    mock.socket.close()
    assert start().backend == "local"
    assert "on another loopback" in caplog.text
    assert mock.is_removed


def test_they_are_an_error_if_containers_were_asked_for(mock):
    mock.is_forwarded = False
    mock.socket.close()
    with pytest.raises(InfrastructureError, match="on another loopback"):
        start(fallback=None, limit=1)


def test_a_container_is_alive_until_it_exits_whether_it_answers_or_not(mock):
    database = start()
    mock.is_forwarded = False
    mock.socket.close()
    assert database.is_alive()
    mock.status = "exited"
    assert not database.is_alive()
