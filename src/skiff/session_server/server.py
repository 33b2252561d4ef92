"""A session's life: accept callers until it is idle, replaced or told to stop; then leave nothing behind."""

from __future__ import annotations

import gc
import marshal
import os
import select
import signal
import socket
import sys
import threading
import time
from typing import TYPE_CHECKING

from skiff.base import files
from skiff.base.context import Resources
from skiff.session_server.attending import attend
from skiff.sessions.directory import LOCK_SUFFIX
from skiff.sources.connection import Connection

if TYPE_CHECKING:
    from skiff.base.context import SessionStart

_TICK_SECONDS = 2.0
_FAREWELL_SECONDS = 0.5  # for callers to hear why their commands failed


class Session:
    def __init__(self, start: SessionStart, path: str, listener: int, lock: int) -> None:
        self.start, self.path, self.lock = start, path, lock
        self.listener = socket.socket(fileno=listener)
        self.socket_id = files.stamp(path)[-1:]
        self.connections = Resources()
        self.callers: set[threading.Thread] = set()
        self.last_used = time.monotonic()
        self.tidy = True

    def _attend(self, peer: socket.socket) -> None:
        try:
            with peer:
                attend(peer, self.start, self.connections)
        finally:
            self.last_used, self.tidy = time.monotonic(), False
            self.callers.discard(threading.current_thread())

    def _owns_socket(self) -> bool:
        return files.stamp(self.path)[-1:] == self.socket_id

    def _is_done(self) -> bool:
        """Between callers: drop what has gone unused, and say whether the session itself has."""
        if self.callers:
            return False
        unused_since = time.monotonic() - self.start["idle"]
        for key, connection in self.connections.items():
            # It was for another folder, or for a token that has been replaced.
            if isinstance(connection, Connection) and connection.last_used < unused_since < self.last_used:
                self.connections.forget(key)
                connection.close()
        if not self.tidy:
            self.tidy = True
            gc.collect()
        return self.last_used <= unused_since or not self._owns_socket()

    def run(self) -> None:
        stopped, stop = os.pipe()
        os.set_blocking(stop, False)
        signal.set_wakeup_fd(stop)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: None)
        events = select.poll()
        for descriptor in (self.listener.fileno(), stopped):
            events.register(descriptor, select.POLLIN)
        while True:
            ready = [descriptor for descriptor, _ in events.poll(1000 * min(_TICK_SECONDS, self.start["idle"] / 2))]
            if stopped in ready or (not ready and self._is_done()):
                return
            if ready:
                try:
                    caller = threading.Thread(target=self._attend, args=self.listener.accept()[:1], daemon=True)
                except OSError:  # out of descriptors, for now
                    time.sleep(0.05)
                    continue
                self.callers.add(caller)
                caller.start()

    def end(self) -> None:
        if self._owns_socket():
            files.remove(self.path)
        self.listener.close()
        closers = [threading.Thread(target=each.close) for _, each in self.connections.items()]
        for thread in closers:
            thread.start()
        for thread in closers:
            thread.join()
        deadline = time.monotonic() + _FAREWELL_SECONDS
        while self.callers and time.monotonic() < deadline:
            time.sleep(0.01)
        lock_path = self.path + LOCK_SUFFIX
        if files.stamp(lock_path)[-1:] == (os.fstat(self.lock).st_ino,):
            files.remove(lock_path)


def serve() -> int:
    """Run the session that the starter describes on stdin, where its secrets are out of sight."""
    try:
        start = marshal.loads(sys.stdin.buffer.read())
    except (EOFError, ValueError):  # the starter was killed first
        return 1
    session = Session(*start)
    try:
        session.run()
    finally:
        session.end()
    return 0
