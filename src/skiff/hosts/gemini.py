"""Gemini CLI's settings: the servers that it switches off."""

from __future__ import annotations

from skiff.base.json_types import JsonObject
from skiff.hosts.config_files import read_optional
from skiff.hosts.locations import HostFile
from skiff.hosts.rules import Restriction, Rules
from skiff.hosts.shapes import object_at, strings_at


class Gemini(Rules):
    def restrictions(self, file: HostFile, document: JsonObject, names: list[str]) -> list[Restriction]:
        switches = read_optional(self.ctx.path(f"{self.home}/mcp-server-enablement.json"))
        allowed, excluded = strings_at(document, "mcp", "allowed"), strings_at(document, "mcp", "excluded")

        def is_enabled(name: str) -> bool:
            is_listed = name not in excluded and (not allowed or name in allowed)
            return is_listed and object_at(switches, name.strip().lower()).get("enabled") is not False

        return [Restriction(is_enabled(name)) for name in names]
