"""Sees that Ctrl-C ends a command, even one that is deep in compiled code or a solver and cannot hear it."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from haulwise.tables.files import discard_drafts

INTERRUPTED = 130
GRACE = 1.5  # seconds for the command to stop by itself, keeping what it has
_SHOW_CURSOR = "\x1b[?25h"  # a progress bar hides it


@contextmanager
def obeying_ctrl_c() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # Python writes each signal's number to this socket at once, though its handler must wait for the main thread.
    listener, speaker = socket.socketpair()
    speaker.setblocking(False)
    earlier_fd = signal.set_wakeup_fd(speaker.fileno())
    threading.Thread(target=_watch, args=(listener,), daemon=True).start()
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        signal.set_wakeup_fd(earlier_fd)
        speaker.close()


def _watch(listener: socket.socket) -> None:
    with listener, suppress(OSError):
        while heard := listener.recv(1):
            if heard[0] == signal.SIGINT:
                time.sleep(GRACE)
                _exit_at_once()


def _exit_at_once() -> None:
    try:
        discard_drafts()
        if os.isatty(2):
            os.write(2, f"{_SHOW_CURSOR}\n".encode())
    finally:
        os._exit(INTERRUPTED)
