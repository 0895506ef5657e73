"""Log records reach the task's output once, however the logger is called or set up."""

import asyncio
import copy
import logging
from pathlib import Path
from unittest import mock

import pytest
from airflow.sdk import BaseHook
from airflow.sdk.log import logger_at_level, mask_secret

BEFORE = "import contextlib, io, logging, logging.config, sys, warnings\n"
WEB_TOKEN = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"


def test_a_hooks_record_names_the_line_that_logged_it(caplog):
    BaseHook().log.warning("mind")
    assert caplog.records[0].funcName == "test_a_hooks_record_names_the_line_that_logged_it"


def test_a_hooks_logger_can_be_patched():
    hook = BaseHook()
    with mock.patch.object(hook.log, "info") as info:
        hook.log.info("rows")
    info.assert_called_once_with("rows")


@pytest.mark.parametrize(
    "configure", ["", "logging.basicConfig()", "logging.basicConfig(filename='other.log')"]
)
def test_a_hooks_line_is_shown_once(script, configure):
    lines = "BaseHook().log.info('rows: %d', 3, table='50%')\nBaseHook().log.debug('hidden')"
    done = script(f"{BEFORE}from airflow.sdk import BaseHook\n{configure}\n{lines}")
    assert (done.stdout + done.stderr).count("rows: 3 table=50%") == 1
    assert "hidden" not in done.stdout + done.stderr


def test_only_errors_go_to_stderr(script):
    done = script(
        "from airflow.sdk import BaseHook as H; H().log.warning('mind'); H().log.error('failed')"
    )
    assert (done.stdout.split()[-1], done.stderr.split()[-1]) == ("mind", "failed")


def test_loggings_own_functions_keep_information_on_stdout(script):
    done = script(
        "import logging, airflow; logging.info('one'); logging.getLogger('a').info('two')"
    )
    assert (done.stdout, done.stderr) == ("INFO [root] one\nINFO [a] two\n", "")


@pytest.mark.parametrize(
    "configure",
    [
        "mine.addHandler(logging.NullHandler())",
        "mine.addHandler(logging.FileHandler('own.log'))",
        "mine.addHandler(logging.StreamHandler())",
        "mine.addHandler(logging.StreamHandler(io.StringIO()))",
        "mine.addHandler(handler := logging.StreamHandler()); handler.setLevel('ERROR')",
        "mine.addHandler(handler := logging.StreamHandler()); handler.addFilter(lambda _: False)",
        "mine.propagate = False",
        "logging.root.addHandler(logging.FileHandler('own.log'))",
        "logging.basicConfig(stream=sys.stdout, force=True)",
        "logging.config.dictConfig({'version': 1, 'loggers': {'mine': {}}, 'root': {}})",
        "sys.stdout = io.StringIO()",
        "sys.stdout = io.TextIOWrapper(sys.stdout.detach())",
        "sys.stdout = None",
        "sys.stdout.close()",
    ],
)
def test_a_record_is_shown_once_whatever_its_logger_has(script, configure):
    lines = f"import airflow\nmine = logging.getLogger('mine')\n{configure}\n"
    done = script(f"{BEFORE}{lines}logging.getLogger('mine.part').info('SEEN')")
    assert (done.stdout + done.stderr).count("SEEN") == 1


def test_a_logger_that_keeps_its_records_to_its_own_handler_is_not_shown(script):
    source = """import airflow
mine = logging.getLogger('mine')
mine.addHandler(logging.FileHandler('own.log'))
mine.propagate = False
mine.info('row')"""
    assert script(BEFORE + source).stdout == ""
    assert Path("own.log").read_text() == "row\n"


def test_captured_warnings_are_shown(script):
    done = script(f"{BEFORE}import airflow; logging.captureWarnings(True); warnings.warn('mind')")
    assert "UserWarning: mind" in done.stdout


def test_a_hook_still_logs_after_dictconfig(script):
    source = "import airflow; log = airflow.sdk.BaseHook().log\n"
    done = script(f"{BEFORE}{source}logging.config.dictConfig({{'version': 1}}); log.info('SEEN')")
    assert done.stdout.endswith("SEEN\n")


def test_a_line_that_the_stream_cannot_encode_is_shown(script):
    done = script(f"{BEFORE}import airflow; logging.info('a\\ud800b')", PYTHONIOENCODING="utf-8")
    assert done.stdout == "INFO [root] a\\ud800b\n"


def test_a_log_line_stays_out_of_redirected_data(script):
    source = """with open('rows.csv', 'w') as file, contextlib.redirect_stdout(file):
    import airflow
    logging.info('SEEN')
    print(7)"""
    assert script(BEFORE + source).stdout == "INFO [root] SEEN\n"
    assert Path("rows.csv").read_text() == "7\n"


def test_a_web_token_and_a_sensitive_field_are_masked_before_any_secret_is_read(script):
    done = script(f"import airflow; airflow.sdk.BaseHook().log.info('{WEB_TOKEN}', token='v')")
    assert done.stdout.endswith("] eyJ*** token=***\n")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda log: log.info("a", level=3), "a level=3"),
        (lambda log: log.info("a", msg="m", args=1, self=2), "a msg=m args=1 self=2"),
        (lambda log: log.info(event="a"), "a"),
        (lambda log: log.info(msg="a"), "a"),
        (lambda log: log.log(level=20, event="a"), "a"),
        (lambda log: log.log(20, "a %s", 1, level=3), "a 1 level=3"),
        (lambda log: log.info("a", extra={"name": "x"}), "a extra={'name': 'x'}"),
        (lambda log: log.info("a %(b)s", {"b": 1}, c="5%"), "a 1 c=5%"),
        (lambda log: log.info("5%", c="5%"), "5% c=5%"),
        (lambda log: log.info({"token": "v"}), "{'token': '***'}"),
        (lambda log: log.info("a", b=[{"token": "v"}]), "a b=[{'token': '***'}]"),
        (lambda log: log.info("a", max_tokens="50000"), "a max_tokens=50000"),
        (lambda log: log.bind(b=1, level=2).unbind("b").msg("a"), "a level=2"),
        (lambda log: log.bind(b=1).new(c=2).fatal("a"), "a c=2"),
        (lambda log: log.exception("a", exc_info=False), "a"),
        (lambda log: asyncio.run(log.ainfo("a", b=1)), "a b=1"),
    ],
)
def test_a_hooks_logger_takes_airflows_calls(caplog, call, message):
    call(BaseHook().log)
    assert caplog.messages == [message]


