"""Which commands run in a source's session."""

from __future__ import annotations

from skiff.base.errors import UsageError
from skiff.commands.source_choice import chosen_source
from skiff.sessions import client, starting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Args, Context
    from skiff.base.errors import SkiffError
    from skiff.sources.source import Source

_SHOWING = ("--dry-run", "--help", "-h")
_TAKEN = (" lock", "in use", "already running", "eaddrinuse")


def _sends_nothing(ctx: Context, source: Source, args: Args) -> bool:
    """After a tool's name, `--dry-run` may be skiff's option, the tool's own, or a value."""
    if "dry-run" in args or not any(word in _SHOWING for word in args.get("flags", ())):
        return "dry-run" in args
    from skiff.commands.registry import all_options
    from skiff.operations.binding import Flags
    from skiff.sources.catalog_access import CatalogAccess

    try:
        options = Flags(CatalogAccess(ctx, source).find(args["tool"]), args["flags"], all_options()).options
    except UsageError:
        return False
    return "dry-run" in options or "help" in options


def run_in_session(ctx: Context, argv: list[str], args: Args) -> int | None:
    """The exit status of the line in a session; None if it is to run in this process."""
    if "session" in args:
        ctx.deadline.set(args.get("timeout"))
        return starting.run_in(ctx, args["session"].removeprefix("@"), argv, ctx.caller)
    if client.sessions_are_off(ctx.env):
        return None
    source = chosen_source(ctx, args)
    ctx.deadline.set(source.timeout)
    if source.settings.get("no-session") or _sends_nothing(ctx, source, args):
        return None
    return starting.run_in_own_session(ctx, source, argv)


def name_rival(ctx: Context, args: Args, error: SkiffError) -> None:
    """A stdio server that fails for a lock or a port may have lost it to its own twin in a session."""
    did_not_start = "exited with status" in error.message and not ctx.has_sent
    if not (did_not_start or any(sign in error.message.lower() for sign in _TAKEN)):
        return
    from skiff.sessions import directory

    name = args["saved"]
    rivals = [session["name"] for session in directory.live(ctx) if session["saved"] == name]
    others = [each for each in list(ctx.connections.open.values()) if each not in ctx.resources.open]
    if ctx.session and not any(connection.runs_server for connection in others):
        rivals = [rival for rival in rivals if rival != ctx.session["name"]]
    if rivals and chosen_source(ctx, args).kind == "mcp-stdio":
        error.hint = (
            f"the session {rivals[0]} runs this server already, for another folder or environment; end that with"
            f" `skiff --session-stop {rivals[0]}`, or share one server with `skiff bake update {name} --cwd DIR`"
        )
