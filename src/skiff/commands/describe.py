"""`--describe`."""

from __future__ import annotations

from skiff.commands.source_choice import chosen_source, command_prefix
from skiff.operations import description
from skiff.operations.operation import Operation
from skiff.sources.catalog_access import CatalogAccess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context


def find_operation(tools: CatalogAccess, name: str) -> Operation:
    """A tool; or a named type of the source, shown like a tool whose parameters are its fields."""
    if not tools.spelled(name) and isinstance(schema := tools.definition(name), dict):
        about = str(schema.get("description", ""))
        return Operation(name, about, schema, facts={"kind": "type"}, definition=tools.definition)
    return tools.find(name)


def describe(ctx: Context, args: Args) -> Operation:
    return find_operation(
        CatalogAccess(ctx, chosen_source(ctx, args), refresh=args.get("refresh", False)), args["describe"]
    )


def describe_text(operation: Operation, args: Args) -> str:
    return description.as_text(operation, command_prefix(args), full=args.get("detail") == "full")


def describe_json(operation: Operation, args: Args) -> dict[str, Any]:
    return description.as_json(operation)
