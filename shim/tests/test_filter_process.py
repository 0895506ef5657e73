"""The filter's life beside a task: signals, exits, descriptors, terminals and its own death."""

import contextlib
import fcntl
import os
import random
import signal
import struct
import subprocess
import sys
import termios
import textwrap
from pathlib import Path
from subprocess import PIPE, STDOUT

import pytest

pytestmark = pytest.mark.timeout(60)

READ = """
import io, os, signal, subprocess, sys, time
from airflow.sdk import BaseHook
{before}
secret = BaseHook.get_connection("c").password
"""


@pytest.fixture
def start(shim_alone):
    """Start a task that has read the password `0a9f-pool`, in a process group of its own."""
    tasks = []

    def start(source, before="", **streams):
        Path("task.py").write_text(READ.format(before=before) + textwrap.dedent(source))
        env = {
            "AIRFLOW_CONN_C": "x://ada:0a9f-pool@db",
            "PATH": os.defpath,
            "PYTHONPATH": str(shim_alone),
        }
        streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | streams
        command = [sys.executable, "-S", "task.py"]
        tasks.append(subprocess.Popen(command, env=env, start_new_session=True, **streams))
        return tasks[-1]

    yield start
    for task in tasks:
        with task:
            task.kill()


def filters_of(task):
    """Return the /proc folders of the processes that write to the task's stdout."""
    pipe, found = os.readlink(f"/proc/self/fd/{task.stdout.fileno()}"), set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_filter = b"filter_process" in (process / "cmdline").read_bytes()
            if is_filter and pipe in map(os.readlink, (process / "fd").iterdir()):
                found.add(process)
    return found


def read_until(descriptor, end):
    data = b""
    while not data.endswith(end):
        data += (byte := os.read(descriptor, 1))
        assert byte, data
    return data


needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="finds the filter in /proc")


@pytest.mark.parametrize(
    ("end", "status"),
    [
        ("", 0),
        ("sys.exit(75)", 75),
        ("os._exit(3)", 3),
        ("os.killpg(0, signal.SIGKILL)", -signal.SIGKILL),
        ("os.killpg(0, signal.SIGTERM)", -signal.SIGTERM),
        ("os.execvp('sh', ['sh', '-c', 'exit 4'])", 4),
    ],
)
def test_all_that_was_written_arrives_however_the_task_ends(start, end, status):
    task = start(f"os.write(1, f'{{secret}} rows: 1000'.encode()); os.write(2, b'0a9')\n{end}")
    assert (*task.communicate(), task.returncode) == (b"*** rows: 1000", b"0a9", status)


def test_what_a_task_prints_after_ctrl_c_is_masked(start):
    task = start("""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            print("ready", flush=True)
            sys.stdin.read()
        finally:
            print("seen", secret)
    """)
    assert task.stdout.readline() == b"ready\n"
    os.killpg(task.pid, signal.SIGINT)
    out, err = task.communicate()
    assert (out, err.count(b"Traceback"), task.returncode) == (b"seen ***\n", 1, -signal.SIGINT)


def test_a_file_is_complete_when_the_task_has_exited(start):
    before = "import atexit; atexit.register(print, 'rows: 1000', end='')"
    with open("task.log", "wb") as log:
        start("print('seen', secret)", before, stdout=log).wait()
    assert Path("task.log").read_text() == "seen ***\nrows: 1000"


@pytest.mark.parametrize(
    "change",
    [
        "sys.stdout.reconfigure(encoding='utf-8')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer)",
    ],
)
def test_a_stream_that_led_to_a_file_can_change_its_encoding(start, change):
    with open("task.log", "wb") as log:
        assert start(f"{change}\nprint(secret)", stdout=log).wait() == 0
    assert Path("task.log").read_text() == "***\n"


def test_streams_that_share_a_pipe_keep_their_order(start):
    task = start("for n in range(2000): os.write(1 + n % 2, b'%d ' % n)", stderr=STDOUT)
    assert task.communicate()[0].split() == [b"%d" % n for n in range(2000)]


def test_output_from_before_the_read_keeps_its_place(start):
    task = start("print('three')", before="print('one', flush=True); print('two')")
    assert task.communicate()[0] == b"one\ntwo\nthree\n"


def test_binary_output_is_exact(start):
    Path("data").write_bytes(data := random.Random(0).randbytes(3_000_000))
    task = start("sys.stdout.buffer.write(open('data', 'rb').read())")
    assert task.communicate() == (data, b"")


def test_a_destination_that_does_not_block_loses_nothing(start):
    task = start("print('x' * 3_000_000)", before="os.set_blocking(1, False)")
    assert task.communicate()[0] == b"x" * 3_000_000 + b"\n"


def test_a_pause_inside_a_secret_does_not_show_it(start):
    task = start("""
        os.write(1, b"seen " + secret[:4].encode())
        input()
        time.sleep(0.4)
        print(secret[4:])
    """)
    assert read_until(task.stdout.fileno(), b"seen ") == b"seen "
    assert task.communicate(b"\n")[0] == b"***\n"


@pytest.mark.parametrize("prompt", ["Go on? ", "rows: 1000", "50%"])
def test_a_prompt_arrives_while_the_task_waits(start, prompt):
    task = start(f"input({prompt!r})")
    assert read_until(task.stdout.fileno(), prompt.encode()) == prompt.encode()
    assert task.communicate(b"\n") == (b"", b"")


