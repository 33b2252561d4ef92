"""From a command's input to the source that it names."""

from __future__ import annotations

from skiff.base.context import Context
from skiff.base.errors import NotFoundError, UsageError
from skiff.commands.parameters import SOURCE
from skiff.sources.source import Source, saved_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Args
    from skiff.sources.source import Settings


def given_settings(args: Args) -> Settings:
    return {parameter.name: args[parameter.name] for parameter in SOURCE if parameter.name in args}


def source_for(ctx: Context, name: str, given: Settings) -> Source:
    source = saved_source(ctx, name, given) if name else Source(ctx, "", {}, given)
    if given or not name:
        from skiff.sources.settings import check_given

        check_given(given, source.saved)
    return source


def _session_source(ctx: Context, name: str, given: Settings) -> Source:
    started = ctx.session
    if not started or started["name"] != name:
        try:
            return source_for(ctx, name, given)
        except NotFoundError:
            raise NotFoundError(
                f"no session is named {name[:80]}", "start it with SOURCE --session-start NAME"
            ) from None
    if "given" not in started:
        return source_for(ctx, name, given)
    if fixed := given.keys() - {"timeout", "cache-ttl"}:
        raise UsageError(f"--{min(fixed)} cannot change a running session", "give it with --session-start")
    # Its paths and secrets mean what they meant to whoever started it.
    starter = Context(started["cwd"], started["env"], ctx.caller)
    starter.secrets = ctx.secrets
    ctx.secrets.piped |= started["piped"]
    return source_for(starter, started["saved"], started["given"] | given)


def chosen_source(ctx: Context, args: Args) -> Source:
    """`args["saved"]` is the `@NAME` on the command line."""
    if "session" not in args:
        return source_for(ctx, args.get("saved", ""), given_settings(args))
    if "saved" in args:
        raise UsageError("give one source: @NAME or --session NAME")
    return _session_source(ctx, args["session"].removeprefix("@"), given_settings(args))


def command_prefix(args: Args) -> str:
    """What comes before a tool's name in the command that calls it, where that is short."""
    return f"@{args['saved']} " if "saved" in args else ""
