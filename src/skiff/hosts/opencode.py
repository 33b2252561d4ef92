"""OpenCode's settings: its two ways to list servers, and the tools that it denies."""

from __future__ import annotations

from skiff.base.json_types import JsonObject
from skiff.hosts.locations import HostFile
from skiff.hosts.rules import Listing, Restriction, Rules
from skiff.hosts.shapes import object_at, servers_among


def _denied(name: str, globs: list[str]) -> tuple[str, ...]:
    return tuple(glob[len(name) + 1 :] or "*" for glob in globs if glob == f"{name}*" or glob.startswith(f"{name}_"))


class OpenCode(Rules):
    def listing(self, document: JsonObject) -> Listing:
        outer = object_at(document, self.host.layout)
        direct, nested = servers_among(outer), object_at(outer, "servers")
        if "servers" in direct or not nested:
            return Listing(self.host.layout, {name: value for name, value in outer.items() if object_at(value)})
        # VS Code's settings.json nests its own layout just as OpenCode's second format does.
        is_own = any(object_at(value).get("type") in ("local", "remote") for value in nested.values())
        return Listing(self.host.layout if is_own else "servers", direct | nested)

    def restrictions(self, file: HostFile, document: JsonObject, names: list[str]) -> list[Restriction]:
        globs = [glob for glob, on in object_at(document, "tools").items() if on is False]
        globs += [glob for glob, action in object_at(document, "permission").items() if action == "deny"]
        return [Restriction(denied=_denied(name, globs)) for name in names]
