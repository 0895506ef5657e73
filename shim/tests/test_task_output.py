"""What a whole process prints: its secrets are masked, and its data is whole."""

from pathlib import Path

import pytest

CONNECTION = "postgres://ada:tide%21pool@db/sales"
BEFORE = "import logging, logging.handlers, os, sys, threading, warnings\n"
READ = "from airflow.sdk import BaseHook\nsecret = BaseHook.get_connection('c').password\n"


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("before", "leak"),
    [
        ("", "print('seen', secret)"),
        ("", "print('seen', secret, end='', file=sys.stderr)"),
        ("", "sys.stdout.buffer.write(f'seen {secret}'.encode())"),
        ("", "for letter in 'seen ' + secret: print(letter, end='', flush=True)"),
        ("", "sys.stdout.writelines(['seen ', secret[:4], secret[4:]])"),
        ("", "print('seen', secret, flush=True); os._exit(0)"),
        ("out = sys.stdout.buffer", "out.write(f'seen {secret}'.encode())"),
        ("sys.stdout = open(1, 'w', closefd=False)", "print('seen', secret)"),
        ("", "sys.stdout = open(1, 'w', closefd=False); print('seen', secret)"),
        ("", "sys.stderr = os.fdopen(os.dup(2), 'w', 1); sys.exit('seen ' + secret)"),
        ("", "sys.stdout = open('/dev/stdout', 'w'); print('seen', secret)"),
        ("import io", "sys.stdout = io.TextIOWrapper(sys.stdout.detach()); print('seen', secret)"),
        (
            "import codecs",
            "sys.stdout = codecs.getwriter('utf-8')(open(1, 'wb')); print('seen', secret)",
        ),
        (
            "",
            "warnings.showwarning = lambda text, *_: print(text); warnings.warn('seen ' + secret)",
        ),
        ("import asyncio", "async def f(): int('seen ' + secret)\nasyncio.run(f())"),
        (
            "import multiprocessing; Process = multiprocessing.get_context('fork').Process",
            "Process(target=int, args=['seen ' + secret]).start()",
        ),
        ("import atexit; atexit.register(lambda: print('seen', secret))", ""),
        ("", "os.write(2, b'seen ' + secret[:4].encode()); os.write(2, secret[4:].encode())"),
        ("out = os.dup(1)", "os.write(out, f'seen {secret}'.encode())"),
        ("out = open('/dev/stderr', 'w')", "print('seen', secret, file=out)"),
        ("import ctypes", "ctypes.CDLL(None).puts(f'seen {secret}'.encode())"),
        ("import subprocess", "subprocess.run(['echo', 'seen', secret])"),
        ("", "os.execvp('echo', ['echo', 'seen', secret])"),
        (
            "import airflow, subprocess; cat = subprocess.Popen('cat', stdin=subprocess.PIPE)",
            "cat.communicate(f'seen {secret}'.encode())",
        ),
        (
            "import subprocess, airflow; cat = subprocess.Popen('cat', stdin=subprocess.PIPE)",
            "cat.communicate(f'seen {secret}'.encode())",
        ),
        (
            "class Last:\n    def __del__(self): print('seen', self.text)",
            "last = Last(); last.text = secret",
        ),
        ("", "logging.getLogger('mine').info('seen %s', secret)"),
        ("", "BaseHook().log.info('seen %s', secret, extra_field=secret)"),
        ("logging.basicConfig()", "logging.warning('seen %s', secret)"),
        ("", "logging.warning('seen ' + secret + ' %d', 'not a number')"),
        ("", "warnings.warn('seen ' + secret)"),
        ("", "raise RuntimeError('other') from ValueError('seen ' + secret)"),
        ("", "sys.exit('seen ' + secret)"),
        ("", "threading.Thread(target=int, args=['seen ' + secret]).start()"),
        (
            "from airflow.providers.standard.operators.bash import BashOperator",
            "BashOperator(task_id='b', bash_command='echo seen $S', env={'S': secret}).execute({})",
        ),
    ],
)
def test_a_secret_reaches_no_output(script, before, leak, unbuffered):
    source = f"{BEFORE}{before}\n{READ}{leak}"
    done = script(source, AIRFLOW_CONN_C=CONNECTION, PYTHONUNBUFFERED=unbuffered)
    assert "seen ***" in done.stdout + done.stderr
    assert "pool" not in done.stdout + done.stderr


