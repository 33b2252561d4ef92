"""Starting a session. The starter binds the socket and passes it on, so callers queue there from the first moment."""

from __future__ import annotations

import time

from skiff.domain.sessions import client, wire
from skiff.domain.sources.source import saved_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.domain.sources.source import Source

SESSION_ARGUMENT = "__session"
_PATIENCE_SECONDS = 10  # for another process to finish starting or ending the session
_BACKLOG = 512


def _launch(ctx: Context, path: str, lock: int, start: dict[str, Any]) -> None:
    import _socket
    import marshal
    import os
    import subprocess

    from skiff.base import files, jsonio, process

    listener = _socket.socket(_socket.AF_UNIX)
    try:
        if os.fstat(lock).st_size:
            ctx.note(f"the session {start['name']} had died, and its state is lost; starting another")
        files.remove(path)
        listener.bind(path)
        os.chmod(path, 0o600)
        listener.listen(_BACKLOG)
        os.ftruncate(lock, 0)
        # The session outlives this caller, so it inherits nothing of its but what Python needs to run.
        env = process.needed_environment(ctx.env) | {"PYINSTALLER_RESET_ENVIRONMENT": "1"}
        command = [*process.own_command(), SESSION_ARGUMENT]
        child = process.spawn(command, env, cwd="/", stdin=subprocess.PIPE, pass_fds=(listener.fileno(), lock))
        about = {key: start[key] for key in ("name", "saved", "source")}
        about |= {"config": ctx.config_dir, "pid": child.pid, "started": int(time.time())}
        assert child.stdin
        with child.stdin as pipe:
            os.write(lock, jsonio.dumps(about).encode("utf-8", "backslashreplace"))
            pipe.write(marshal.dumps(start | {"path": path, "listener": listener.fileno(), "lock": lock}, 4))
    finally:
        listener.close()


def start(ctx: Context, name: str, source: Source, *, pinned: bool) -> bool:
    """Start a session unless there is one; says whether it did. Raises OSError where there can be none.

    A `pinned` session keeps the flags, folder and environment that it was started with.
    """
    import os

    from skiff.domain.sessions import directory
    from skiff.domain.sources.settings import masked

    path = wire.address(ctx.env, ctx.cwd, name)
    os.makedirs(folder := os.path.dirname(path), 0o700, exist_ok=True)
    if not wire.is_private(folder):
        raise PermissionError(0, f"{folder} is not private to this user")
    if (lock := directory.claim(path)) is None:
        return False
    details = {
        "name": name,
        "saved": source.name,
        "source": source.label if source.name else f"--{source.kind} {masked(source.given)[source.kind]}",
        "idle": source.settings["session-idle-secs"],
    }
    try:
        _launch(ctx, path, lock, details | ({"given": source.given, "cwd": ctx.cwd, "env": ctx.env} if pinned else {}))
    finally:
        os.close(lock)
    return True


def run_in_new_session(ctx: Context, argv: list[str], args: Args) -> int | None:
    """Run a saved source's command line in its session, starting that if need be. None: run it in this process."""
    if client.sessions_are_off(ctx.env) or "no-session" in args or "dry-run" in args or args.get("flags") == ["--help"]:
        return None
    source = saved_source(ctx, args["saved"], {key: args[key] for key in args.keys() & {"session-idle-secs"}})
    if source.settings.get("no-session"):
        return None
    path = wire.address(ctx.env, ctx.cwd, source.name)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    try:
        while True:
            started = start(ctx, source.name, source, pinned=False)
            if (status := client.run_at(path, argv, ctx.cwd, ctx.env, ctx.streams, ctx.remote)) is not None:
                return status
            if started or time.monotonic() > deadline or client.is_unusable(path):
                return None
            time.sleep(0.02)
    except OSError as error:
        ctx.trace(f"no session can start here ({error.strerror}); running in this process")
        return None
