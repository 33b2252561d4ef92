"""The server entries in a host's file, with what the host says of them elsewhere: switched off, tools denied."""

from __future__ import annotations

from typing import NamedTuple

from skiff.base.context import Context
from skiff.base.json_types import Json, JsonObject
from skiff.hosts import known
from skiff.hosts.config_files import read_document
from skiff.hosts.locations import HostFile
from skiff.hosts.rules import Listing, rules_of
from skiff.hosts.shapes import object_at, servers_among


class ServerEntry(NamedTuple):
    file: HostFile
    name: str
    fields: Json  # as the file has them
    enabled: bool = True
    denied: tuple[str, ...] = ()  # globs of tools


def _listing(ctx: Context, document: JsonObject) -> Listing:
    """Any file may have any host's layout, or be the bare list."""
    for host in known.HOSTS:
        if host.layout in document:
            return rules_of(ctx, host).listing(document)
    return Listing("", servers_among(document))


def _host_with(layout: str) -> str:
    """The usual layout tells nothing of a file's host."""
    return next((host.name for host in known.HOSTS if host.layout == layout != known.USUAL_LAYOUT), "")


def _is_enabled(fields: Json) -> bool:
    enabled, disabled = (str(object_at(fields).get(key)).lower() for key in ("enabled", "disabled"))
    return enabled not in ("false", "0") and disabled not in ("true", "1")


def _entries(ctx: Context, file: HostFile, document: JsonObject, servers: JsonObject) -> list[ServerEntry]:
    if not servers:  # so the host's other files are not read, and a fault in one costs nothing
        return []
    restrictions = rules_of(ctx, known.named(file.host)).restrictions(file, document, list(servers))
    return [
        ServerEntry(file, name, fields, _is_enabled(fields) and restriction.enabled, restriction.denied)
        for (name, fields), restriction in zip(servers.items(), restrictions, strict=True)
    ]


def read_entries(ctx: Context, file: HostFile, *, project: bool) -> list[ServerEntry]:
    """With `project`, also the servers that the file keeps for the caller's project."""
    document = read_document(file.path)
    listing = _listing(ctx, document)
    entries = _entries(ctx, file._replace(host=file.host or _host_with(listing.layout)), document, listing.servers)
    if project:
        for folder, servers in rules_of(ctx, known.named(file.host)).project_servers(document).items():
            entries += _entries(ctx, file._replace(project=folder), document, servers)
    return entries
