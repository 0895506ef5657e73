"""Each fault ends in a right result or a clear message, with nothing lost or left running."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from processes import processes_in
from sandbox import HOOK, PYTHON, TEST, wait_for

from leoflow_compat.config.project import Project
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.services import server
from leoflow_compat.services.pool import Pool

WAITING_TEST = """
    import os, pathlib, time

    def test_waits():
        signal = pathlib.Path({signal!r})
        if not signal.exists():
            signal.with_suffix(".new").write_text(os.path.dirname(os.getcwd()))
            signal.with_suffix(".new").rename(signal)
            while signal.read_text() != "go on":
                time.sleep(0.05)
            raise ConnectionError
"""


def waiting_provider(sandbox, services):
    """A provider whose test, the first time, writes the run's folder to a file and waits."""
    path = sandbox.root.parent / "signal"
    tests = WAITING_TEST.format(signal=str(path))
    return sandbox.provider(tests, entry=f"services = {services!r}"), path


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_a_stopped_harness_leaves_no_server_and_no_data(sandbox, number):
    name, path = waiting_provider(sandbox, ["postgres", "mysql", "redis"])
    harness = sandbox.start("run")
    wait_for(path.exists, 300)
    folder = Path(path.read_text())
    assert {"postgres", "mysqld", "redis-server"} <= set(processes_in(folder).values())

    os.killpg(harness.pid, number)
    output = harness.communicate()[0]
    wait_for(lambda: not processes_in(folder) and not folder.exists())
    assert "Traceback" not in output
    assert harness.returncode == (-9 if number == signal.SIGKILL else 130)
    assert not (sandbox.root / f"reports/results/{name}-3.2.json").exists()
    sandbox.run("run", status=0)


def test_the_next_run_removes_the_container_of_a_killed_one(sandbox):
    from leoflow_compat.services import container

    if not container.engine_answers(60):
        pytest.skip("no Docker engine answers")
    _, path = waiting_provider(sandbox, ["redis"])
    sandbox.env["LEOFLOW_COMPAT_BACKEND"] = "container"
    harness = sandbox.start("run")
    wait_for(path.exists, 300)
    label = {"label": f"{container.LABEL}={Path(path.read_text()).name}"}
    with container._engine("list") as client:
        sandbox.provider(entry='services = ["redis"]')
        assert "(container)" in sandbox.run("run", sandbox._names[1], status=0)
        [running] = client.containers.list(filters=label)
        assert running.ports["6379/tcp"][0]["HostIp"] == "127.0.0.1"
        harness.kill()
        harness.wait()
        sandbox.run("run", status=0)
        assert client.containers.list(all=True, filters=label) == []


def test_a_server_killed_mid_cell_is_an_error_and_the_next_cell_gets_a_new_one(sandbox):
    victim, path = waiting_provider(sandbox, ["redis"])
    other = sandbox.provider(entry='services = ["redis"]')
    harness = sandbox.start("run", "-j", "1")
    wait_for(path.exists, 300)
    [pid] = [pid for pid, name in processes_in(path.read_text()).items() if name == "redis-server"]
    os.kill(pid, signal.SIGKILL)
    path.write_text("go on")
    assert "The redis server died while the tests ran" in harness.communicate()[0]
    assert harness.returncode == 1
    assert sandbox.result(f"{victim}-3.2")["status"] == "error"
    assert sandbox.result(f"{other}-3.2")["status"] == "pass"


@pytest.mark.parametrize("name", ["postgres", "mysql", "redis", "http"])
def test_a_paused_server_is_alive_and_keeps_its_cells(sandbox, monkeypatch, name):
    sandbox.copy("matrix.toml", "locks")
    sandbox.append("matrix.toml", "[limits]\nstart = 120")
    monkeypatch.setenv("LEOFLOW_COMPAT_BACKEND", "local")
    with Toolchain(project := Project(sandbox.root)) as tools, Pool(project, tools) as pool:
        first = pool.get(name)
        group = os.getpgid(min(processes_in(tools.supervisor.folder)))
        os.killpg(group, signal.SIGSTOP)
        assert pool.get(name) is first
        # Longer than a login takes on any machine. One product's wait stands for all three.
        pause = threading.Timer(6 if name == "postgres" else 0, os.killpg, [group, signal.SIGCONT])
        pause.start()
        with first.lease(f"{tools.supervisor.id}n1") as access:
            assert all(c.schema_ != c.login for c in access.settings.connections.values())
        pause.join()
        first.stop()
        assert not first.is_alive()


