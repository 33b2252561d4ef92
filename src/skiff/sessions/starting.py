"""Starting a session. The starter binds the socket and passes it on, so callers queue there from the first moment."""

from __future__ import annotations

import marshal
import os
import socket
import subprocess
import time
from typing import TYPE_CHECKING

from skiff.base import environment, files, jsonio, places, process
from skiff.base.context import Context
from skiff.sessions import directory, wire

if TYPE_CHECKING:
    from skiff.base.context import SessionStart

_BACKLOG = 512


def _launch(ctx: Context, path: str, lock: int, start: SessionStart) -> None:
    with socket.socket(socket.AF_UNIX) as listener:
        if os.fstat(lock).st_size:
            ctx.note(f"the session {start['name']} had died, and its state is lost; starting another")
        files.remove(path)
        listener.bind(path)
        os.chmod(path, 0o600)
        listener.listen(_BACKLOG)
        os.ftruncate(lock, 0)
        # The session outlives this caller, so it inherits nothing of its but what Python needs to run.
        env = environment.needed(ctx.env) | {"PYINSTALLER_RESET_ENVIRONMENT": "1"}
        command = [*process.own_command(), "__session"]
        child = process.spawn(command, env, cwd="/", stdin=subprocess.PIPE, pass_fds=(listener.fileno(), lock))
        about: directory.LiveSession = {
            "name": start["name"],
            "saved": start["saved"],
            "source": start["source"],
            "config": ctx.config_dir,
            "pid": child.pid,
            "started": int(time.time()),
            "lock": path + directory.LOCK_SUFFIX,
        }
        assert child.stdin
        with child.stdin as pipe:
            os.write(lock, jsonio.dumps(about).encode("utf-8", "backslashreplace"))
            pipe.write(marshal.dumps((dict(start), path, listener.fileno(), lock), 4))


def start(ctx: Context, session: SessionStart) -> bool:
    """Start a session unless there is one; says whether it did. Raises OSError where there can be none."""
    path = wire.address(ctx.env, ctx.cwd, session["name"])
    os.makedirs(folder := os.path.dirname(path), 0o700, exist_ok=True)
    if not places.is_private(folder):
        raise PermissionError(0, f"{folder} is not private to this user")
    if (lock := directory.claim(path)) is None:
        return False
    try:
        _launch(ctx, path, lock, session)
    finally:
        os.close(lock)
    return True


def denial_hint(ctx: Context) -> str:
    return f"let skiff use sockets in {places.runtime_dir(ctx.env)}, or reach it through `skiff mcp`"
