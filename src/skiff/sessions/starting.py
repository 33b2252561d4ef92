"""Starting a session. The starter binds the socket and passes it on, so callers queue there from the first moment."""

from __future__ import annotations

import time

from skiff.base import places
from skiff.base.errors import TimedOutError
from skiff.sessions import client, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Context, Streams
    from skiff.sources.source import Source

SESSION_ARGUMENT = "__session"
_PATIENCE_SECONDS = 10  # for another process to finish starting or ending the session
_BACKLOG = 512


def _launch(ctx: Context, path: str, lock: int, start: dict[str, Any]) -> None:
    import _socket
    import marshal
    import os
    import subprocess

    from skiff.base import environment, files, jsonio, process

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
        env = environment.needed(ctx.env) | {"PYINSTALLER_RESET_ENVIRONMENT": "1"}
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

    from skiff.sessions import directory
    from skiff.sources.settings import masked

    path = wire.address(ctx.env, ctx.cwd, name)
    os.makedirs(folder := os.path.dirname(path), 0o700, exist_ok=True)
    if not places.is_private(folder):
        raise PermissionError(0, f"{folder} is not private to this user")
    if (lock := directory.claim(path)) is None:
        return False
    details = {
        "name": name,
        "saved": source.name,
        "source": source.label if source.name else f"--{source.kind} {masked(source.given)[source.kind]}",
        "idle": source.settings["session-idle-secs"],
    }
    if pinned:
        details |= {"given": source.given, "cwd": ctx.cwd, "env": ctx.env, "piped": ctx.secrets.piped}
    try:
        _launch(ctx, path, lock, details)
    finally:
        os.close(lock)
    return True


def run_in(ctx: Context, name: str, argv: list[str], streams: Streams) -> int | None:
    """The exit status of a line that the session `name` ran; None if there is none, or it turned the line down."""
    path, patience = wire.address(ctx.env, ctx.cwd, name), max(min(ctx.deadline.left, _PATIENCE_SECONDS), 0.1)
    asked = time.monotonic()
    status = client.run_at(path, argv, ctx.cwd, ctx.env, streams, ctx.remote, ctx.deadline.began, patience)
    if status is None and time.monotonic() - asked >= patience:
        # Running the line here instead would pass off a fresh server as the one that has the state.
        raise TimedOutError(
            f"the session {name} does not answer; nothing was sent", f"end it with: skiff --session-stop {name}"
        )
    return status


def denial_hint(ctx: Context) -> str:
    return f"let skiff use sockets in {places.runtime_dir(ctx.env)}, or reach it through `skiff mcp`"


def run_in_own_session(ctx: Context, source: Source, argv: list[str]) -> int | None:
    """Run a saved source's command line in its session, starting that if need be. None: run it in this process."""
    end = time.monotonic() + min(ctx.deadline.left, _PATIENCE_SECONDS)
    cause = "it did not take the command"
    try:
        while True:
            started = start(ctx, source.name, source, pinned=False)
            was_listening = client.is_listening(wire.address(ctx.env, ctx.cwd, source.name))
            if (status := run_in(ctx, source.name, argv, ctx.caller)) is not None:
                return status
            if started or was_listening or time.monotonic() > end:
                break
            time.sleep(0.02)
    except OSError as error:
        cause = str(error.strerror)
    # An API keeps no state in a connection, and `skiff mcp` keeps its own connections.
    say = ctx.note if source.kind in ("mcp", "mcp-stdio") and not ctx.remote else ctx.trace
    say(f"no session ({cause}), so {source.label} keeps no state between calls; {denial_hint(ctx)}")
    return None
