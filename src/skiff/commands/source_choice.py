"""From a command's input to the source that it names."""

from __future__ import annotations

from skiff.base.context import Context
from skiff.base.errors import NotFoundError, UsageError
from skiff.sources import options, settings
from skiff.sources.settings import Settings
from skiff.sources.source import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.commands.input import Input


def given_settings(given: Input) -> Settings:
    return Settings(given.only(options.BY_NAME).plain())


def _source(ctx: Context, name: str, flags: Settings) -> Source:
    name = name.removeprefix("@")
    saved = settings.saved(ctx, name) if name else Settings()
    if flags or not name:
        from skiff.sources.validation import check_given

        check_given(flags, saved)
    return Source(ctx, name, saved, flags)


def _session_source(ctx: Context, name: str, flags: Settings) -> Source:
    session = ctx.session
    if not session or session["name"] != name:
        try:
            return _source(ctx, name, flags)
        except NotFoundError:
            hint = "start it with SOURCE --session-start NAME"
            raise NotFoundError(f"no session is named {name[:80]}", hint) from None
    if not (starter := session["starter"]):
        return _source(ctx, name, flags)
    if fixed := flags.without("timeout", "cache-ttl"):
        raise UsageError(f"--{min(fixed)} cannot change a running session", "give it with --session-start")
    # Its paths and secrets mean what they meant to whoever started it.
    as_started = Context(starter["cwd"], starter["env"], ctx.caller)
    as_started.secrets = ctx.secrets
    ctx.secrets.piped |= starter["piped"]
    return _source(as_started, session["saved"], Settings(starter["given"]) | flags)


def chosen_source(ctx: Context, given: Input) -> Source:
    if "session" not in given:
        return _source(ctx, given.saved, given_settings(given))
    if given.saved:
        raise UsageError("give one source: @NAME or --session NAME")
    return _session_source(ctx, given.text("session").removeprefix("@"), given_settings(given))


def command_prefix(given: Input) -> str:
    """What comes before a tool's name in the command that calls it, where that is short."""
    return given.saved and f"@{given.saved} "
