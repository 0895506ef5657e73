"""The task's side of the filters: it starts them, tells them secrets and waits for them at exit.

The task keeps no descriptor of its real output, so nothing can get past a filter that has died.
"""

import contextlib
import fcntl
import itertools
import os
import sys
import threading

from airflow._leoflow import task_output
from airflow._leoflow.masking import descriptors
from airflow._leoflow.masking.filter_process import messages
from airflow._leoflow.masking.launch import launch
from airflow._leoflow.task_output import file_of

# Above the numbers that a filter's descriptors get, and those that scripts choose for their own.
_LOWEST_DESCRIPTOR = 32


class _Filter:
    """The task's ends of the pipes to one filter."""

    def __init__(self, output: int) -> None:
        source, self.entrance = _terminal_like(output) if os.isatty(output) else _pipe()
        # The task keeps the reading end too, so that no message can raise SIGPIPE.
        self._unread, self._messages = _pipe()
        self._replies, replies = _pipe()
        destination = _copy(output)
        self.far_ends = [source, destination, _copy(self._unread), replies]
        self._file, self._owner = file_of(self._messages), os.getpid()

    @property
    def is_reachable(self) -> bool:
        """A daemon closes every descriptor, and may then open its data under the same number."""
        return file_of(self._messages) == self._file

    def send(self, lines: list[bytes]) -> None:
        import select  # This loads while the filter starts.

        poll = select.poll()
        poll.register(self._messages, select.POLLOUT)
        poll.register(self._replies, select.POLLHUP)
        for line in lines:
            if self._replies in dict(poll.poll()):
                return  # The filter has ended.
            os.write(self._messages, line)

    def drain(self) -> None:
        if self._owner == os.getpid() and self.is_reachable:
            self.send([messages.DRAIN])
            os.read(self._replies, 1)

    def close(self) -> None:
        for descriptor in (self._unread, self._messages, self._replies):
            os.close(descriptor)

    def drain_at_exit(self) -> None:
        last = _LastDrain(self._messages, self._replies)
        os.register_at_fork(after_in_child=last.cancel)
        # A worker of multiprocessing runs these, and then ends without finalizing Python.
        if util := sys.modules.get("multiprocessing.util"):
            util.Finalize(None, self._flush_and_drain, exitpriority=-sys.maxsize)

    def _flush_and_drain(self) -> None:
        if sys.modules["multiprocessing"].parent_process():
            for stream in (sys.stdout, sys.stderr):
                with contextlib.suppress(AttributeError, OSError, ValueError):
                    stream.flush()
            self.drain()


class _LastDrain:
    """Drains a filter when Python drops its fork hooks, of which this is one.

    That is after exit handlers, finalizers and the last flush, any of which may print. Modules and
    builtins are gone by then, so the object holds all that it uses.
    """

    def __init__(self, requests: int, replies: int) -> None:
        self._requests, self._replies, self._request = requests, replies, messages.DRAIN
        self._fstat, self._read, self._write, self._error = os.fstat, os.read, os.write, OSError
        self._inode: int | None = os.fstat(requests).st_ino

    def cancel(self) -> None:
        self._inode = None

    def __del__(self) -> None:
        try:
            if self._fstat(self._requests).st_ino == self._inode:
                self._write(self._requests, self._request)
                self._read(self._replies, 1)
        except self._error:
            return


_filters: list[_Filter] = []
_forms: list[bytes] = []
_message_numbers = itertools.count()
_lock = threading.RLock()
_is_started = False


def start() -> None:
    """Put a filter before each output, unless that is done."""
    global _is_started
    with _lock:
        if _is_started and all(each.is_reachable for each in _filters):
            return
        # Launching the filters is itself the start of a child.
        _is_started, _filters[:] = True, []
        try:
            _filters.extend(_insert_filters())
        except BaseException as error:
            _is_started = False
            if isinstance(error, OSError):
                raise RuntimeError(f"Secrets cannot be masked in the output: {error}.") from error
            raise
        _send(_forms)


def start_before_a_child() -> None:
    """A failure is not raised here, but by the read of the first secret."""
    if not _is_started:
        with contextlib.suppress(RuntimeError):
            start()


def mask(forms: list[bytes]) -> None:
    """Mask these in all that is written after this returns."""
    with _lock:
        start()
        _forms.extend(forms)
        _send(forms)


def _insert_filters() -> list[_Filter]:
    groups = descriptors.by_output()
    filters = [_Filter(group[0]) for group in groups]
    far_ends = [descriptor for each in filters for descriptor in each.far_ends]
    try:
        if filters:
            launch(far_ends)
        for group, each in zip(groups, filters, strict=True):
            file = file_of(group[0])
            descriptors.redirect(group, each.entrance)
            task_output.files.difference_update([file])
            task_output.files.update(filter(None, [file_of(each.entrance)]))
            each.drain_at_exit()
    except OSError:
        for each in filters:
            each.close()
        raise
    finally:
        for descriptor in (*far_ends, *(each.entrance for each in filters)):
            os.close(descriptor)
    return filters


def _send(forms: list[bytes]) -> None:
    lines = messages.encode(f"{os.getpid()}.{next(_message_numbers)}", forms)
    for each in _filters:
        each.send(lines)


def _pipe() -> tuple[int, int]:
    reader, writer = os.pipe()
    return _move(reader), _move(writer)


def _terminal_like(terminal: int) -> tuple[int, int]:
    """Return the ends of a terminal of the same size, which leaves line ends to the real one."""
    import termios

    reader, writer = map(_move, os.openpty())
    attributes = termios.tcgetattr(terminal)
    attributes[1] &= ~termios.OPOST
    termios.tcsetattr(writer, termios.TCSANOW, attributes)
    fcntl.ioctl(writer, termios.TIOCSWINSZ, fcntl.ioctl(terminal, termios.TIOCGWINSZ, bytes(8)))
    return reader, writer


def _copy(descriptor: int) -> int:
    return fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _LOWEST_DESCRIPTOR)


def _move(descriptor: int) -> int:
    try:
        return _copy(descriptor)
    finally:
        os.close(descriptor)


def _renew_lock() -> None:
    """The thread that held it does not exist in a fork."""
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)
