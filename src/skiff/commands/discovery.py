"""`--list` and `--search`."""

from __future__ import annotations

from skiff.commands.source_choice import chosen_source, command_prefix
from skiff.operations.hits import hit_line, summary
from skiff.output.reply import Reply, report
from skiff.sources.catalog_access import CatalogAccess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input
    from skiff.search.stored_catalogs import Entry

_SEARCH_TOP, _AGENT_SEARCH_TOP = 10, 20


def _detail(given: Input) -> str:
    for_agent = "names" if "search" in given else "brief"
    return "names" if "compact" in given else given.text("detail", for_agent if "agent" in given else "full")


def _entries(ctx: Context, tools: CatalogAccess, given: Input) -> list[Entry]:
    if "search" not in given:
        return tools.entries()[: given.integer("top")]
    top = given.integer("top") or (_AGENT_SEARCH_TOP if "agent" in given else _SEARCH_TOP)
    entries = tools.search(given.text("search"), top)
    if not entries:
        listing = f"skiff load @{given.saved}" if given.saved else "--list --compact"
        ctx.note(f"no tool matches; try the API's own words, or {listing}")
    return entries


def _with_schemas(tools: CatalogAccess, entries: list[Entry]) -> list[object]:
    from skiff.operations.needs import shown_schema

    return [
        {"name": op.name, "description": op.description, "inputSchema": shown_schema(op)}
        for op in tools.operations([entry.name for entry in entries])
    ]


def listing(ctx: Context, given: Input) -> Reply:
    tools, detail = CatalogAccess(ctx, chosen_source(ctx, given), refresh="refresh" in given), _detail(given)
    if detail == "names":
        is_search = "search" in given
        names = (
            [each.name for each in _entries(ctx, tools, given)] if is_search else tools.names()[: given.integer("top")]
        )
        return report(names, "\n".join(names))
    entries = _entries(ctx, tools, given)
    if not given.output.wants_data:
        prefix = command_prefix(given)
        lines = (
            hit_line(prefix, entry.name, entry.signature if detail == "full" else "", summary(entry.description, 100))
            for entry in (tools.with_defaults(entries) if detail == "full" else entries)
        )
        return report(None, "\n".join(lines))
    if detail == "brief":
        return Reply([{"name": entry.name, "description": summary(entry.description)} for entry in entries])
    return Reply(_with_schemas(tools, entries))