@pytest.mark.parametrize("added", ["before", "after"])
def test_a_secret_reaches_no_handler(script, added):
    handlers = """
class Raw(logging.Handler):
    def emit(self, record):
        open('raw.log', 'a').write(f'{vars(record)}')
logging.basicConfig(filename='file.log', format='%(message)s %(detail)s')
logging.root.addHandler(Raw())
"""
    leak = """
error = ValueError('raised ' + secret)
logging.error('seen %r', [secret], exc_info=error, extra={'detail': {'a': secret}})
assert secret in str(error)
"""
    setup = handlers + READ if added == "before" else READ + handlers
    assert script(BEFORE + setup + leak, AIRFLOW_CONN_C=CONNECTION).returncode == 0
    assert Path("file.log").read_text() == "seen ['***'] {'a': '***'}\nValueError: raised ***\n"
    assert "raised ***" in Path("raw.log").read_text()
    assert "pool" not in Path("raw.log").read_text()


def test_output_that_only_starts_like_a_secret_is_not_lost(script):
    source = f"{BEFORE}{READ}print('low tide', end='', flush=True)\nif os.fork(): os.wait()"
    assert script(source, AIRFLOW_CONN_C=CONNECTION).stdout == "low tide"


def test_a_forked_worker_loses_no_output(script):
    source = f"""import multiprocessing\n{READ}
multiprocessing.get_context('fork').Process(target=lambda: print('low tide', end='')).start()"""
    assert script(source, AIRFLOW_CONN_C=CONNECTION).stdout == "low tide"


@pytest.mark.parametrize("encoding", ["ascii", "latin-1"])
def test_a_stream_given_another_encoding_is_still_masked(script, encoding):
    leak = f"sys.stdout.reconfigure(encoding='{encoding}', errors='replace'); print(secret)"
    assert (
        script(BEFORE + READ + leak, AIRFLOW_CONN_C="x://ada:gr%C3%BCn-pool@db").stdout == "***\n"
    )


def test_a_secret_that_only_a_template_reads_is_masked(script):
    source = """
        from airflow.providers.standard.operators.bash import BashOperator
        command = "echo seen {{ conn.c.password }} {{ var.value.token }} {{ var.json.db.password }}"
        operator = BashOperator(task_id="b", bash_command=command)
        operator.render_template_fields({})
        operator.execute({})
    """
    variables = {"AIRFLOW_VAR_TOKEN": "rock-pool", "AIRFLOW_VAR_DB": '{"password": "deep-pool"}'}
    shown = script(source, AIRFLOW_CONN_C=CONNECTION, **variables).stdout
    assert shown.count("seen *** *** ***") == 2


def test_output_redirected_to_a_file_or_a_buffer_stays_whole(script):
    source = f"""import contextlib, io\n{READ}
with open('pgpass', 'w') as file, contextlib.redirect_stdout(file):
    with contextlib.redirect_stdout(io.StringIO()) as buffer:
        print(secret, end='')
    print(buffer.getvalue())"""
    script(source, AIRFLOW_CONN_C=CONNECTION)
    assert Path("pgpass").read_text() == "tide!pool\n"


def test_a_file_that_the_task_writes_is_not_masked(script):
    script(f"{READ}print(secret, file=open('pgpass', 'w'), flush=True)", AIRFLOW_CONN_C=CONNECTION)
    assert Path("pgpass").read_text() == "tide!pool\n"


