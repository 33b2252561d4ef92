"""`bake import`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from skiff.base.errors import NotFoundError
from skiff.base.text import count, one_line
from skiff.hosts import locations, servers
from skiff.hosts.naming import name_for
from skiff.hosts.servers import Server, likeness
from skiff.sources import saving
from skiff.sources.settings import masked
from skiff.sources.source import kind_of

if TYPE_CHECKING:
    from skiff.base.context import Args, Context
    from skiff.sources.source import Settings

Row = dict[str, Any]
_WOULD = {"saved": "would save", "replaced": "would replace"}


def _found(ctx: Context, args: Args) -> list[Server]:
    host, project = args.get("from", ""), "project" in args
    if "path" in args:
        file = locations.identify(ctx, ctx.path(args["path"]))
        if found := servers.in_file(ctx, file._replace(host=host or file.host), project=project):
            return found
        raise NotFoundError(f"{file.path} names no MCP server", 'they go under "mcpServers", or as a host has them')
    found = servers.in_hosts(ctx, project=True, host=host)
    if project:
        return found
    if more := [server for server in found if server.file.project and server.settings and not server.is_skiff]:
        ctx.note(f"this project has {count(len(more), 'server')} of its own, which only --project imports")
    return [server for server in found if not server.file.project]


def _hosts(alike: list[Server]) -> list[str]:
    return list(dict.fromkeys(server.file.host or server.file.path for server in alike))


def _skipped(alike: list[Server], reason: str) -> Row:
    return {"name": alike[0].name, "status": "skipped", "hosts": _hosts(alike), "notes": [reason]}


def _own_limits(before: Settings, imported: Settings) -> Settings:
    """The filters of a saved source that importing it again would lift."""
    limits: Settings = {
        option: before[option] for option in ("read-only", "include") if option in before.keys() - imported.keys()
    }
    if extra := [glob for glob in before.get("exclude", ()) if glob not in imported.get("exclude", ())]:
        limits["exclude"] = imported.get("exclude", []) + extra
    return limits


def _import(ctx: Context, args: Args, name: str, alike: list[Server], before: Settings | None) -> Row:
    settings = dict(alike[0].settings)
    if timeouts := [server.settings["timeout"] for server in alike if "timeout" in server.settings]:
        settings["timeout"] = max(timeouts)
    notes = list(dict.fromkeys(note for server in alike for note in server.notes))
    is_alike = before is not None and likeness(before) == likeness(settings)
    if before is not None and is_alike:
        settings = before | settings if "force" in args else before  # what the user has added stays
    elif before is not None and (limits := _own_limits(before, settings)):
        settings |= limits
        notes.append(f"kept the saved {', '.join(f'--{option}' for option in limits)}")
    if before is None:
        status = "saved"
    elif "force" in args and before != settings:
        status = "replaced"
    else:
        status = "unchanged" if is_alike else "skipped"
    if status in ("saved", "replaced") and "dry-run" not in args:
        status = status if saving.save(ctx, name, settings, replace=status == "replaced") else "skipped"
    if status == "skipped":
        return _skipped(alike, f"@{name} exists with other options; --force replaces it")
    row = {"name": name, "status": status, "hosts": _hosts(alike), "notes": notes}
    return row | ({"status": _WOULD.get(status, status), "options": masked(settings)} if "dry-run" in args else {})


def import_servers(ctx: Context, args: Args) -> list[Row]:
    saved = servers.saved_settings(ctx)
    rows: list[Row] = []
    groups: dict[str, list[Server]] = {}
    for server in _found(ctx, args):
        if server.is_skiff or server.problem:
            rows.append(_skipped([server], server.problem or "it is skiff itself"))
        else:
            groups.setdefault(likeness(server.settings), []).append(server)
    known = {likeness(settings): name for name, settings in sorted(saved.items(), reverse=True)}
    claimed = {known[key] for key in groups if key in known}
    for key, alike in groups.items():
        enabled = [server for server in alike if server.enabled]
        if not enabled and key not in known:
            rows.append(_skipped(alike, "it is switched off there"))
            continue
        name = known.get(key) or name_for(enabled[0], saved, claimed)
        claimed.add(name)
        rows.append(_import(ctx, args, name, enabled or alike, saved.get(name)))
    return sorted(rows, key=lambda row: row["status"] == "skipped")


def _lines(row: Row) -> list[str]:
    hosts = ", ".join(row["hosts"])
    if row["status"] == "skipped":
        return [f"skipped {one_line(row['name'], 80) or 'a file'} ({hosts}): {row['notes'][0]}"]
    line = f"{row['status']} @{row['name']} ({hosts})"
    if options := row.get("options"):
        line += ": " + options[kind_of(options)].replace("\n", " ")
    return [line, *(f"  {note}" for note in row["notes"])]


def import_servers_text(rows: list[Row], args: Args) -> str:
    lines = [line for row in rows for line in _lines(row)]
    if not rows:
        return "found no MCP server; name a file with --path, or save one with `skiff bake create`"
    if any(row["status"] != "skipped" for row in rows):
        lines.append("next: " + "the same without --dry-run, then " * ("dry-run" in args) + "skiff sync --sources")
    return "\n".join(lines)
