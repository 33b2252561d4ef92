"""What a host's settings mean, where its record cannot say it. A host overrides what applies to it."""

from __future__ import annotations

from importlib import import_module
from typing import NamedTuple

from skiff.base.context import Context
from skiff.base.json_types import JsonObject
from skiff.hosts.config_files import FileLog
from skiff.hosts.known import Host, resolve
from skiff.hosts.locations import HostFile
from skiff.hosts.shapes import object_at


class Listing(NamedTuple):
    layout: str
    servers: JsonObject  # by name


class Restriction(NamedTuple):
    """What a host says of a server outside its entry."""

    enabled: bool = True
    denied: tuple[str, ...] = ()  # globs of tools


class Plugin(NamedTuple):
    name: str
    skills: str  # the folder


class Rules:
    def __init__(self, ctx: Context, host: Host) -> None:
        self.ctx = ctx
        self.host = host
        self.home = resolve(ctx, host.home)

    def listing(self, document: JsonObject) -> Listing:
        """The servers of a file that has this host's layout key."""
        return Listing(self.host.layout, object_at(document, self.host.layout))

    def project_servers(self, document: JsonObject) -> dict[str, JsonObject]:
        """The servers that the user's file keeps for the caller's project, by folder."""
        return {}

    def restrictions(self, file: HostFile, document: JsonObject, names: list[str]) -> list[Restriction]:
        """One for each of these servers of the file."""
        return [Restriction() for _ in names]

    def plugins(self, log: FileLog) -> list[Plugin]:
        """Those that are installed and enabled here."""
        return []

    def disabled_skills(self, log: FileLog) -> set[str]:
        """The real paths (of a SKILL.md or its folder), and the names, that the host switches off."""
        return set()


def rules_of(ctx: Context, host: Host) -> Rules:
    module, _, name = host.rules.partition(":")
    kind: type[Rules] = getattr(import_module(f"skiff.hosts.{module}"), name) if module else Rules
    return kind(ctx, host)
