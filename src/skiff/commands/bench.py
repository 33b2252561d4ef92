"""`bench`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NotRequired, TypedDict

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.text import count, encode, one_line
from skiff.commands import mcp_tools, prompt
from skiff.commands.input import Input
from skiff.health import preloads
from skiff.health.preloads import Preload
from skiff.output.reply import Reply, report

_BYTES_PER_TOKEN = 4
_METHOD = (
    f"A token is taken as {_BYTES_PER_TOKEN} bytes. A tool counts as the compact JSON of its name, description and"
    " input schema, as indexed; a skill as its name and description. A host that defers tools behind a search of its"
    " own, or cuts its list of skills, pays less. What is then found, loaded and called is not counted on either side."
)


class ItemCost(TypedDict):
    name: str
    kind: str
    tokens: int | None


class Totals(TypedDict):
    tokens: int
    tools: int
    skills: int
    unknown: list[str]  # the servers that are not indexed
    items: NotRequired[list[ItemCost]]  # largest first


class HostTotals(Totals):
    host: str


class FlatCost(TypedDict):
    prompt: int
    mcp: int


class BenchReport(TypedDict):
    hosts: list[HostTotals]
    catalog: Totals
    skiff: FlatCost
    advice: list[str]
    method: str


def _tokens(size: int) -> int:
    return -(-size // _BYTES_PER_TOKEN)


def _item(item: Preload) -> ItemCost:
    tokens = None if item.size is None else _tokens(item.size)
    return {"name": item.name, "kind": item.kind, "tokens": tokens}


def _totals(items: list[Preload], explain: bool) -> Totals:
    totals: Totals = {
        "tokens": _tokens(sum(item.size or 0 for item in items)),
        "tools": sum(item.tools for item in items),
        "skills": sum(item.kind == "skill" for item in items),
        "unknown": [item.name for item in items if item.size is None],
    }
    if explain:
        totals["items"] = [_item(item) for item in sorted(items, key=lambda item: -(item.size or 0))]
    return totals


def _names(names: Iterable[str]) -> str:
    return one_line(", ".join(names), 200)


def _advice(ctx: Context, hosts: dict[str, list[Preload]], known: list[Preload], flat: int) -> list[str]:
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
    if len(steps) > measuring:
        steps.append("give each host the text of `skiff prompt`, or the server `skiff mcp`")
    return steps


def measure(ctx: Context, *, explain: bool) -> BenchReport:
    known = preloads.catalog(ctx)
    hosts = preloads.by_host(ctx, known)
    served = jsonio.dumps(mcp_tools.tool_list(ctx)) + mcp_tools.instructions(ctx)
    flat: FlatCost = {"prompt": _tokens(len(encode(prompt.text(ctx)))), "mcp": _tokens(len(encode(served)))}
    return {
        "hosts": [{"host": host, **_totals(items, explain)} for host, items in hosts.items()],
        "catalog": _totals(known, explain),
        "skiff": flat,
        "advice": _advice(ctx, hosts, known, flat["prompt"]),
        "method": _METHOD,
    }


def _rows(label: str, totals: Totals) -> list[str]:
    held = f"{count(totals['tools'], 'tool')}, {count(totals['skills'], 'skill')}"
    unknown = f"; not counted, as not indexed: {_names(totals['unknown'])}" if totals["unknown"] else ""
    measured = [item for item in totals.get("items", ()) if item["tokens"] is not None]
    items = [f"{item['tokens']:>9,}    {item['kind']} {one_line(item['name'], 80)}" for item in measured]
    return [f"{totals['tokens']:>9,}  {label}: {held}{unknown}", *items]


def report_text(found: BenchReport, *, explain: bool) -> str:
    return "\n".join(
        [
            f"Tokens per turn, estimated at {_BYTES_PER_TOKEN} bytes each:",
            *(row for host in found["hosts"] for row in _rows(f"{host['host']} preloads", host)),
            *_rows("skiff's whole catalog, if preloaded", found["catalog"]),
            f"{found['skiff']['prompt']:>9,}  with skiff as a command, whatever the catalog",
            f"{found['skiff']['mcp']:>9,}  with skiff as an MCP server, whatever the catalog",
            found["method"] if explain else "A host that defers its tools pays less; see --explain.",
            *(["Next:"] if found["advice"] else []),
            *(f"- {step}" for step in found["advice"]),
        ]
    )


def bench(ctx: Context, given: Input) -> Reply:
    found = measure(ctx, explain="explain" in given)
    return report(found, report_text(found, explain="explain" in given))
