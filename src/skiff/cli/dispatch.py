"""Running one command line, in this process or in a session, and printing how it went."""

from __future__ import annotations

import skiff
from skiff.base import jsonio
from skiff.base.errors import CancelledError, SkiffError
from skiff.base.text import encode, printable
from skiff.cli.parsing import Line, parse
from skiff.commands.registry import BY_NAME
from skiff.output import rendering
from skiff.output.reply import Reply, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.commands.registry import Capability

_ERROR_BYTES = 940  # under 1 KB with the words around it


def _as_reply(capability: Capability, data: Any, args: Args) -> Reply:
    if isinstance(data, Reply):
        return data
    as_text, as_json = capability.function("_text"), capability.function("_json")
    if as_text and not rendering.wants_data(args):
        return Reply(None, text=printable(as_text(data, args)))
    return Reply(as_json(data, args) if as_json else data)


def _masked(ctx: Context, value: Any, data: object) -> Any:
    """A failure's wire result, which may quote the request. The `data` in it stays as it came."""
    if value is data:
        return value
    if isinstance(value, Text):
        return Text(ctx.redact(value.string(), urls=False), declared_json=value.declared_json)
    if isinstance(value, dict):
        return {key: _masked(ctx, inner, data) for key, inner in value.items()}
    if isinstance(value, list):
        return [_masked(ctx, inner, data) for inner in value]
    return ctx.redact(value, urls=False) if isinstance(value, str) else value


def _print(ctx: Context, reply: Reply, args: Args) -> None:
    has_envelope = reply.envelope is not None and ("envelope" in args or "full" in args)
    if reply.error and has_envelope:
        reply.envelope = _masked(ctx, reply.envelope, reply.content)
    if not reply.error or reply.content is not None or has_envelope:
        for chunk in rendering.render(ctx, reply, args):
            with ctx.deadline:
                ctx.caller.write(chunk)
    if reply.error:
        raise reply.error


def _about(line: Line, capability: Capability | None) -> Reply:
    if line.wants == "version":
        return Reply({"version": skiff.__version__}, text=f"skiff {skiff.__version__}")
    from skiff.cli import help

    if capability is None and (line.saved or line.words == ["call"]):
        capability = BY_NAME["call"]
    text = help.command_help(capability) if capability else help.overview(*line.words[:1])
    return Reply({"help": text}, text=text)


def _execute(ctx: Context, argv: list[str], args: Args) -> int:
    line = Line(["--help", *argv[1:]] if argv[:1] in ([], ["help"]) else argv)
    capability = line.capability()
    if line.wants == "help" and line.has_tool:
        line.wants, line.flags = "", [*line.flags, "--help"]
    if line.wants:
        _print(ctx, _about(line, capability), {name: True for name, _ in line.options if name in ("json", "agent")})
        return 0
    if capability is None:
        raise line.unknown_command()
    args.update(parse(ctx, line, capability))
    args["parsed"] = True
    ctx.verbose = "verbose" in args
    rendering.check_options(args)
    if capability.source and ctx.session is None and ("session" in args or (capability.connects and "saved" in args)):
        from skiff.commands.session_routing import run_in_session

        if (status := run_in_session(ctx, argv, args)) is not None:
            return status
    data = capability.function()(ctx, args)
    if capability.name == "mcp":
        from skiff.mcp_server.server import serve

        serve(ctx, data)
    else:
        _print(ctx, _as_reply(capability, data, args), args)
    return 0


def _fitted(text: str, room: int) -> str:
    """At most `room` bytes of the text, as JSON would spell them."""
    if len(text) <= room and len(encode(jsonio.dumps(text))) <= room:
        return text
    text = text[:room]
    while (over := len(encode(jsonio.dumps(text))) + 3 - room) > 0 and text:
        text = text[: -(over // 6 + 1)]
    return text + "…"


def error_text(message: str, hint: str) -> str:
    return f"error: {message}" + (hint and f"\nhint: {hint}")


def _report(ctx: Context, error: SkiffError, as_json: bool) -> None:
    # An address that the user is asked to open needs its query.
    whole = printable(ctx.redact(error.message, urls=error.kind != "input_needed")).strip()
    hint = _fitted(printable(ctx.redact(error.hint)), _ERROR_BYTES * 2 // 3)
    message = _fitted(whole, _ERROR_BYTES - len(encode(jsonio.dumps(hint))))
    if message != whole and error.kind == "tool":
        # The call must not be run again only to read the rest.
        from skiff.output import spool

        try:
            path = spool.save(ctx, [encode(whole)], ".txt")
            hint = "; ".join(filter(None, [_fitted(hint, _ERROR_BYTES // 3), f"the whole message is in {path}"]))
            message = _fitted(whole, _ERROR_BYTES - len(encode(hint)))
        except SkiffError:
            pass
    if as_json:
        text = jsonio.dumps({"error": {"kind": error.kind, "message": message} | ({"hint": hint} if hint else {})})
    else:
        text = error_text(message, hint)
    ctx.caller.write_error(encode(text + "\n"))


def _unexpected(ctx: Context, error: Exception) -> SkiffError:
    if isinstance(error, OSError):
        return SkiffError(f"{error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
    if isinstance(error, MemoryError | RecursionError):
        from skiff.base.errors import LimitError

        return LimitError(
            f"the input is too {'large' if isinstance(error, MemoryError) else 'deeply nested'} to handle"
        )
    if ctx.verbose:
        import traceback

        ctx.note("".join(traceback.format_exception(error)))
    unexpected = SkiffError(f"{type(error).__name__}: {error}", "this is a bug in skiff; --verbose shows where")
    unexpected.kind = "internal"
    return unexpected


def _after_sending(error: SkiffError) -> SkiffError:
    """Whatever went wrong, the caller must not take it for a reason to send a write again."""
    said = f"{error.message} {error.hint}"
    if "may have run" not in said and " ran," not in said:
        error.hint = "; ".join(filter(None, ["the call may have run, so check before you repeat it", error.hint]))
    if error.status == 2:  # which promises that nothing was sent
        error.kind, error.status = "failure", 1
    return error


def is_agent(env: dict[str, str]) -> bool:
    return env.get("SKIFF_AGENT", "").lower() in ("1", "true", "yes", "on")


def run(argv: list[str], ctx: Context) -> int:
    """The exit status of a command line."""
    args: Args = {"agent": True} if is_agent(ctx.env) else {}
    try:
        try:
            return _execute(ctx, argv, args)
        except SkiffError as error:
            if "saved" in args and error.kind in ("connection", "tool"):
                from skiff.commands.session_routing import name_rival

                name_rival(ctx, args, error)
            raise
        finally:
            ctx.resources.close()
    except BrokenPipeError:  # the reader has all that it wanted
        return 0
    except KeyboardInterrupt:
        failure: SkiffError = CancelledError()
    except SkiffError as error:
        failure = error
    except Exception as error:
        failure = _unexpected(ctx, error)
    if ctx.has_sent and failure.kind != "tool":
        failure = _after_sending(failure)
    unread = args.get("flags", []) if "parsed" in args else argv
    _report(ctx, failure, "json" in args or "agent" in args or "--json" in unread or "--agent" in unread)
    return failure.status
