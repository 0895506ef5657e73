"""The small rules of masking, one at a time."""

import io
import os
import signal
import sys
from pathlib import Path
from unittest import mock
from urllib.parse import quote

import pytest
from airflow._leoflow import task_output
from airflow._leoflow.masking import descriptors, filter_process, launch, names
from airflow._leoflow.masking.filter_process import main
from airflow._leoflow.masking.filter_process.matcher import Matcher
from airflow._leoflow.masking.filter_process.percent import Form
from airflow._leoflow.masking.filter_process.stream import MaskedStream


@pytest.mark.parametrize(
    "noun", ["code", "key", "passphrase", "passwd", "password", "pin", "secret", "token"]
)
def test_a_number_under_a_secrets_noun_is_no_quantity(noun):
    assert not names.is_harmless(f"max_{noun}", "123456")
    assert names.is_harmless(f"{noun}_max", "123456")


@pytest.mark.parametrize("noun", ["cols", "column_names", "columns", "field_names", "fields"])
def test_a_list_of_names_under_a_columns_noun_is_harmless(noun):
    assert names.is_harmless(f"secret_{noun}", ["address_2"])


@pytest.mark.parametrize("secret", ["a/b c", "x" * 63 + "/", "x" * 64 + "/y", "x" * 90 + "/y/z"])
def test_a_secret_of_any_length_is_masked_when_encoded_up_to_three_times(secret):
    matcher, text = Matcher(), secret
    matcher.add(secret.encode())
    for _ in range(3):
        text = quote(text, safe="")
        assert matcher.mask_text(f"<{text}>") == "<***>"


def test_a_form_that_is_all_escapes_is_its_own_anchor():
    assert Form(b"%61%62%63%64%65").anchor == b"%61%62%63%64%65"
    assert Form(b"%61%62%63%64e65").anchor == b"64e65"


@pytest.mark.parametrize("before", [b"", b"x\n", b"one\ntwo\n"])
@pytest.mark.parametrize(("said", "in_word"), [(b"ab", True), (b"a b", True), (b"abc ", False)])
def test_a_pause_passes_on_all_that_comes_before_a_possible_secret(before, said, in_word):
    stream = MaskedStream()
    stream.add(b"secret")
    assert stream.feed(before + said + b"sec") + stream.settle() == before + said
    assert (stream.held, stream.holds_part_of_a_word) == (b"sec", in_word)


def test_the_filter_gets_only_the_variables_that_python_needs(monkeypatch):
    needed = {"DYLD_LIBRARY_PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX"}
    for name in (*needed, "AIRFLOW_CONN_C"):
        monkeypatch.setenv(name, "value")
    with (
        mock.patch.object(os, "posix_spawn") as spawn,
        mock.patch.object(os, "waitpid", return_value=(1, 0)),
    ):
        launch.launch([0, 1, 2, 3])
    assert {name for name, value in spawn.call_args.args[2].items() if value == "value"} == needed


@pytest.mark.parametrize(("ended", "handled"), [(None, 0), (object(), 1)])
def test_a_child_signal_reaches_the_task_only_if_a_child_of_its_own_has_ended(ended, handled):
    handler = mock.Mock()
    previous = signal.signal(signal.SIGCHLD, handler)
    try:
        with mock.patch.object(os, "waitid", return_value=ended, create=True):  # noqa: SIM117
            with launch._no_child_signal():
                signal.raise_signal(signal.SIGCHLD)
    finally:
        signal.signal(signal.SIGCHLD, previous)
    assert handler.call_count == handled


def test_the_filter_closes_every_descriptor_but_its_own():
    with (
        mock.patch.object(main, "posix") as posix,
        mock.patch.object(main, "open_descriptors", return_value=[0, 3, 6, 7]),
    ):
        main._detach(range(filter_process.FIRST_DESCRIPTOR, 7))
    assert posix.closerange.call_args_list == [mock.call(0, 1), mock.call(7, 8)]


@pytest.mark.parametrize(
    "start",
    [
        "os.posix_spawn('/bin/sh', COMMAND, {})",
        "os.posix_spawnp('sh', COMMAND, {})",
        "os.system(f'sh -c \"{COMMAND[2]}\" &')",
        "subprocess.Popen(COMMAND)",
    ],
)
def test_a_child_that_started_before_the_read_is_masked(script, start):
    os.mkfifo(Path("later"))
    done = script(
        f"""
        import os, subprocess
        from airflow.sdk import BaseHook
        COMMAND = ["sh", "-c", "/bin/cat later"]
        {start}
        password = BaseHook.get_connection("c").password
        with open("later", "w") as later:
            print(password, file=later)
        """,
        AIRFLOW_CONN_C="x://ada:0a9f-pool@db",
    )
    assert done.stdout == "***\n"


