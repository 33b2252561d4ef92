"""Calling a tool of any kind of source."""

from __future__ import annotations

from skiff.base.errors import UnknownArgumentError, UsageError
from skiff.base.text import shell_word
from skiff.commands.registry import all_options
from skiff.commands.source_choice import chosen_source, command_prefix
from skiff.operations.binding import Flags, parse_json
from skiff.output.rendering import check_options
from skiff.output.reply import Reply
from skiff.sources.catalog_access import CatalogAccess
from skiff.sources.connection import Call, connect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.operations.operation import Operation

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
            args["read"] = parse_json(ctx.caller.read_stdin(), "stdin")
    return flags.arguments(parse_json(args["args"], "--args") if "args" in args else args.get("read", {}))


def _bind(ctx: Context, tools: CatalogAccess, args: Args) -> tuple[Operation, dict[str, Any]]:
    while True:
        operation = tools.find(args["tool"])
        try:
            return operation, _arguments(ctx, operation, args)
        except UsageError as error:
            if isinstance(error, UnknownArgumentError) and tools.refetch():
                continue
            from skiff.operations.signature import signature

            error.hint = f"{command_prefix(args)}{shell_word(operation.name)} {signature(operation, 450)}"
            raise


def call(ctx: Context, args: Args) -> Reply:
    source = chosen_source(ctx, args)
    for option, kinds in _ONLY_FOR.items():
        if option in args and source.kind not in kinds:
            raise UsageError(f"--{option} is for {' and '.join(f'--{kind}' for kind in kinds)} sources")
    tools = CatalogAccess(ctx, source, refresh=args.get("refresh", False))
    operation, arguments = _bind(ctx, tools, args)
    if args.get("help"):
        from skiff.operations import description

        return Reply(description.as_json(operation), text=description.as_text(operation, command_prefix(args)))
    connection = connect(ctx, source)
    send = connection.preview if args.get("dry-run") else connection.call
    reply = send(ctx, source, Call(operation, arguments, tools.state, args))
    if connection.catalog_changed and ctx.session:
        CatalogAccess(ctx, source).refetch()  # now, because `query` asks no session
    return reply
