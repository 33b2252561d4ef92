"""Calling a tool of any kind of source."""

from __future__ import annotations

from skiff.base.errors import UnknownArgumentError, UsageError
from skiff.base.text import shell_word
from skiff.capabilities.registry import all_options
from skiff.capabilities.selection import chosen_source, command_prefix
from skiff.domain.output.rendering import check_options
from skiff.domain.output.reply import Reply
from skiff.domain.sources.catalogs import Tools
from skiff.domain.sources.connection import Call, connect
from skiff.domain.tools.binding import Flags, parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.domain.tools.operation import Operation

_ONLY_FOR = {"fields": ("graphql",), "paginate": ("spec", "graphql"), "max-pages": ("spec", "graphql")}


def _arguments(ctx: Context, operation: Operation, args: Args) -> dict[str, Any]:
    """Bind the words after the tool's name. skiff's own options among them join `args`, for the surface to see."""
    flags = Flags(operation, args.get("flags", []), all_options())
    if "args" in flags.options and args.get("args", flags.options["args"]) != flags.options["args"]:
        raise UsageError("--args is given twice")
    args.update(flags.options)
    check_options(args)
    if args.get("help"):
        return {}
    if args.get("stdin") and "args" in args:
        raise UsageError("give --args or --stdin, not both")
    if args.get("stdin") and "read" not in args:
        with ctx.deadline:
            args["read"] = parse_json(ctx.streams.read_stdin(), "stdin")
    return flags.arguments(parse_json(args["args"], "--args") if "args" in args else args.get("read", {}))


def _bind(ctx: Context, tools: Tools, args: Args) -> tuple[Operation, dict[str, Any]]:
    while True:
        operation = tools.find(args["tool"])
        try:
            return operation, _arguments(ctx, operation, args)
        except UsageError as error:
            if isinstance(error, UnknownArgumentError) and tools.refetch():
                continue
            from skiff.domain.tools.signature import signature

            error.hint = f"{command_prefix(args)}{shell_word(operation.name)} {signature(operation, 450)}"
            raise


def call(ctx: Context, args: Args) -> Reply:
    source = chosen_source(ctx, args)
    for option, kinds in _ONLY_FOR.items():
        if option in args and source.kind not in kinds:
            raise UsageError(f"--{option} is for {' and '.join(f'--{kind}' for kind in kinds)} sources")
    tools = Tools(ctx, source, refresh=args.get("refresh", False))
    operation, arguments = _bind(ctx, tools, args)
    if args.get("help"):
        from skiff.domain.tools import description

        return Reply(description.as_json(operation), text=description.as_text(operation, command_prefix(args)))
    connection = connect(ctx, source)
    send = connection.preview if args.get("dry-run") else connection.call
    reply = send(ctx, source, Call(operation, arguments, tools.state, args))
    if connection.catalog_changed and ctx.session:
        Tools(ctx, source).refetch()  # now, because `query` asks no session
    return reply