@pytest.mark.parametrize(
    ("variable", "filtered"),
    [("CONN_C", True), ("VAR_K", True), ("_SECRETS__BACKEND", True), ("HOME", False)],
)
def test_a_task_that_may_read_a_secret_has_a_filter_before_its_first_child(
    script, variable, filtered
):
    source = """
        import os, airflow
        before = os.fstat(1).st_ino
        os.system("true")
        print(os.fstat(1).st_ino != before, os.system.__name__)
    """
    assert script(source, **{f"AIRFLOW_{variable}": "v"}).stdout == f"{filtered} system\n"


@pytest.mark.parametrize("has_shell", [True, False])
@pytest.mark.parametrize(("writes", "flags"), [(True, "-S"), (False, "-SB")])
def test_a_filter_that_cannot_start_is_an_error(monkeypatch, has_shell, writes, flags):
    monkeypatch.setattr(sys, "dont_write_bytecode", not writes)
    monkeypatch.setattr(os, "access", lambda file, mode: has_shell or file != "/bin/sh")
    first = "/bin/sh" if has_shell else sys.executable
    with (
        mock.patch.object(os, "posix_spawn") as spawn,
        mock.patch.object(os, "waitpid", return_value=(1, 3 << 8)),
        pytest.raises(OSError, match=f"^{first} ended with status 3$"),
    ):
        launch.launch(list(range(8)))
    _, command, environment = spawn.call_args.args
    assert (flags in command, command[-1], spawn.call_args.kwargs["setpgroup"]) == (True, "2", 0)
    assert environment["LC_ALL"] == "C"


@pytest.mark.parametrize("leads", [True, False])
@pytest.mark.parametrize(
    ("forks", "served"), [([0], 3), ([9, 0], 7), ([9, 9, 0], 11), ([9, 9, 9], None)]
)
def test_each_stream_gets_a_process_and_one_that_is_waited_for_takes_none(leads, forks, served):
    with mock.patch.multiple(main, posix=mock.DEFAULT, Filter=mock.DEFAULT) as made:
        posix = made["posix"]
        posix.getpid.return_value, posix.getpgrp.return_value = int("5000"), 5000 if leads else 4000
        posix.fork.side_effect, posix._exit.side_effect = forks, SystemExit
        with pytest.raises(SystemExit):
            main.main(3)
    first = served or (None if leads else 11)
    expected = [mock.call(*range(first, first + 4))] if first else []
    assert (made["Filter"].call_args_list, posix._exit.call_args) == (expected, mock.call(0))


def test_descriptors_are_found_without_dev_fd():
    with mock.patch("posix.listdir", side_effect=FileNotFoundError):
        assert filter_process.open_descriptors() == list(range(1024))


def test_open_descriptors_are_listed_and_few_others():
    with open(os.devnull) as file:
        assert file.fileno() in (found := filter_process.open_descriptors())
    assert len(found) < 1024


def test_redirecting_passes_over_streams_that_are_closed_or_no_files(monkeypatch):
    with open("closed", "w") as closed, open("log", "w") as log, open("target", "w") as target:
        closed.close()
        streams = {"__stdout__": None, "__stderr__": closed, "stderr": log}
        for name, stream in {**streams, "stdout": io.TextIOWrapper(io.BytesIO())}.items():
            monkeypatch.setattr(sys, name, stream)
        descriptors.redirect([log.fileno()], target.fileno())
        print("row", file=log, flush=True)
        assert (Path("target").read_text(), log.buffer.raw.tell()) == ("row\n", 0)


def test_output_that_goes_nowhere_or_only_comes_in_gets_no_filter(monkeypatch):
    monkeypatch.setattr(descriptors, "_saved_by_pytest", dict)
    with (
        open("log", "w") as writer,
        open("log", "r+") as both,
        open("log"),
        open(os.devnull, "w") as null,
    ):
        files = {task_output.file_of(each.fileno()) for each in (writer, null)}
        monkeypatch.setattr(task_output, "files", {*files, None})
        assert descriptors.by_output() == [[writer.fileno(), both.fileno()]]


def test_a_failed_start_leaves_no_descriptor_open_and_is_tried_again(script):
    source = """
        import os, sys
        from airflow.sdk.log import mask_secret
        python, sys.executable, before = sys.executable, None, os.listdir("/dev/fd")
        os.system("true")
        try:
            mask_secret("tide-pool")
        except RuntimeError as error:
            print(error, os.listdir("/dev/fd") == before, flush=True)
        sys.executable = python
        mask_secret("tide-pool")
        print("tide-pool")
    """
    assert script(source, AIRFLOW_VAR_K="v").stdout == (
        "Secrets cannot be masked in the output: Python is not at None. True\n***\n"
    )


def test_the_filters_memory_settings_are_numbers_that_glibc_knows():
    with (
        mock.patch.object(os, "posix_spawn") as spawn,
        mock.patch.object(os, "waitpid", return_value=(1, 0)),
    ):
        launch.launch([0, 1, 2, 3])
    environment = spawn.call_args.args[2]
    for name in ("MALLOC_MMAP_THRESHOLD_", "MALLOC_TOP_PAD_"):
        assert int(environment[name]) > main._LARGEST_PIPE