def test_the_log_of_an_error_outlives_a_later_pass(sandbox):
    name = sandbox.provider(entry='services = ["redis"]')
    sandbox.run("run", status=1, LEOFLOW_COMPAT_REDIS_URL="nonsense")
    red = sandbox.read(f"reports/results/logs/{name}-3.2.log")
    assert "LEOFLOW_COMPAT_REDIS_URL must look like" in red
    sandbox.run("run", status=0)
    assert sandbox.read(f"reports/results/logs/{name}-3.2.log") != red
    assert sandbox.read(f"reports/results/logs/{name}-3.2.last-red.log") == red


def test_two_runs_at_once_in_one_checkout(sandbox):
    names = [sandbox.provider(entry='services = ["postgres"]') for _ in range(2)]
    for harness in [sandbox.start("matrix", "--fresh") for _ in range(2)]:
        assert "Cells: 2 pass." in harness.communicate()[0]
        assert harness.returncode == 0
    assert [sandbox.result(f"{name}-3.2")["status"] for name in names] == ["pass", "pass"]
    sandbox.run("report", "--check", status=0)


@pytest.mark.parametrize("name", ["postgres", "mysql", "redis", "http"])
def test_a_port_taken_at_the_last_moment(sandbox, monkeypatch, name):
    sandbox.copy("matrix.toml", "locks")
    monkeypatch.setenv("LEOFLOW_COMPAT_BACKEND", "local")
    free_ports, asked = server.free_ports, []
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        taken = squatter.getsockname()[1]

        def taken_first(count):
            asked.append(count)
            return [taken, *free_ports(count - 1)] if len(asked) == 1 else free_ports(count)

        monkeypatch.setattr(server, "free_ports", taken_first)
        with Toolchain(project := Project(sandbox.root)) as tools, Pool(project, tools) as pool:
            assert pool.get(name).is_alive()
    assert len(asked) == 2


def test_a_server_that_never_becomes_ready_ends_at_the_limit(sandbox):
    entry = """
        services = ["mute"]
        [services.mute]
        command = ["sleep", "600"]
        ready = "listening"
        [limits]
        start = 1
    """
    sandbox.provider(entry=entry)
    assert "not ready within 1 s (limits.start)" in sandbox.run("run", status=1)


def test_a_local_wheel_that_is_built_again_is_run_and_no_pass_is_reused(sandbox):
    name = sandbox.provider(requires=["sqlalchemy<1.4"])
    sandbox.run("matrix", status=0)
    sandbox.release(name, "1.0", HOOK.replace("42", "41"), requires=["sqlalchemy<1.4"])
    assert "assert 41 == 42" in sandbox.run("matrix", status=1)


def test_a_half_written_venv_is_rebuilt(sandbox):
    name = sandbox.provider()
    sandbox.run("run", status=0)
    venv = sandbox.cache / "venvs" / f"{name}-3.2"
    (venv / "leoflow-stamp.json").unlink()
    next(venv.glob("lib/*/site-packages/_pytest/main.py")).unlink()
    sandbox.run("run", status=0)


def test_a_pruned_download_or_data_template_is_made_again(sandbox, monkeypatch, tmp_path):
    monkeypatch.setenv("LEOFLOW_COMPAT_BACKEND", "local")
    sandbox.provider()
    project = Project(sandbox.root)
    with Toolchain(project) as tools:
        downloads = tools.conda.prefix(["redis-server=8"]).parent / "downloads"
    project.server_cache = own = project.server_cache / f"test-{os.getpid()}"
    try:
        (own / "conda").mkdir(parents=True)
        (own / "conda" / "downloads").symlink_to(downloads)
        for damaged in (None, "conda/*/bin/redis-server", "templates/*/redis.conf"):
            if damaged:
                [path] = own.glob(damaged)
                path.unlink()
            with Toolchain(project) as tools, Pool(project, tools) as pool:
                assert pool.get("redis").is_alive()
    finally:
        shutil.rmtree(own)


