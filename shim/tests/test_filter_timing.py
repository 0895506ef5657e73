"""When a filter passes output on. Its pipes and its clock are simulated, so nothing waits."""

import itertools
import sys
from unittest import mock

import pytest
from airflow._leoflow.masking.filter_process import main, messages

SOURCE, DESTINATION, MESSAGES, REPLIES = range(3, 7)
TELL = (0, MESSAGES, b"".join(messages.encode("m", [b"tide-pool"])))
END = 60


class System:
    """Stands for `posix` and `select`. An event is a time, a pipe and its bytes; b"" ends it."""

    def __init__(self, *events, terminal=False):
        self.now, self.written, self.closed = 0, [], []
        self._events = [TELL, *events, (END, SOURCE, b"")]
        self._pipes, self._terminal = {SOURCE: [], MESSAGES: []}, terminal
        self._blocking, self._calls = {SOURCE: True, MESSAGES: True}, itertools.count()
        self.set_blocking, self.close = self._blocking.__setitem__, self.closed.append

    def run(self):
        with mock.patch.multiple(main, posix=self, select=self):
            main.Filter(SOURCE, DESTINATION, MESSAGES, REPLIES).run()
        return self

    def shown_by(self, moment):
        return b"".join(data for at, to, data in self.written if to == DESTINATION and at <= moment)

    def isatty(self, descriptor):
        return self._terminal and descriptor == DESTINATION

    def select(self, readers, writers, errors, timeout=None):
        until = END if timeout is None else self.now + timeout
        while not (ready := [pipe for pipe in readers if self._arrived(pipe)]) and not writers:
            if not self._events or self._events[0][0] > until:
                self.now = until
                break
            self.now = self._events[0][0]
        return ready, writers, []

    def read(self, descriptor, size):
        if not (pieces := self._arrived(descriptor)):
            assert not self._blocking[descriptor], "The filter would wait here for ever."
            raise BlockingIOError
        if isinstance(pieces[0], OSError):
            raise pieces[0]
        data = pieces[0][:size]
        pieces[:1] = filter(None, [pieces[0][size:]]) if data else [b""]
        return data

    def write(self, descriptor, data):
        self.written.append((self.now, descriptor, bytes(data)))
        return len(data)

    def _arrived(self, descriptor):
        assert next(self._calls) < 20_000, "The filter is spinning."
        while self._events and self._events[0][0] <= self.now:
            _, pipe, data = self._events.pop(0)
            self._pipes[pipe].append(data)
        return self._pipes[descriptor]


def test_a_line_is_passed_on_at_once_and_a_prompt_before_anyone_notices():
    system = System((1, SOURCE, b"seen tide-pool\nGo on? ")).run()
    assert (system.shown_by(1), system.shown_by(1.01)) == (b"seen ***\n", b"seen ***\nGo on? ")
    assert system.closed == [DESTINATION]


@pytest.mark.parametrize(
    ("terminal", "text", "shown"),
    [
        (True, b"Pick t", b"Pick t"),
        (True, b"Pick tide", b"Pick tide"),
        (True, b"Pick tide-", b"Pick "),
        (False, b"Abort", b"Abort"),
        (False, b"Confetti", b"Confetti"),
        (False, b"Fetid", b"Fe"),
        (False, b"Pick t", b"Pick "),
    ],
)
def test_an_end_that_may_start_a_secret_is_shown_in_time_only_if_chance_explains_it(
    terminal, text, shown
):
    system = System((1, SOURCE, text), terminal=terminal).run()
    assert system.shown_by(1.2) == text[: text.rindex(b"t")]
    assert (system.shown_by(1.5), system.shown_by(END - 1)) == (shown, shown)
    assert system.shown_by(END) == text


def test_a_secret_that_goes_on_after_a_short_pause_is_masked_whole():
    system = System((1, SOURCE, b"ti"), (1.1, SOURCE, b"de-pool\n"), terminal=True).run()
    assert system.shown_by(1.1) == b"***\n"


@pytest.mark.parametrize("requests", [1, 3])
def test_each_drain_is_answered_once_and_after_all_that_was_written(requests):
    pieces = [(1, SOURCE, piece) for piece in (b"a", b"b", b"c", b"d", b"e", b" tide")]
    system = System(*pieces, (1, MESSAGES, messages.DRAIN * requests)).run()
    assert system.written == [(1, DESTINATION, b"abcde tide"), *[(1, REPLIES, b"\n")] * requests]


def test_a_drain_takes_a_full_pipe_and_no_more_from_a_writer_that_never_stops():
    line = b"x" * (2**15 - 1) + b"\n"
    system = System(*[(1, SOURCE, line)] * 80, (1, MESSAGES, messages.DRAIN)).run()
    # One line came with the request, and the largest pipe holds 32.
    assert [to for _, to, _ in system.written].index(REPLIES) == 1 + 32


def test_a_task_that_was_killed_while_it_waited_loses_no_output_of_its_children():
    class Killed(System):
        def write(self, descriptor, data):
            if descriptor == REPLIES:
                raise BrokenPipeError
            return super().write(descriptor, data)

    events = (1, MESSAGES, messages.DRAIN), (1, MESSAGES, b""), (2, SOURCE, b"tide-pool\n")
    assert Killed(*events).run().shown_by(2) == b"***\n"


def test_a_terminal_that_hangs_up_ends_the_filter():
    system = System((1, SOURCE, b"tide"), (2, SOURCE, OSError()), terminal=True).run()
    assert (system.shown_by(END), system.now) == (b"tide", 2)


def test_a_slow_reader_gets_every_byte():
    class Slow(System):
        is_full = False

        def write(self, descriptor, data):
            if self.is_full:
                raise BlockingIOError
            self.is_full = True
            return super().write(descriptor, data[:2])

        def select(self, readers, writers, *rest):
            self.is_full &= DESTINATION not in writers
            return super().select(readers, writers, *rest)

    assert Slow((1, SOURCE, b"seen tide-pool\n")).run().shown_by(1) == b"seen ***\n"


@pytest.mark.parametrize(("size", "prompt_lines"), [(1, 101), (4095, 101), (4096, 110)])
def test_only_after_a_hundred_small_writes_are_more_gathered_for_a_moment(size, prompt_lines):
    times = [n / 10_000 for n in range(110)]
    system = System(*((at, SOURCE, b"\n".rjust(size)) for at in times)).run()
    delays = [shown - at for at, (shown, *_) in zip(times, system.written, strict=True)]
    assert delays.count(0) == prompt_lines
    assert max(delays) < 0.02


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux resizes pipes.")
@pytest.mark.parametrize(
    ("size", "pipes"),
    [(2**16 - 1, []), (2**16, [SOURCE, DESTINATION]), (2**17, [SOURCE, DESTINATION])],
)
def test_only_a_task_that_fills_its_pipe_gets_larger_ones_and_a_refusal_is_no_error(size, pipes):
    with mock.patch("fcntl.fcntl", side_effect=PermissionError) as fcntl:
        system = System(*[(1, SOURCE, b"\n".rjust(size))] * 2).run()
    assert [call.args[::2] for call in fcntl.call_args_list] == [(pipe, 2**20) for pipe in pipes]
    assert [len(data) for *_, data in system.written] == [size, size]
