"""The sessions that exist. Each holds a lock on a file beside its socket for as long as it lives."""

from __future__ import annotations

import fcntl
import os
import time

from skiff.base import files, jsonio, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from skiff.base.context import Context

    class LiveSession(TypedDict):
        """What its lock file says."""

        name: str
        saved: str  # its saved source's name, if it has one
        source: str
        config: str  # the config folder
        pid: int
        started: int
        lock: str  # that file's path


LOCK_SUFFIX = ".lock"
_STOP_SECONDS = 8


def _holder(lock_path: str) -> LiveSession | None:
    try:
        with open(lock_path, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                written: LiveSession = jsonio.loads(file.read()) | {"lock": lock_path}
                return written
    except (OSError, ValueError):  # gone, or still being started
        pass
    return None


def live(ctx: Context) -> list[LiveSession]:
    """Each session of this config folder, of any build."""
    folder = places.runtime_dir(ctx.env)
    if not places.is_private(folder):
        return []
    found = [_holder(f"{folder}/{name}") for name in os.listdir(folder) if name.endswith(LOCK_SUFFIX)]
    own = [session for session in found if session and session["config"] == ctx.config_dir]
    return sorted(own, key=lambda session: session["name"])


def _signal_and_wait(session: LiveSession, name: str) -> bool:
    import signal

    def is_alive() -> bool:
        return _holder(session["lock"]) == session

    try:
        if is_alive():
            os.kill(session["pid"], signal.Signals[name])
            os.kill(session["pid"], signal.SIGCONT)  # a stopped process acts on no other signal
    except ProcessLookupError:
        pass
    deadline = time.monotonic() + _STOP_SECONDS
    while is_alive() and time.monotonic() < deadline:
        time.sleep(0.01)
    return not is_alive()


def stop(ctx: Context, name: str, *, of_source: bool = False) -> bool:
    """End the session with this name, or all of the saved source with it, and wait. False if there was none."""
    sessions = [session for session in live(ctx) if (session["saved"] if of_source else session["name"]) == name]
    for session in sessions:
        if not _signal_and_wait(session, "SIGTERM"):
            _signal_and_wait(session, "SIGKILL")
    return bool(sessions)


def claim(path: str) -> int | None:
    """A descriptor that holds the lock of the session at `path`; None if another process has it."""
    while True:
        lock = os.open(path + LOCK_SUFFIX, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            return None
        # A session that was ending may have deleted the file between the open and the lock.
        if files.stamp(path + LOCK_SUFFIX)[-1:] == (os.fstat(lock).st_ino,):
            return lock
        os.close(lock)
