"""Calling a tool of any kind of source: `read`, `call`, and the form for scripts."""

from __future__ import annotations

from skiff.base.deadline import Deadline
from skiff.base.errors import SkiffError, UnknownArgumentError, UsageError
from skiff.base.text import shell_word
from skiff.commands.call_input import Files, common_arguments, note_shadowed, read_flags
from skiff.commands.capability import SCRIPT
from skiff.commands.registry import BY_NAME
from skiff.commands.source_choice import chosen_source, command_prefix, given_settings
from skiff.operations.signature import signature
from skiff.output.options import PART_BYTES
from skiff.sources.catalog_access import CatalogAccess
from skiff.sources.connection import Call, Paging, connect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.base.json_types import JsonObject
    from skiff.commands.capability import Capability
    from skiff.commands.input import Input
    from skiff.operations.binding import Flags
    from skiff.operations.operation import Operation
    from skiff.output.options import OutputOptions
    from skiff.output.reply import Reply

_CATCH_UP_SECONDS = 1.5


class _Job:
    """A tool, and the checked arguments of each call to make of it, by the number of its line of input."""

    def __init__(self, tools: CatalogAccess, operation: Operation, given: Input, calls: dict[int, JsonObject]) -> None:
        self.tools, self.operation, self.given, self.calls = tools, operation, given, calls


def _is_batch(given: Input) -> bool:
    return "each" in given or "each-of" in given


def _prefix(command: Capability, given: Input) -> str:
    return f"{command.name} {command_prefix(given)}" if command.saved_only else command_prefix(given)


def _check(ctx: Context, command: Capability, operation: Operation, given: Input) -> None:
    """Refuse what cannot work, before anything is sent."""
    given.output.check()
    if not (command.mutates or operation.read_only):
        line = "the call tool" if ctx.remote else f"skiff call {command_prefix(given)}{shell_word(operation.name)}"
        raise UsageError(f"{operation.name} is not known to change nothing, so read does not run it", f"use {line}")
    if "jobs" in given and not _is_batch(given):
        raise UsageError("--jobs is for --each")
    if "until" in given:
        from skiff.commands.polling import check_until

        check_until(operation, given.text("until"))
    if "save" in given:
        from skiff.output.saving import check_destination

        check_destination(ctx.path(given.text("save")))


def _calls(ctx: Context, flags: Flags, given: Input, files: Files) -> dict[int, JsonObject]:
    common = common_arguments(flags, given, files)
    if not _is_batch(given):
        return {1: flags.arguments(common)}
    from skiff.commands import batch_items

    items = batch_items.of_text(files.read("-")) if "each" in given else batch_items.of_json(ctx, given.text("each-of"))
    return batch_items.bound(ctx, items, flags, common)


def _job(ctx: Context, command: Capability, given: Input) -> _Job:
    before_tool, files = given, Files(ctx)
    tools = CatalogAccess(ctx, chosen_source(ctx, given), refresh="refresh" in given)
    while True:
        operation, is_binding = tools.find(given.text("tool")), True
        try:
            flags, whole = read_flags(command, operation, before_tool)
            is_binding = False
            ctx.verbose = "verbose" in whole
            if (given_settings(whole), "refresh" in whole) != (given_settings(given), "refresh" in given):
                given, source = whole, chosen_source(ctx, whole)
                ctx.deadline.replace(source.timeout)
                tools = CatalogAccess(ctx, source, refresh="refresh" in given)
                continue
            if "help" in whole:
                return _Job(tools, operation, whole, {})
            _check(ctx, command, operation, whole)
            is_binding = True
            calls = _calls(ctx, flags, whole, files)
            if command.saved_only:
                note_shadowed(ctx, flags)
            return _Job(tools, operation, whole, calls)
        except UsageError as error:
            if isinstance(error, UnknownArgumentError) and tools.refetch():
                continue
            if is_binding and not error.hint:
                error.hint = f"{_prefix(command, given)}{shell_word(operation.name)} {signature(operation, 450)}"
            raise


def _wanted(given: Input, output: OutputOptions, *, is_viewed: bool) -> OutputOptions:
    """The form in which the source is to hand over each result."""
    if _is_batch(given) or "until" in given:
        return output.only(("envelope", "full")) | {"json": True}
    if "save" in given:
        return output.for_a_file
    return output | {"max-bytes": PART_BYTES} if is_viewed else output


def _run(ctx: Context, command: Capability, given: Input) -> Reply:
    ctx.is_confined = ctx.remote or not command.mutates
    job = _job(ctx, command, given)
    given, source = job.given, job.tools.source
    if "help" in given:
        from skiff.commands.describe import described

        reply = described(job.operation, given, _prefix(command, given))
        reply.options = given.output
        return reply
    fields = given.text("fields") if source.has("selects") and "fields" in given else None
    output = given.output if fields is None else given.output.without("fields")
    output.check_fields()
    is_dry = "dry-run" in given
    is_viewed = command.saved_only and not (output.is_exact or is_dry)
    paging = Paging(given.integer("max-pages")) if "paginate" in given or "max-pages" in given else None
    connection, wanted = connect(ctx, source), _wanted(given, output, is_viewed=is_viewed)

    def send(ctx: Context, arguments: JsonObject) -> Reply:
        call = Call(job.operation, arguments, job.tools.state, wanted, paging, fields)
        if is_dry:
            return connection.preview(ctx, source, call)
        if "until" not in given:
            return connection.call(ctx, source, call)
        from skiff.commands.polling import until

        return until(ctx, given.text("until"), lambda: connection.call(ctx, source, call))

    if _is_batch(given):
        from skiff.commands.batch import run_all, share

        share(job.operation)
        writes = not (job.operation.read_only or is_dry)
        reply = run_all(ctx, job.calls, send, writes=writes, jobs=given.integer("jobs"), output=output)
    else:
        reply = send(ctx, job.calls[1])
    if connection.catalog_changed and ctx.session:
        _catch_up(ctx, job.tools)
    if is_dry:  # the fields are the result's
        output = output.without("fields")
    # A source takes away the options that it has applied itself, or that would hide what went wrong.
    applied = () if reply.options is None else [name for name in wanted if name not in reply.options]
    reply.options, reply.is_viewed = output.without(*applied), is_viewed
    reply.is_selection = fields is not None
    reply.destination = ctx.path(given.text("save")) if "save" in given and not is_dry else ""
    return reply


def read(ctx: Context, given: Input) -> Reply:
    return _run(ctx, BY_NAME["read"], given)


def call(ctx: Context, given: Input) -> Reply:
    return _run(ctx, BY_NAME["call"], given)


def script(ctx: Context, given: Input) -> Reply:
    return _run(ctx, BY_NAME[SCRIPT], given)


def _catch_up(ctx: Context, tools: CatalogAccess) -> None:
    """Fetch changed tools now, because `query` asks no session. The call's result must not wait long, or be lost."""
    aside = ctx.branch()
    aside.deadline = Deadline()
    aside.deadline.set(max(min(_CATCH_UP_SECONDS, ctx.deadline.left), 0.1))
    try:
        CatalogAccess(aside, tools.source).refetch()
    except SkiffError as error:
        ctx.trace(f"could not refresh the catalog: {error.message}")
    finally:
        aside.resources.close()
