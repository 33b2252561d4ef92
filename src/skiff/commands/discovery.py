"""`--list` and `--search`."""

from __future__ import annotations

from skiff.commands.source_choice import chosen_source, command_prefix
from skiff.operations.hits import hit_line, summary
from skiff.sources.catalog_access import CatalogAccess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.search.stored_catalogs import Entry

    Listing = tuple[CatalogAccess, list[str], list[Entry]]  # the entries are left out when only names are wanted

_SEARCH_TOP, _AGENT_SEARCH_TOP = 10, 20


def _detail(args: Args) -> str:
    for_agent = "names" if "search" in args else "brief"
    return "names" if args.get("compact") else str(args.get("detail", for_agent if args.get("agent") else "full"))


def listing(ctx: Context, args: Args) -> Listing:
    tools = CatalogAccess(ctx, chosen_source(ctx, args), refresh=args.get("refresh", False))
    if "search" in args:
        entries = tools.search(args["search"], args.get("top", _AGENT_SEARCH_TOP if args.get("agent") else _SEARCH_TOP))
        if not entries:
            ctx.note("no tool matches; try the API's own words, or --list --compact")
    elif _detail(args) == "names":
        return tools, tools.names()[: args.get("top")], []
    else:
        entries = tools.entries()[: args.get("top")]
    return tools, [entry.name for entry in entries], entries


def listing_text(found: Listing, args: Args) -> str:
    _, names, entries = found
    detail = _detail(args)
    if detail == "names":
        return "\n".join(names)
    prefix = command_prefix(args)
    return "\n".join(
        hit_line(prefix, entry.name, entry.signature if detail == "full" else "", summary(entry.description, 100))
        for entry in entries
    )


def listing_json(found: Listing, args: Args) -> list[Any]:
    tools, names, entries = found
    detail = _detail(args)
    if detail == "names":
        return names
    if detail == "brief":
        return [{"name": entry.name, "description": summary(entry.description)} for entry in entries]
    from skiff.operations.schemas import self_contained

    return [
        {"name": op.name, "description": op.description, "inputSchema": self_contained(op, op.schema)}
        for op in tools.operations(names)
    ]
