"""Claude Code's settings: servers kept for a project, servers and tools switched off, and plugins."""

from __future__ import annotations

import os
import re

from skiff.base.json_types import JsonObject
from skiff.hosts import locations
from skiff.hosts.config_files import FileLog, absolute, read_optional, read_watched
from skiff.hosts.locations import HostFile
from skiff.hosts.rules import Plugin, Restriction, Rules
from skiff.hosts.shapes import is_path, object_at, objects_in, strings_at


def _restriction(name: str, settings: list[JsonObject], *, of_project: bool) -> Restriction:
    switches = ["disabledMcpServers", "disabledMcpjsonServers"] if of_project else ["disabledMcpServers"]
    is_off = any(name in strings_at(each, key) for each in settings for key in switches)
    prefix = "mcp__" + re.sub(r"[^A-Za-z0-9_-]", "_", name)
    rules = [rule for each in settings for rule in strings_at(each, "permissions", "deny")]
    denied = [rule[len(prefix) + 2 :] or "*" for rule in rules if rule == prefix or rule.startswith(f"{prefix}__")]
    return Restriction(not is_off, tuple(denied))


def _is_usable(install: JsonObject, folders: set[str]) -> bool:
    owner = install.get("projectPath")
    is_for_here = not owner or (is_path(owner) and os.path.realpath(owner) in folders)
    return is_for_here and is_path(install.get("installPath"))


class ClaudeCode(Rules):
    def _settings_files(self, folders: list[str]) -> list[str]:
        """The user's and then those of the folders; a later one overrides an earlier."""
        names = "settings.json", "settings.local.json"
        local = [f"{folder}/{self.host.project_settings}/{name}" for folder in folders for name in names]
        return [f"{self.home}/settings.json", *local]

    def project_servers(self, document: JsonObject) -> dict[str, JsonObject]:
        return {folder: object_at(document, "projects", folder, "mcpServers") for folder in self.ctx.project_folders()}

    def restrictions(self, file: HostFile, document: JsonObject, names: list[str]) -> list[Restriction]:
        settings = [read_optional(path) for path in self._settings_files([file.project] if file.project else [])]
        if file.project:
            own = locations.user_files(self.ctx, [self.host])
            settings += [object_at(read_optional(each.path), "projects", file.project) for each in own]
        return [_restriction(name, settings, of_project=bool(file.project)) for name in names]

    def plugins(self, log: FileLog) -> list[Plugin]:
        plugin_list = f"{self.home}/{self.host.plugin_list}"
        installed = object_at(read_watched(plugin_list, log), "plugins")
        if not installed:
            return []
        folders = [self.ctx.project()]
        if self.ctx.cwd not in folders and os.path.exists(f"{self.ctx.cwd}/{self.host.project_settings}"):
            folders.append(self.ctx.cwd)
        enabled: JsonObject = {}
        for path in self._settings_files(folders):
            enabled |= object_at(read_watched(path, log), "enabledPlugins")
        here = set(map(os.path.realpath, folders))
        found = []
        for plugin, installs in installed.items():
            usable = [each for each in objects_in(installs) if _is_usable(each, here)]
            if usable and enabled.get(plugin):
                chosen = max(usable, key=lambda install: bool(install.get("projectPath")))
                folder = absolute(self.ctx, os.path.dirname(plugin_list), chosen["installPath"])
                found.append(Plugin(plugin.partition("@")[0], f"{folder}/skills"))
        return found
