"""`bench`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from skiff.base import jsonio
from skiff.base.text import count, encode, one_line
from skiff.commands import mcp_tools, prompt
from skiff.health import preloads

if TYPE_CHECKING:
    from collections.abc import Iterable

    from skiff.base.context import Args, Context
    from skiff.health.preloads import Item

_BYTES_PER_TOKEN = 4
_METHOD = (
    f"A token is taken as {_BYTES_PER_TOKEN} bytes. A tool counts as the compact JSON of its name, description and"
    " input schema, as indexed; a skill as its name and description. A host that defers tools behind a search of its"
    " own, or cuts its list of skills, pays less. What is then found, loaded and called is not counted on either side."
)


def _tokens(size: int) -> int:
    return -(-size // _BYTES_PER_TOKEN)


def _item(item: Item) -> dict[str, Any]:
    tokens = None if item.size is None else _tokens(item.size)
    return {"name": item.name, "kind": item.kind, "tokens": tokens}


def _totals(items: list[Item], args: Args) -> dict[str, Any]:
    largest_first = sorted(items, key=lambda item: -(item.size or 0))
    return {
        "tokens": _tokens(sum(item.size or 0 for item in items)),
        "tools": sum(item.tools for item in items),
        "skills": sum(item.kind == "skill" for item in items),
        "unknown": [item.name for item in items if item.size is None],
    } | ({"items": [_item(item) for item in largest_first]} if "explain" in args else {})


def _names(names: Iterable[str]) -> str:
    return one_line(", ".join(names), 200)


def _advice(ctx: Context, hosts: dict[str, list[Item]], known: list[Item], flat: int) -> list[str]:
    servers = [item for items in hosts.values() for item in items if item.kind == "server"]
    steps = []
    if unsaved := dict.fromkeys(item.name for item in servers if not item.saved):
        steps.append(
            f"to measure {_names(unsaved)}: skiff bake import (--project for a project's), then sync --sources"
        )
    elif any(item.size is None for item in known):
        steps.append("to measure the rest: skiff sync --sources")
    places: dict[tuple[str, str], dict[str, None]] = {}
    for items in hosts.values():
        if _tokens(sum(item.size or 0 for item in items)) > flat:
            for item in items:
                if item.size:
                    places.setdefault((item.kind, item.place), {})[item.name] = None
    project, measuring = ctx.project().rstrip("/") + "/", len(steps)
    for (kind, place), names in places.items():
        if kind == "server":
            steps.append(f"switch off {_names(names)} in {place}; skiff has {'it' if len(names) == 1 else 'them'}")
        elif f"{ctx.home}/".startswith(project) or not place.startswith(project):  # a project's skills belong in it
            route = f"{count(len(names), 'skill')} from {place} to {ctx.config_dir}/skills"
            steps.append(f"copy {route}, and disable that plugin" if "/plugins/" in place else f"move {route}")
    return steps + ["give each host the text of `skiff prompt`, or the server `skiff mcp`"] * (len(steps) > measuring)


def bench(ctx: Context, args: Args) -> dict[str, Any]:
    known = preloads.catalog(ctx)
    hosts = preloads.by_host(ctx, known)
    served = jsonio.dumps(mcp_tools.tool_list()) + mcp_tools.INSTRUCTIONS
    flat = {"prompt": _tokens(len(encode(prompt.TEXT))), "mcp": _tokens(len(encode(served)))}
    return {
        "hosts": [{"host": host, **_totals(items, args)} for host, items in hosts.items()],
        "catalog": _totals(known, args),
        "skiff": flat,
        "advice": _advice(ctx, hosts, known, flat["prompt"]),
        "method": _METHOD,
    }


def _rows(label: str, totals: dict[str, Any]) -> list[str]:
    held = f"{count(totals['tools'], 'tool')}, {count(totals['skills'], 'skill')}"
    unknown = f"; not counted, as not indexed: {_names(totals['unknown'])}" if totals["unknown"] else ""
    measured = [item for item in totals.get("items", ()) if item["tokens"] is not None]
    items = [f"{item['tokens']:>9,}    {item['kind']} {one_line(item['name'], 80)}" for item in measured]
    return [f"{totals['tokens']:>9,}  {label}: {held}{unknown}", *items]


def bench_text(found: dict[str, Any], args: Args) -> str:
    return "\n".join(
        [
            f"Tokens per turn, estimated at {_BYTES_PER_TOKEN} bytes each:",
            *(row for host in found["hosts"] for row in _rows(f"{host['host']} preloads", host)),
            *_rows("skiff's whole catalog, if preloaded", found["catalog"]),
            f"{found['skiff']['prompt']:>9,}  with skiff as a command, whatever the catalog",
            f"{found['skiff']['mcp']:>9,}  with skiff as an MCP server, whatever the catalog",
            found["method"] if "explain" in args else "A host that defers its tools pays less; see --explain.",
            *(["Next:"] * bool(found["advice"])),
            *(f"- {step}" for step in found["advice"]),
        ]
    )
