"""`--session-start`, `--session-stop` and `--session-list`."""

from __future__ import annotations

import time

from skiff.base import jsonio, stores
from skiff.base.buffers import Buffers
from skiff.base.errors import ConnectError, NotFoundError, UsageError
from skiff.base.text import count
from skiff.commands.source_choice import chosen_source
from skiff.sessions import directory, starting
from skiff.sources import identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context


def _connect(ctx: Context, name: str) -> int:
    """Have the session connect, so that a bad source fails here. Returns how many tools it has."""
    buffers = Buffers(ctx.caller)
    argv = ["--session", name, "--list", "--compact", "--refresh", "--json", "--inline"]
    status = starting.run_in(ctx, name, argv, buffers)
    if status is None:
        raise ConnectError(f"the session {name} did not start")
    if status:
        raise buffers.error(status)
    return len(jsonio.loads(bytes(buffers.out)))


def start(ctx: Context, args: Args) -> dict[str, Any]:
    from skiff.sources.saving import check_name

    name, source = check_name(args["session-start"]), chosen_source(ctx, args)
    is_own = name == source.name and source.given.keys() <= {"session-idle-secs"}
    if not is_own and name in stores.SAVED_SOURCES.read(ctx):
        raise UsageError(f"{name} is the name of @{name}'s own session", "choose another name")
    ctx.deadline.set(source.timeout)
    identity.of_connection(source)  # reads its secrets, since only this process has the caller's pipes
    try:
        started = starting.start(ctx, name, source, pinned=not is_own)
    except OSError as error:
        raise ConnectError(f"no session can start here: {error.strerror}", "calls work without one") from None
    if not started and not is_own:
        raise UsageError(f"a session named {name} is running", f"end it with: skiff --session-stop {name}")
    try:
        return {"name": name, "tools": _connect(ctx, name)}
    except BaseException:
        if started:
            directory.stop(ctx, name)
        raise


def start_text(started: dict[str, Any], args: Args) -> str:
    return f"session {started['name']} is running: {count(started['tools'], 'tool')}"


def stop(ctx: Context, args: Args) -> dict[str, Any]:
    name = args["session-stop"].removeprefix("@")
    stopped = directory.stop(ctx, name)
    if not stopped and name not in stores.SAVED_SOURCES.read(ctx):
        raise NotFoundError(f"no session is named {name[:80]}", "`skiff --session-list` shows the live ones")
    return {"name": name, "stopped": stopped}


def stop_text(result: dict[str, Any], args: Args) -> str:
    return f"stopped {result['name']}" if result["stopped"] else f"{result['name']} was not running"


def listing(ctx: Context, args: Args) -> list[dict[str, Any]]:
    return [
        {
            "name": each["name"],
            "source": each["source"],
            "pid": each["pid"],
            "uptime": int(time.time()) - each["started"],
        }
        for each in directory.live(ctx)
    ]


def listing_text(sessions: list[dict[str, Any]], args: Args) -> str:
    return "\n".join(
        f"{each['name']}  # {each['source']}, pid {each['pid']}, up {each['uptime']} s" for each in sessions
    )
