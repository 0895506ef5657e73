"""What a task asks of its filters. The test holds the far ends of the pipes, and no filter runs."""

import contextlib
import os
import select
import sys
import termios
from types import SimpleNamespace
from unittest import mock

import pytest
from airflow._leoflow.masking import filters
from airflow._leoflow.masking.filter_process import messages


@contextlib.contextmanager
def ends_for(output):
    near = filters._Filter(output)
    yield near
    near.close()
    for descriptor in (near.entrance, *near.far_ends):
        os.close(descriptor)


@pytest.fixture
def near():
    """The task's ends. Two replies are waiting, so no drain blocks."""
    with open("log", "w") as log, ends_for(log.fileno()) as made:
        os.write(made.far_ends[3], b"\n\n")
        yield made


def waiting_in(pipe):
    return os.read(pipe, 999) if select.select([pipe], [], [], 0)[0] else b""


def drains(near):
    """How many requests were made, and how many replies were taken."""
    return waiting_in(near.far_ends[2]).count(messages.DRAIN), 2 - len(waiting_in(near._replies))


@pytest.mark.parametrize(("shift", "count"), [(0, 1), (1, 0), (-1, 0)])
def test_only_the_process_that_started_a_filter_waits_for_it(near, shift, count):
    with mock.patch("os.getpid", return_value=os.getpid() + shift):
        near.drain()
    assert drains(near) == (count, count)


@pytest.mark.parametrize(
    ("change", "count"),
    [
        (lambda last: None, 1),
        (filters._LastDrain.cancel, 0),
        (lambda last: setattr(last, "_inode", last._inode - 1), 0),
        (lambda last: setattr(last, "_inode", last._inode + 1), 0),
        (lambda last: setattr(last, "_requests", 999), 0),
    ],
    ids=["exit", "fork", "older file", "newer file", "closed"],
)
def test_the_last_drain_writes_only_to_the_filters_own_pipe(near, change, count):
    last = filters._LastDrain(near._messages, near._replies)
    change(last)
    last.__del__()
    last.cancel()
    assert drains(near) == (count, count)


@pytest.mark.parametrize("in_worker", [True, False])
def test_a_worker_flushes_what_it_can_and_drains_after_its_other_finalizers(near, in_worker):
    modules = {
        "multiprocessing": SimpleNamespace(parent_process=lambda: in_worker),
        "multiprocessing.util": (util := mock.Mock()),
    }
    with (
        mock.patch.dict(sys.modules, modules),
        mock.patch.multiple(sys, stdout=None, stderr=(stderr := mock.Mock())),
        mock.patch.object(filters, "_LastDrain"),
        mock.patch("os.register_at_fork"),
    ):
        near.drain_at_exit()
        util.Finalize.call_args.args[1]()
    assert util.Finalize.call_args.kwargs["exitpriority"] < -(2**30)
    assert (stderr.flush.called, drains(near)) == (in_worker, (in_worker, in_worker))


def test_a_filters_terminal_changes_no_line_end_and_keeps_its_other_settings():
    screen, terminal = os.openpty()
    with ends_for(terminal) as near:
        real, own = map(termios.tcgetattr, (terminal, near.entrance))
    assert own == [real[0], real[1] - termios.OPOST, *real[2:]]
    os.close(screen)
    os.close(terminal)


@pytest.fixture
def insert(monkeypatch):
    """Stands for the start of the filters' processes, in a task that has none yet."""
    state = {"_is_started": False, "_filters": [], "_forms": [], "_insert_filters": mock.Mock()}
    for name, value in state.items():
        monkeypatch.setattr(filters, name, value)
    return filters._insert_filters


def test_starting_the_filters_is_no_reason_to_start_them_again(insert):
    insert.side_effect = lambda: (insert.call_count < 3 and filters.start_before_a_child()) or []
    filters.start(), filters.start(), filters.start_before_a_child()
    assert insert.call_count == 1


def test_an_interrupted_start_is_tried_again_and_a_new_filter_is_told_every_secret(insert):
    lost, new = mock.Mock(is_reachable=False), mock.Mock(is_reachable=True)
    insert.side_effect = [KeyboardInterrupt, [lost], [new]]
    with pytest.raises(KeyboardInterrupt):
        filters.start()
    filters.mask([b"one"]), filters.mask([b"two"])
    told = b"".join(line for call in new.send.call_args_list for line in call.args[0])
    assert messages.Decoder().feed(told) == [b"one", b"two"]