def test_a_terminal_stays_a_terminal(start):
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 30, 99, 0, 0))
    source = """
        print(os.isatty(1), os.isatty(2), os.get_terminal_size().columns, secret)
        print(input("Pick 0a"), os.read(keyboard, 3))
    """
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    task = start(source, before="keyboard = os.dup(0)", **streams)
    assert read_until(screen, b"Pick 0a") == b"True True 99 ***\r\nPick 0a"
    os.write(screen, b"yes\nno\n")
    assert read_until(screen, b"'\r\n") == b"yes\r\nno\r\nyes b'no\\n'\r\n"
    assert task.wait() == 0
    os.close(screen)
    os.close(terminal)


def test_the_filter_is_not_among_the_tasks_children(start):
    task = start("os.wait()")
    assert b"ChildProcessError" in task.communicate()[1]


def test_a_task_goes_on_though_another_thread_takes_the_child_signal(start):
    taken = "signal.sigpending = lambda: {signal.SIGCHLD}; signal.sigwait = lambda _: os._exit(9)"
    assert start("print(secret)", before=taken).communicate() == (b"***\n", b"")


@pytest.mark.skipif(not hasattr(signal, "sigtimedwait"), reason="needs sigtimedwait")
@pytest.mark.parametrize("handler", ["lambda *_: print(os.wait())", "signal.SIG_IGN"])
def test_the_filter_does_not_disturb_a_child_handler(start, handler):
    task = start("print(secret)", before=f"signal.signal(signal.SIGCHLD, {handler})")
    assert task.communicate() == (b"***\n", b"")


def test_a_child_that_outlives_the_task_is_masked_and_delays_no_exit(start):
    task = start("subprocess.Popen(['sh', '-c', f'read line; echo seen {secret}'])")
    assert task.wait() == 0
    assert task.communicate(b"\n")[0] == b"seen ***\n"


def test_a_child_that_never_stops_writing_delays_no_exit(start):
    task = start("subprocess.Popen(['yes', secret])")
    while task.poll() is None:
        assert not task.stdout.read(4096).strip(b"*\n")
    os.killpg(task.pid, signal.SIGKILL)


def test_a_daemon_that_lets_go_of_the_output_does_not_hold_it_open(start):
    task = start("""
        if os.fork() == 0:
            os.closerange(1, 3)
            os.read(0, 1)
            os._exit(0)
        print(secret)
    """)
    assert (task.stdout.read(), task.stderr.read()) == (b"***\n", b"")


def test_the_filter_holds_no_other_pipe_open(start):
    reader, writer = os.pipe()
    task = start(f"os.close({writer}); input()", pass_fds=[writer])
    os.close(writer)
    with open(reader) as pipe:
        assert pipe.read() == ""
    assert task.poll() is None


def test_closing_stdout_ends_it_alone(start):
    task = start("""
        os.close(1)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        from airflow.sdk.log import mask_secret
        mask_secret(second := input() * 20000)
        print(second, file=sys.stderr)
    """)
    assert task.stdout.read() == b""
    assert (task.communicate(b"pool.\n")[1], task.returncode) == (b"***\n", 0)


@pytest.mark.parametrize("closed", ["0", "1", "0, 1"])
def test_a_task_may_close_a_standard_descriptor_first(start, closed):
    task = start("print(secret, file=sys.stderr)", before=f"list(map(os.close, [{closed}]))")
    assert task.communicate() == (b"", b"***\n")


def test_a_task_that_closes_every_other_descriptor_keeps_its_files_and_its_masking(start):
    task = start("""
        from airflow.sdk.log import mask_secret
        os.closerange(3, 100)
        files = [open("data", "ab") for _ in range(80)]
        mask_secret("second-pool")
        print(secret, "second-pool")
    """)
    assert task.communicate() == (b"*** ***\n", b"")
    assert Path("data").read_bytes() == b""


def test_a_neglected_stream_does_not_stop_the_other(start):
    task = start("""
        subprocess.Popen(["head", "-c", "9000000", "/dev/zero"])
        time.sleep(0.1)
        print(secret, file=sys.stderr)
    """)
    assert task.stderr.readline() == b"***\n"
    assert len(task.communicate()[0]) == 9000000


def test_the_task_learns_that_its_reader_has_gone(start):
    task = start("while True: print(secret)")
    task.stdout.close()
    assert b"BrokenPipeError" in task.stderr.read()


@needs_proc
def test_the_filter_shows_no_secret_and_lets_none_out_by_dying(start):
    task = start("print('ready', flush=True); input()\nwhile True: print(secret)")
    assert task.stdout.readline() == b"ready\n"
    for process in (filters := filters_of(task)):
        with contextlib.suppress(OSError):  # The process that starts the filters is short-lived.
            shown = (process / "cmdline").read_bytes() + (process / "environ").read_bytes()
            assert b"0a9f" not in shown
            os.kill(int(process.name), signal.SIGKILL)
    assert filters
    assert task.stdout.read() == b""
    assert b"BrokenPipeError" in task.communicate(b"\n")[1]


def test_a_secret_is_not_returned_if_no_filter_can_start(start):
    out, err = start("print(secret)", before="sys.executable = 'gone'").communicate()
    assert out == b""
    assert b"Secrets cannot be masked" in err


def test_the_filter_starts_without_a_shell(start):
    before = "from airflow._leoflow.masking import launch; launch._SHELL = 'gone'"
    assert start("print(secret)", before).communicate() == (b"***\n", b"")


def test_a_task_without_secrets_has_no_filter(script):
    source = """
        import os, subprocess
        before = os.fstat(1).st_ino
        from airflow.sdk import BaseHook
        subprocess.run("true")
        os.environ["AIRFLOW_CONN_C"] = "x://ada@db"
        BaseHook.get_connection("c")
        print(os.fstat(1).st_ino == before)
    """
    assert script(source).stdout == "True\n"
