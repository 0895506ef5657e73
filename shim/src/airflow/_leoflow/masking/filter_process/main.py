"""Passes one stream on, masked, until its last writer is gone."""

import posix
import select
import sys

from . import DESCRIPTORS, FIRST_DESCRIPTOR, open_descriptors
from .messages import Decoder
from .stream import MaskedStream

_CHUNK = 1 << 18
_LARGEST_PIPE = 1 << 20
# Seconds of silence after which an unfinished line is passed on, and then an end that is held.
_SETTLE_AFTER, _FLUSH_AFTER = 0.002, 0.25
# After this many reads of under so many bytes, each is followed by a pause of so many seconds.
_TALKATIVE, _SMALL_READ, _GATHER_FOR = 100, 4096, 0.001


class Filter:
    def __init__(self, source: int, destination: int, messages: int, replies: int) -> None:
        self._source, self._destination = source, destination
        self._messages, self._replies = messages, replies
        self._inputs = [source, messages]
        self._stream, self._decoder = MaskedStream(), Decoder()
        self._is_terminal = posix.isatty(destination)
        self._is_busy, self._small_reads = False, 0
        for descriptor in self._inputs:
            posix.set_blocking(descriptor, False)

    def run(self) -> None:
        while self._source in self._inputs:
            self._wait()
            if self._copy() < _SMALL_READ:
                self._let_output_gather()
            while self._decoder.drains:
                self._drain()
        self._write(self._stream.flush())
        # The reader need not wait for this process to be taken apart.
        posix.close(self._destination)

    def _wait(self) -> None:
        if self._stream.held and not self._has_input(_SETTLE_AFTER):
            self._write(self._stream.settle())
            if self._holds_a_prompts_end() and not self._has_input(_FLUSH_AFTER):
                self._write(self._stream.flush())
        self._has_input(None)

    def _let_output_gather(self) -> None:
        """Waking for each line of a talkative task would cost more than the task's own printing."""
        self._small_reads += 1
        if self._small_reads > _TALKATIVE and not self._decoder.drains:
            select.select({*self._inputs} - {self._source}, [], [], _GATHER_FOR)

    def _holds_a_prompts_end(self) -> bool:
        """Someone may be waiting to answer it, and so few bytes match a secret's by chance."""
        most = 4 if self._is_terminal else 2 if self._stream.holds_part_of_a_word else 0
        return 0 < len(self._stream.held) <= most

    def _has_input(self, timeout: float | None) -> bool:
        return bool(select.select(self._inputs, [], [], timeout)[0])

    def _copy(self) -> int:
        # A secret is sent before it can be printed, so messages are read after the output.
        data = self._read(self._source)
        while message := self._read(self._messages):
            for form in self._decoder.feed(message):
                self._stream.add(form)
        if len(data) >= 1 << 16 and not self._is_busy:
            self._is_busy = True
            _enlarge(self._source, self._destination)
        self._write(self._stream.feed(data))
        return len(data)

    def _drain(self) -> None:
        """Pass on what the source holds now. A child that is left may never stop writing."""
        remaining = _LARGEST_PIPE
        while remaining > 0 and (size := self._copy()):
            remaining -= size
        self._write(self._stream.flush())
        self._decoder.drains -= 1
        try:  # noqa: SIM105
            posix.write(self._replies, b"\n")
        except BrokenPipeError:
            pass  # The task was killed while it waited.

    def _read(self, descriptor: int) -> bytes:
        if descriptor not in self._inputs:
            return b""
        try:
            data = posix.read(descriptor, _CHUNK)
        except BlockingIOError:
            return b""
        except OSError:  # This is how a terminal ends on Linux.
            data = b""
        if not data:
            self._inputs.remove(descriptor)
        return data

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[posix.write(self._destination, rest) :]
            except BlockingIOError:
                select.select([], [self._destination], [])


def _enlarge(*pipes: int) -> None:
    """Let the task, the filter and the reader run at once. Large pipes count against a quota."""
    if sys.platform == "linux":
        import contextlib
        import fcntl

        for pipe in pipes:
            with contextlib.suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _LARGEST_PIPE)


def main(streams: int) -> None:
    """Leave a process for each stream, so that a reader who neglects one does not stop another."""
    # With no shell in between, this process leads its group and the task is waiting for it.
    may_stay = posix.getpgrp() != posix.getpid()
    for number in range(streams):
        if (may_stay and number == streams - 1) or posix.fork() == 0:
            first = FIRST_DESCRIPTOR + number * DESCRIPTORS
            try:
                _detach(range(first, first + DESCRIPTORS))
                Filter(*range(first, first + DESCRIPTORS)).run()
            finally:
                # After an error the task's writes fail, as they do when its reader has gone.
                posix._exit(0)
    posix._exit(0)


def _detach(kept: range) -> None:
    """Hold no session, folder or pipe of the task's, for whose release someone may be waiting."""
    posix.setsid()
    posix.chdir("/")
    for descriptor in open_descriptors():
        if descriptor not in kept:
            posix.closerange(descriptor, descriptor + 1)