def test_a_redirection_that_spans_the_first_read_stays_whole(script):
    source = """
        import contextlib, os
        from airflow.sdk import BaseHook
        output = os.dup(1)
        with open("rows.csv", "w") as file, contextlib.redirect_stdout(file):
            os.dup2(file.fileno(), 1)
            secret = BaseHook.get_connection("c").password
            BaseHook().log.error("seen %s", secret)
            print("1,postgres upgrade", flush=True)
            os.write(1, b"2,postgres\\n")
            os.dup2(output, 1)
        print("seen", secret)
    """
    done = script(source, AIRFLOW_CONN_C="x://app:postgres@db")
    assert Path("rows.csv").read_text() == "1,postgres upgrade\n2,postgres\n"
    assert (done.stdout, done.stderr.split()[-2:]) == ("seen ***\n", ["seen", "***"])


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
@pytest.mark.parametrize("reader", ["parent", "worker"])
def test_a_pool_that_started_before_the_read_is_masked(script, method, reader):
    source = f"""
        import multiprocessing
        from airflow.sdk import BaseHook

        def read():
            return BaseHook.get_connection("c").password

        def show(secret):
            print("seen", secret or read(), flush=True)

        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                pool.apply(show, [read() if "{reader}" == "parent" else None])
    """
    assert script(source, AIRFLOW_CONN_C=CONNECTION).stdout == "seen ***\n"


def test_a_secret_that_a_fork_reads_is_masked_in_its_parent(script):
    source = """
        import multiprocessing
        from airflow.sdk import BaseHook

        def read():
            return BaseHook.get_connection("c").password

        with multiprocessing.get_context("fork").Pool(1) as pool:
            print("seen", pool.apply(read))
    """
    assert script(source, AIRFLOW_CONN_C=CONNECTION).stdout == "seen ***\n"


def test_a_childs_captured_output_stays_whole(script):
    source = f"""import airflow, subprocess
child = subprocess.run(["echo", "tide!pool"], capture_output=True, text=True)
{READ}print(child.stdout == secret + "\\n")"""
    assert script(source, AIRFLOW_CONN_C=CONNECTION).stdout == "True\n"


def test_threads_and_forks_may_add_long_secrets_at_once(script):
    source = """
        import os, threading
        from airflow.sdk.log import mask_secret

        def work(number):
            for turn in range(20):
                secret = f"{os.getpid()}-{number}-{turn}-" + "pool" * 300
                mask_secret(secret)
                os.write(1, f"{secret}\\n".encode())

        mask_secret("first-secret")
        child = os.fork()
        threads = [threading.Thread(target=work, args=[number]) for number in range(4)]
        for step in (threading.Thread.start, threading.Thread.join):
            list(map(step, threads))
        if child:
            os.wait()
    """
    assert script(source).stdout == "***\n" * 160


def test_a_signal_handler_may_read_and_print_a_secret(script):
    source = """
        import itertools, os, signal
        from airflow.sdk.log import mask_secret

        numbers = itertools.count()

        def handle(*_):
            mask_secret(secret := f"pool-{next(numbers)}-x")
            os.write(2, f"{secret}\\n".encode())
            signal.setitimer(signal.ITIMER_REAL, 0.001)

        mask_secret("first-secret")
        signal.signal(signal.SIGALRM, handle)
        signal.raise_signal(signal.SIGALRM)
        for number in range(20000):
            print(number, flush=True)
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
    """
    done = script(source)
    assert done.stdout.split() == list(map(str, range(20000)))
    assert set(done.stderr.split()) == {"***"}


def test_sys_and_its_streams_are_left_alone(script):
    source = f"""import sys\n{READ}
print(type(sys).__name__, [*vars(sys.stdout)], "write" in vars(sys.stdout.buffer))"""
    assert script(source, AIRFLOW_CONN_C=CONNECTION).stdout == "module ['mode'] False\n"


@pytest.mark.parametrize("capture", ["fd", "sys", "no"])
def test_pytests_captures_work_and_its_report_is_masked(python, capture):
    Path("test_it.py").write_text(
        """
import os
from airflow.sdk import BaseHook

def test_capfd(capfd):
    BaseHook.get_connection("c")
    os.write(1, b"low tide")
    assert capfd.readouterr().out == "low tide"

def test_capsys(capsys):
    print("low tide")
    BaseHook().log.info("rows")
    assert capsys.readouterr().out.split()[::4] == ["low", "rows"]

def test_report():
    print("seen", BaseHook.get_connection("c").password)
    assert False
"""
    )
    arguments = ("-m", "pytest", f"--capture={capture}", "test_it.py")
    shown = python(*arguments, installed=True, AIRFLOW_CONN_C=CONNECTION).stdout
    assert "1 failed, 2 passed" in shown
    assert "seen ***" in shown
    assert "tide!pool" not in shown
