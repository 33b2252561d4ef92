"""Calling a tool of any kind of source."""

from __future__ import annotations

from skiff.base.context import Context
from skiff.base.errors import SkiffError, UnknownArgumentError, UsageError
from skiff.base.text import shell_word
from skiff.commands.input import FLAGS, Input
from skiff.commands.registry import OPTIONS
from skiff.commands.source_choice import chosen_source, command_prefix
from skiff.operations.binding import Flags, parse_json
from skiff.operations.signature import signature
from skiff.sources.catalog_access import CatalogAccess
from skiff.sources.connection import Call, Paging, connect
from skiff.sources.validation import check_apply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.json_types import JsonObject
    from skiff.operations.operation import Operation
    from skiff.output.reply import Reply

_CATCH_UP_SECONDS = 1.5


class _Binder:
    """Makes a call's arguments, perhaps again for a newer catalog, though stdin can be read only once."""

    def __init__(self, ctx: Context, given: Input) -> None:
        self._ctx, self._given = ctx, given
        self._piped: bytes | None = None

    def bind(self, operation: Operation) -> tuple[Input, JsonObject]:
        """The input with skiff's own options that follow the tool's name, and the tool's arguments."""
        flags = Flags(operation, self._given.texts(FLAGS), OPTIONS)
        given = self._given | flags.options
        if "args" in self._given and self._given.text("args") != given.text("args"):
            raise UsageError("--args is given twice")
        given.output.check()
        if "help" in given:
            return given, {}
        if "stdin" not in given:
            return given, flags.arguments(parse_json(given.text("args", "{}"), "--args"))
        if "args" in given:
            raise UsageError("give --args or --stdin, not both")
        if self._piped is None:
            with self._ctx.deadline:
                self._piped = self._ctx.caller.read_stdin()
        return given, flags.arguments(parse_json(self._piped, "stdin"))


def _bound(ctx: Context, tools: CatalogAccess, given: Input) -> tuple[Operation, Input, JsonObject]:
    binder = _Binder(ctx, given)
    while True:
        operation = tools.find(given.text("tool"))
        try:
            return operation, *binder.bind(operation)
        except UsageError as error:
            if isinstance(error, UnknownArgumentError) and tools.refetch():
                continue
            error.hint = f"{command_prefix(given)}{shell_word(operation.name)} {signature(operation, 450)}"
            raise


def call(ctx: Context, before_tool: Input) -> Reply:
    source = chosen_source(ctx, before_tool)
    check_apply([OPTIONS[name] for name in before_tool if name in OPTIONS], source.kind)
    tools = CatalogAccess(ctx, source, refresh="refresh" in before_tool)
    operation, given, arguments = _bound(ctx, tools, before_tool)
    if "help" in given:
        from skiff.commands.describe import described

        reply = described(operation, given)
    else:
        paging = Paging(given.integer("max-pages")) if "paginate" in given or "max-pages" in given else None
        fields = None
        if source.has("selects") and "fields" in given:
            fields, given = given.text("fields"), given.without("fields")
        connection = connect(ctx, source)
        send = connection.preview if "dry-run" in given else connection.call
        reply = send(ctx, source, Call(operation, arguments, tools.state, given.output, paging, fields))
        if connection.catalog_changed and ctx.session:
            _catch_up(ctx, tools)
    if reply.options is None:
        reply.options = given.output
    return reply


def _catch_up(ctx: Context, tools: CatalogAccess) -> None:
    """Fetch changed tools now, because `query` asks no session. The call's result must not wait long, or be lost."""
    aside = Context(ctx.cwd, ctx.env, ctx.caller, connections=ctx.connections, session=ctx.session)
    aside.secrets, aside.verbose = ctx.secrets, ctx.verbose
    aside.deadline.set(max(min(_CATCH_UP_SECONDS, ctx.deadline.left), 0.1))
    try:
        CatalogAccess(aside, tools.source).refetch()
    except SkiffError as error:
        ctx.trace(f"could not refresh the catalog: {error.message}")
    finally:
        aside.resources.close()
