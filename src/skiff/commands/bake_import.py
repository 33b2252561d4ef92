"""`bake import`."""

from __future__ import annotations

from typing import NamedTuple

from skiff.base.context import Context
from skiff.base.errors import NotFoundError
from skiff.base.text import count, one_line
from skiff.commands.input import Input
from skiff.hosts import locations, servers
from skiff.hosts.naming import name_for
from skiff.hosts.servers import Server, likeness
from skiff.output.reply import Reply, report
from skiff.sources import saving
from skiff.sources.secret_settings import masked, masked_target
from skiff.sources.settings import Settings

_WOULD = {"saved": "would save", "replaced": "would replace"}


class Row(NamedTuple):
    name: str
    status: str
    hosts: list[str]
    notes: list[str]
    settings: Settings | None = None  # for a dry run to show

    def as_json(self) -> dict[str, object]:
        row: dict[str, object] = {"name": self.name, "status": self.status, "hosts": self.hosts, "notes": self.notes}
        return row | {"options": masked(self.settings).plain()} if self.settings else row


def _found(ctx: Context, given: Input) -> list[Server]:
    host, project = given.text("from", ""), "project" in given
    if "path" in given:
        file = locations.identify(ctx, ctx.path(given.text("path")))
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
    return Row(alike[0].name, "skipped", _hosts(alike), [reason])


def _own_limits(before: Settings, imported: Settings) -> Settings:
    """The filters of a saved source that importing it again would lift."""
    limits = before.only({"read-only", "include"} - {*imported})
    if extra := [glob for glob in before.texts("exclude") if glob not in imported.texts("exclude")]:
        limits |= {"exclude": imported.texts("exclude") + extra}
    return limits


def _import(ctx: Context, given: Input, name: str, alike: list[Server], before: Settings | None) -> Row:
    settings = alike[0].settings
    if timeout := max(server.settings.number("timeout") or 0 for server in alike):
        settings |= {"timeout": timeout}
    notes = list(dict.fromkeys(note for server in alike for note in server.notes))
    is_alike = before is not None and likeness(before) == likeness(settings)
    if before is not None and is_alike:
        settings = before | settings if "force" in given else before  # what the user has added stays
    elif before is not None and (limits := _own_limits(before, settings)):
        settings |= limits
        notes.append(f"kept the saved {', '.join(f'--{option}' for option in limits)}")
    if before is None:
        status = "saved"
    elif "force" in given and before != settings:
        status = "replaced"
    else:
        status = "unchanged" if is_alike else "skipped"
    if status in ("saved", "replaced") and "dry-run" not in given:
        status = status if saving.save(ctx, name, settings, replace=status == "replaced") else "skipped"
    if status == "skipped":
        return _skipped(alike, f"@{name} exists with other options; --force replaces it")
    if "dry-run" in given:
        return Row(name, _WOULD.get(status, status), _hosts(alike), notes, settings)
    return Row(name, status, _hosts(alike), notes)


def _rows(ctx: Context, given: Input) -> list[Row]:
    saved = servers.saved_settings(ctx)
    rows: list[Row] = []
    groups: dict[str, list[Server]] = {}
    for server in _found(ctx, given):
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
        rows.append(_import(ctx, given, name, enabled or alike, saved.get(name)))
    return sorted(rows, key=lambda row: row.status == "skipped")


def _lines(row: Row) -> list[str]:
    hosts = ", ".join(row.hosts)
    if row.status == "skipped":
        return [f"skipped {one_line(row.name, 80) or 'a file'} ({hosts}): {row.notes[0]}"]
    line = f"{row.status} @{row.name} ({hosts})"
    if row.settings:
        line += ": " + masked_target(row.settings).replace("\n", " ")
    return [line, *(f"  {note}" for note in row.notes)]


def import_servers(ctx: Context, given: Input) -> Reply:
    rows = _rows(ctx, given)
    lines = [line for row in rows for line in _lines(row)]
    if not rows:
        lines.append("found no MCP server; name a file with --path, or save one with `skiff bake create`")
    if any(row.status != "skipped" for row in rows):
        lines.append(f"next: {'the same without --dry-run, then ' if 'dry-run' in given else ''}skiff sync --sources")
    return report([row.as_json() for row in rows], "\n".join(lines))