def test_extra_fields_reach_handlers(caplog):
    BaseHook().log.info("a", extra={"table": "orders", "message": "m"})
    assert caplog.records[0].table == "orders"


def test_a_logged_mapping_loses_its_sensitive_fields_and_nothing_else(caplog):
    mask_secret("tide-pool")
    row = {"ids": {1}, "password": "v", "max_tokens": 5}
    logging.getLogger("mine").info("%s", row)
    assert caplog.messages == ["{'ids': {1}, 'password': '***', 'max_tokens': 5}"]
    assert row["password"] == "v"


@pytest.mark.parametrize(
    ("method", "level"),
    [("debug", 10), ("info", 20), ("warn", 30), ("error", 40), ("exception", 40), ("fatal", 50)],
)
def test_each_method_logs_at_its_level_and_only_one_adds_the_exception(caplog, method, level):
    log = logger_at_level("own.levels", logging.DEBUG)
    getattr(log, method)("a")
    asyncio.run(getattr(log, f"a{method}")("a"))
    records = [(record.levelno, bool(record.exc_info)) for record in caplog.records]
    assert records == [(level, method == "exception")] * 2


def test_a_record_can_name_a_caller_further_up_and_carry_its_stack(caplog):
    log = BaseHook().log

    async def inner():
        await log.ainfo("a")
        await log.ainfo("a", stacklevel=2)
        log.info("a", stacklevel=2, stack_info=True, extra={"asctime": 1})

    async def outer():
        await inner()

    asyncio.run(outer())
    assert [(each.funcName, bool(each.stack_info)) for each in caplog.records] == [
        ("inner", False),
        ("outer", False),
        ("outer", True),
    ]


def test_a_hooks_logger_is_a_standard_one_that_can_be_copied(caplog):
    log = copy.copy(BaseHook.logger().bind(b=1))
    assert (log.handlers, log.addHandler) == (log.logger.handlers, log.logger.addHandler)
    assert not any(hasattr(log, name) for name in ("xinfo", "absent", "__wrapped__"))
    log.info(), log.bind(c=2).info("a", b=3), log.log(logging.INFO, "%s %s", 1, 2)
    assert caplog.messages == [" b=1", "a b=3 c=2", "1 2 b=1"]


@pytest.mark.parametrize(
    ("level", "before", "shown"),
    [
        (" debug ", "", "airflow.a:10 own:10 airflow.a:20 own:20"),
        ("", "", "airflow.a:20 own:20"),
        ("", "logging.root.setLevel('ERROR')", "airflow.a:20"),
        ("ERROR", "logging.root.setLevel('INFO')", "own:20"),
        ("", "logging.getLogger('httpx').setLevel('INFO')", "airflow.a:20 own:20 httpx:20"),
    ],
)
def test_a_setting_chooses_the_level_unless_the_task_has(script, level, before, shown):
    source = f"""import logging\n{before}\nimport airflow
for level in (10, 20):
    for name in ("airflow.a", "own", "httpx", "httpx2"):
        logging.getLogger(name).log(level, f"{{name}}:{{level}}")"""
    assert (
        script(source, AIRFLOW__LOGGING__LOGGING_LEVEL=level).stdout.split()[2::3] == shown.split()
    )


def test_a_level_that_is_none_is_named(script):
    done = script("import airflow", AIRFLOW__LOGGING__LOGGING_LEVEL="loud")
    assert done.stderr.endswith("LOGGING_LEVEL is 'LOUD', which is no logging level\n")


def test_each_line_finds_its_own_descriptor_whatever_became_of_the_streams(script):
    source = """import airflow, os
class Tee(io.TextIOWrapper):
    def write(self, text): return super().write("tee " + text)
sys.stdout, sys.stderr = (Tee(open(n, "wb", closefd=False)) for n in (1, 2))
logging.info("a"); logging.critical("a"); logging.info("%d", "wrong"); sys.stderr.flush()
sys.stdout.close(); sys.stderr.close(); sys.__stdout__.close(); sys.__stderr__.close()
for _ in "ab": logging.info("b"); logging.error("b")
os._exit(0)"""
    done = script(BEFORE + source)
    assert done.stdout == "tee INFO [root] a\n" + "INFO [root] b\n" * 2
    assert done.stderr.startswith("tee CRITICAL [root] a\ntee --- Logging error")
    assert done.stderr.endswith("ERROR [root] b\n" * 2)


def test_a_handler_on_the_output_shows_its_own_level_and_above(script):
    source = """import airflow
logging.root.addHandler(handler := logging.StreamHandler(sys.stdout))
handler.setLevel("WARNING")
logging.info("a"); logging.warning("b"); logging.error("c")"""
    done = script(BEFORE + source)
    assert (done.stdout, done.stderr) == ("INFO [root] a\nb\nc\n", "")
