"""What a cell can see and reach, and what it may leave behind."""

import socket

import pytest

from leoflow_compat.config.project import Project
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.services import external, mysql, postgres, redis
from leoflow_compat.services.pool import Pool


def test_the_users_environment_and_the_harnesss_libraries_stay_out(sandbox):
    sandbox.provider("""
        import importlib.util, os

        def test_clean():
            assert "of-the-user" not in str(os.environ)
            assert os.environ["AWS_EC2_METADATA_DISABLED"] == "true"
            for name in ("leoflow_compat", "pydantic", "testcontainers", "rich", "flask"):
                assert not importlib.util.find_spec(name)
    """)
    names = ("AIRFLOW_CONN_X", "AIRFLOW__CORE__X", "AWS_SECRET_ACCESS_KEY", "PYTEST_ADDOPTS")
    sandbox.run("run", status=0, **dict.fromkeys(names, "of-the-user"))


def test_python_sockets_reach_only_the_cells_own_services(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        tests = f"""
            import socket, subprocess, sys, pytest
            from airflow.sdk import BaseHook

            OTHER = {bystander.getsockname()!r}

            def test_its_service():
                connection = BaseHook.get_connection("redis_default")
                socket.create_connection((connection.host, connection.port)).close()

            def test_its_own_server():
                with socket.create_server(("127.0.0.1", 0)) as own:
                    socket.create_connection(own.getsockname()).close()

            def test_another_port():
                with pytest.raises(PermissionError, match="only its own services"):
                    socket.create_connection(OTHER)

            def test_a_child_process():
                code = f"import socket; socket.create_connection({{OTHER}})"
                child = subprocess.run([sys.executable, "-c", code], capture_output=True)
                assert b"only its own services" in child.stderr

            def test_a_name():
                with pytest.raises(socket.gaierror, match="only its own services"):
                    socket.getaddrinfo("name.invalid", 80, flags=socket.AI_NUMERICHOST)
        """
        sandbox.provider(tests, entry='services = ["redis"]')
        assert "5 passed" in sandbox.run("run", status=0)
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()


def test_no_service_password_reaches_a_result_a_log_or_the_terminal(sandbox, tmp_path):
    tests = f"""
        import os, pathlib

        def test_leak():
            uri = os.environ["AIRFLOW_CONN_REDIS_DEFAULT"]
            with open({str(tmp_path / "seen")!r}, "a") as seen:
                print(uri.rpartition("@")[0][-24:], file=seen)
            os.write(1, uri.encode())
            raise RuntimeError(uri)
    """
    sandbox.provider(tests, entry='services = ["redis"]')
    written = sandbox.run("matrix", status=1)
    written += "".join(path.read_text() for path in (sandbox.root / "reports").rglob("*.*"))
    secrets = (tmp_path / "seen").read_text().split()
    assert len(set(secrets)) == 3
    assert "RuntimeError: redis://" in written
    assert not [secret for secret in secrets if secret in written]


def plant_and_survey(name, admin):
    """Put a user's own data on a server, and describe all that the server then holds."""
    if name == "redis":
        with redis._session(admin) as session:
            session.setnx("precious", "1")
            return session.keys(), session.execute_command("ACL", "LIST")
    product = postgres if name == "postgres" else mysql
    with product._session(admin) as session:
        if "precious" not in str(rows(session, name)):
            session.execute("CREATE DATABASE precious")
        return rows(session, name)


def rows(session, name):
    if name == "postgres":
        query = "SELECT datname FROM pg_database UNION SELECT rolname FROM pg_roles"
        return sorted(session.execute(query))
    session.execute(
        "SELECT CONVERT(schema_name USING ascii) FROM information_schema.schemata "
        "UNION SELECT CONVERT(user USING ascii) FROM mysql.user"
    )
    return sorted(session.fetchall())


@pytest.mark.parametrize("name", ["postgres", "mysql", "redis"])
def test_a_users_own_server_is_left_as_it_was_found(sandbox, monkeypatch, name):
    sandbox.copy("matrix.toml", "locks")
    monkeypatch.setenv("LEOFLOW_COMPAT_BACKEND", "local")
    with Toolchain(project := Project(sandbox.root)) as tools, Pool(project, tools) as pool:
        server = pool.get(name)
        admin = server._admin
        # One namespace belongs to a run that is still going, the other to one that was killed.
        with server.lease(f"{tools.supervisor.id}n1"):
            before = plant_and_survey(name, admin)
            server._product.create(admin, f"{tools.supervisor.owner}00000000n1", "x")
            assert plant_and_survey(name, admin) != before
            url = f"{name}://{admin.user}:{admin.password}@{admin.host}:{admin.port}"
            output = sandbox.run("run", f"{name}-3.2", status=0, **{external.variable(name): url})
            assert f"Service {name}: {server.version} (external)" in output
            assert plant_and_survey(name, admin) == before
