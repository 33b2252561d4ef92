"""`--describe`."""

from __future__ import annotations

from skiff.commands.source_choice import chosen_source, command_prefix
from skiff.operations import description
from skiff.operations.operation import Operation
from skiff.output.reply import Reply
from skiff.sources.catalog_access import CatalogAccess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input


def find_operation(tools: CatalogAccess, name: str) -> Operation:
    """A tool; or a named type of the source, shown like a tool whose parameters are its fields."""
    if not tools.spelled(name) and isinstance(schema := tools.definition(name), dict):
        about = str(schema.get("description", ""))
        return Operation(name, about, schema, facts={"kind": "type"}, definition=tools.definition)
    return tools.find(name)


def described(operation: Operation, given: Input, prefix: str = "") -> Reply:
    if given.output.wants_data:
        return Reply(description.as_json(operation))
    full = given.text("detail") == "full"
    return Reply(None, text=description.as_text(operation, prefix or command_prefix(given), full=full))


def describe(ctx: Context, given: Input) -> Reply:
    tools = CatalogAccess(ctx, chosen_source(ctx, given), refresh="refresh" in given)
    return described(find_operation(tools, given.text("describe")), given)
