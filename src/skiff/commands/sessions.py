"""`--session-start` and `--session-stop`."""

from __future__ import annotations

from skiff.base.context import Context
from skiff.base.errors import ConnectError, NotFoundError, UsageError
from skiff.base.text import count
from skiff.commands.input import Input
from skiff.commands.session_routing import own_session
from skiff.commands.source_choice import chosen_source
from skiff.output.reply import Reply, report
from skiff.sessions import calls, directory, starting
from skiff.sources import identity, settings
from skiff.sources.secret_settings import masked_target
from skiff.sources.validation import check_name


def _count_tools(ctx: Context, name: str) -> int:
    """Have the session connect, so that a bad source fails here."""
    listing = calls.call(ctx, name, "--list", Input({"session": name, "compact": True, "refresh": True}))
    if not listing:
        raise ConnectError(f"the session {name} did not start")
    return len(listing.content)


def start(ctx: Context, given: Input) -> Reply:
    name, source = check_name(given.text("session-start")), chosen_source(ctx, given)
    is_own = name == source.name and not source.given.without("session-idle-secs")
    if not is_own and name in settings.all_saved(ctx):
        raise UsageError(f"{name} is the name of @{name}'s own session", "choose another name")
    ctx.deadline.set(source.timeout)
    session = own_session(source)
    if not is_own:
        identity.of_connection(source)  # reads its secrets, since only this process has the caller's pipes
        session["name"] = name
        session["source"] = source.label if source.name else f"--{source.kind.name} {masked_target(source.given)}"
        session["starter"] = {"given": source.given.plain(), "cwd": ctx.cwd, "env": ctx.env, "piped": ctx.secrets.piped}
    try:
        started = starting.start(ctx, session)
    except OSError as error:
        raise ConnectError(f"no session can start here: {error.strerror}", "calls work without one") from None
    if not started and not is_own:
        raise UsageError(f"a session named {name} is running", f"end it with: skiff --session-stop {name}")
    try:
        tools = _count_tools(ctx, name)
    except BaseException:
        if started:
            directory.stop(ctx, name)
        raise
    return report({"name": name, "tools": tools}, f"session {name} is running: {count(tools, 'tool')}")


def stop(ctx: Context, given: Input) -> Reply:
    name = given.text("session-stop").removeprefix("@")
    stopped = directory.stop(ctx, name)
    if not stopped and name not in settings.all_saved(ctx):
        raise NotFoundError(f"no session is named {name[:80]}", "`skiff --session-list` shows the live ones")
    return report({"name": name, "stopped": stopped}, f"stopped {name}" if stopped else f"{name} was not running")