def test_bytecode_that_a_full_disk_cut_short_is_no_verdict(sandbox, tmp_path):
    name = sandbox.provider()
    sandbox.env.setdefault("UV_CACHE_DIR", str(sandbox.cache / "uv"))
    sandbox.env["LEOFLOW_COMPAT_CACHE"] = str(tmp_path / "cache")
    sandbox.run("run", status=0)
    for path in tmp_path.glob("cache/*/bytecode/releases/apache_airflow-*/**/*.pyc"):
        path.write_bytes(path.read_bytes()[:40])
    sandbox.run("run", status=0)
    assert "EOFError" in sandbox.read(sandbox.result(f"{name}-3.2")["log"])


def test_a_full_disk_is_an_error_that_keeps_the_earlier_result(sandbox):
    name = sandbox.provider()
    results = sandbox.root / "reports" / "results"
    results.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", results]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user cannot mount a small disk")
    try:
        sandbox.run("run", status=0)
        earlier = sandbox.result(f"{name}-3.2")
        with pytest.raises(OSError, match="No space"):
            (results / "filler").write_bytes(bytes(100_000))
        assert "No space left on device" in sandbox.run("run", status=1)
        assert sandbox.result(f"{name}-3.2") == earlier
    finally:
        subprocess.run(["umount", results], check=True)


def test_tests_that_hang_crash_or_flood_end_in_results_and_the_others_go_on(sandbox):
    bodies = {
        "Timeout": "time.sleep(600)",
        "Hung: stopped after 10 s": "signal.setitimer(signal.ITIMER_REAL, 0); time.sleep(600)",
        "crashed: Segmentation fault": "ctypes.string_at(0)",
        "exited early with status 0": "os._exit(0)",
        "assert False": "os.write(1, b'flood\\n' * 17_000_000); assert False",
    }
    names = {
        said: sandbox.provider(
            f"import ctypes, os, signal, time\ndef test_it(): {body}\n",
            # This keeps real Airflow out, so that the reference does not wait for a limit too.
            requires=["sqlalchemy<1.4"],
        )
        for said, body in bodies.items()
    }
    healthy = sandbox.provider(TEST, entry="[limits]\ntest = 3\ncell = 10")
    assert len(sandbox.run("run", status=1)) < 20_000
    assert sandbox.result(f"{healthy}-3.2")["status"] == "pass"
    for said, name in names.items():
        result = sandbox.result(f"{name}-3.2")
        [case] = result["cases"]
        assert (result["status"], case["name"]) == ("fail", "test_demo.py::test_it")
        assert said in case["message"]
        assert (sandbox.root / result["log"]).stat().st_size < 3_000_000


def test_a_failed_install_is_an_error_and_the_others_go_on(sandbox):
    broken, healthy = sandbox.provider(), sandbox.provider()
    sandbox.replace(f"locks/3.2/{broken}.txt", "provider==1.0", "provider==9.9")
    assert f"Could not install the packages of {broken}-3.2" in sandbox.run("run", status=1)
    assert sandbox.result(f"{broken}-3.2")["status"] == "error"
    assert sandbox.result(f"{healthy}-3.2")["status"] == "pass"


def test_a_lock_that_brings_real_airflow_is_refused(sandbox):
    name = sandbox.provider()
    sandbox.append(f"locks/3.2/{name}.txt", "apache-airflow-core==3.2.2")
    assert "bring real Airflow: apache-airflow-core" in sandbox.run("run", status=1)


@pytest.mark.skipif(sys.platform != "linux", reason="the message is for Linux, which has no wheel")
def test_no_compiler_for_mysqlclient(sandbox, tmp_path):
    sandbox.provider(requires=["mysqlclient"])
    output = sandbox.run("run", status=1, CC="no-such-cc", UV_CACHE_DIR=str(tmp_path / "uv"))
    assert "mysqlclient has no wheel, and there is no C compiler" in output


def test_a_missing_python(sandbox):
    name = sandbox.provider()
    sandbox.replace("matrix.toml", f'python = "{PYTHON}"', 'python = "3.99"')
    output = sandbox.run("run", status=1, UV_PYTHON_DOWNLOADS="never")
    assert "find or download Python 3.99" in output
    assert sandbox.result(f"{name}-3.2")["status"] == "error"
