"""The server entries in a host's file, with what the host says of them elsewhere: switched off, tools denied."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from skiff.hosts import locations
from skiff.hosts.config_files import read_document
from skiff.skills.roots import claude_home

if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.hosts.locations import HostFile


@dataclass
class Entry:
    file: HostFile
    name: str
    fields: Any  # as the file has them
    enabled: bool = True
    denied: list[str] = field(default_factory=list)  # globs of tools


def _object(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _strings(holder: dict[str, Any], key: str) -> list[str]:
    value = holder.get(key)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _optional(path: str) -> dict[str, Any]:
    return read_document(path) if os.path.isfile(path) else {}


def _is_server(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), str | list) for key in ("command", "url"))


def _listed(document: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The host whose layout the document has, if only one has it, and the servers."""
    if "mcpServers" in document:
        return "", _object(document, "mcpServers")
    if "mcp_servers" in document:
        return "codex", _object(document, "mcp_servers")
    if "servers" in document:
        return "vscode", _object(document, "servers")
    if "mcp" in document:
        nested = _object(document, "mcp", "servers")
        direct = {name: value for name, value in _object(document, "mcp").items() if _is_server(value)}
        if "servers" in direct or not nested:
            return "opencode", {name: value for name, value in _object(document, "mcp").items() if _object(value)}
        # VS Code's settings.json nests its servers as OpenCode's second format does.
        is_opencode = any(_object(value).get("type") in ("local", "remote") for value in nested.values())
        return "opencode" if is_opencode else "vscode", direct | nested
    return "", {name: value for name, value in document.items() if _is_server(value)}


def _apply_claude(entry: Entry, settings: list[dict[str, Any]]) -> None:
    prefix = "mcp__" + re.sub(r"[^A-Za-z0-9_-]", "_", entry.name)
    for each in settings:
        off = _strings(each, "disabledMcpServers") + _strings(each, "disabledMcpjsonServers") * bool(entry.file.project)
        entry.enabled &= entry.name not in off
        for rule in _strings(_object(each, "permissions"), "deny"):
            if rule == prefix or rule.startswith(f"{prefix}__"):
                entry.denied.append(rule[len(prefix) + 2 :] or "*")


def _claude_settings(ctx: Context, project: str) -> list[dict[str, Any]]:
    settings = [_optional(f"{claude_home(ctx)}/settings.json")]
    if project:
        settings += [_optional(f"{project}/.claude/{name}.json") for name in ("settings", "settings.local")]
        own = [file.path for file in locations.user_files(ctx) if file.host == "claude-code"]
        settings += [_object(read_document(path), "projects", project) for path in own]
    return settings


def _apply_gemini(entry: Entry, document: dict[str, Any], switches: dict[str, Any]) -> None:
    rules = _object(document, "mcp")
    allowed = _strings(rules, "allowed")
    entry.enabled &= entry.name not in _strings(rules, "excluded") and (not allowed or entry.name in allowed)
    entry.enabled &= _object(switches, entry.name.strip().lower()).get("enabled") is not False


def _apply_opencode(entry: Entry, document: dict[str, Any]) -> None:
    rules = [glob for glob, on in _object(document, "tools").items() if on is False]
    rules += [glob for glob, action in _object(document, "permission").items() if action == "deny"]
    for glob in rules:
        if glob == f"{entry.name}*" or glob.startswith(f"{entry.name}_"):
            entry.denied.append(glob[len(entry.name) + 1 :] or "*")


def _entries(ctx: Context, file: HostFile, document: dict[str, Any]) -> list[Entry]:
    layout, servers = _listed(document)
    file = file._replace(host=file.host or layout)
    entries = [Entry(file, name, fields) for name, fields in servers.items()]
    for entry in entries:
        enabled, disabled = (str(_object(entry.fields).get(key)).lower() for key in ("enabled", "disabled"))
        entry.enabled = enabled not in ("false", "0") and disabled not in ("true", "1")
    if entries and file.host == "claude-code":
        settings = _claude_settings(ctx, file.project)
        for entry in entries:
            _apply_claude(entry, settings)
    elif entries and file.host == "gemini":
        switches = _optional(f"{locations.gemini_folder(ctx)}/mcp-server-enablement.json")
        for entry in entries:
            _apply_gemini(entry, document, switches)
    elif file.host == "opencode":
        for entry in entries:
            _apply_opencode(entry, document)
    return entries


def read_entries(ctx: Context, file: HostFile, *, project: bool) -> list[Entry]:
    """With `project`, also the servers that Claude Code keeps for the caller's project in the user's file."""
    document = read_document(file.path)
    entries = _entries(ctx, file, document)
    if project and file.host == "claude-code":
        for folder in locations.project_folders(ctx):
            servers = _object(document, "projects", folder, "mcpServers")
            entries += _entries(ctx, file._replace(project=folder), {"mcpServers": servers})
    return entries
