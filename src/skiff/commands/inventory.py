"""`list`."""

from __future__ import annotations

from skiff.base import stores
from skiff.base.text import count, one_line
from skiff.operations.hits import hit_line, summary
from skiff.search.database import with_index
from skiff.skills.library import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.sources.source import Settings

_KINDS = {"mcp": "MCP server", "mcp-stdio": "MCP server", "spec": "HTTP API", "graphql": "GraphQL API"}


def sources(ctx: Context, saved: dict[str, Settings]) -> list[dict[str, Any]]:
    """What each saved source is, in its owner's words or else its own."""
    from skiff.sources.indexed import indexed
    from skiff.sources.source import kind_of

    found = []
    for name, held in sorted(with_index(ctx, lambda db: indexed(ctx, db, saved)).items()):
        size = count(held.count, "tool") if held else "not indexed yet"
        about = str(saved[name].get("description") or "") or (summary(held.description) if held else "")
        description = about or f"{_KINDS.get(kind_of(saved[name]), 'source')}, {size}"
        found.append({"name": name, "kind": "source", "description": description})
    return found


def inventory(ctx: Context, args: Args) -> list[dict[str, Any]]:
    skills = [{"name": each.name, "kind": "skill", "description": each.description} for each in report(ctx).offered]
    saved = stores.SAVED_SOURCES.read(ctx)
    if not skills and not saved:
        ctx.note("no skills or saved sources yet; `skiff doctor` shows where skills are looked for")
    return skills + (sources(ctx, saved) if saved else [])


def inventory_text(items: list[dict[str, Any]], args: Args) -> str:
    return "\n".join(
        hit_line("@" * (item["kind"] == "source"), item["name"], "", one_line(item["description"], 100))
        for item in items
    )
