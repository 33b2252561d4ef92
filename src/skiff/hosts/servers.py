"""The servers that hosts know, as sources; and which of them are one and the same."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from skiff.base import stores
from skiff.base.context import Context
from skiff.base.errors import SkiffError, UsageError
from skiff.hosts import locations
from skiff.hosts.entries import ServerEntry, read_entries
from skiff.hosts.locations import HostFile
from skiff.hosts.self_detection import runs_skiff
from skiff.hosts.translation import Options, Translation
from skiff.sources.command_lines import split_command
from skiff.sources.source import usable_sources

if TYPE_CHECKING:
    from skiff.sources.source import Settings

_SEPARATORS = {"env": "=", "auth-header": ":"}
_DISTINCTIVE = (
    *("mcp", "mcp-stdio", "cwd", "env", "auth-header"),
    *("oauth-client-id", "oauth-client-secret", "oauth-scope", "include", "exclude"),
)


@dataclass(frozen=True)
class Server:
    file: HostFile
    name: str  # the host's; empty where a whole file could not be read
    settings: Options = field(default_factory=dict)  # with literal secrets; empty if there is a problem
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    enabled: bool = True
    is_skiff: bool = False


def _server(ctx: Context, entry: ServerEntry, named: bool) -> Server:
    try:
        translation = Translation(ctx, entry, named=named)
    except SkiffError as error:
        return Server(entry.file, entry.name, problem=error.message, enabled=entry.enabled)
    settings = translation.settings
    command, folder = str(settings.get("mcp-stdio", "")), str(settings.get("cwd", ctx.cwd))
    is_skiff = bool(command) and runs_skiff(ctx, split_command(command), folder)
    return Server(entry.file, entry.name, settings, translation.notes, enabled=entry.enabled, is_skiff=is_skiff)


def in_file(ctx: Context, file: HostFile, *, project: bool) -> list[Server]:
    named = file.path not in [own.path for own in locations.user_files(ctx)]
    return [_server(ctx, entry, named) for entry in read_entries(ctx, file, project=project)]


def in_hosts(ctx: Context, *, project: bool, host: str = "") -> list[Server]:
    """The user's servers, then with `project` those of the caller's project."""
    servers = []
    for file in locations.user_files(ctx) + (locations.project_files(ctx) if project else []):
        try:
            servers += in_file(ctx, file, project=project) if host in ("", file.host) else []
        except SkiffError as error:
            servers.append(Server(file, "", problem=error.message))
    return sorted(servers, key=lambda server: bool(server.file.project))


def likeness(settings: Settings) -> str:
    """The same for two sources that reach one server as one user, with the same tools."""
    compared = {option: settings.get(option) for option in _DISTINCTIVE}
    if isinstance(command := compared["mcp-stdio"], str):
        with suppress(UsageError):  # a saved command that cannot be split is like no other
            compared["mcp-stdio"] = split_command(command)
    for option in ("env", "auth-header", "include", "exclude"):
        compared[option] = sorted(compared[option] or [])
    return repr(compared)


def _revealed(settings: Settings, credentials: dict[str, Any]) -> Settings:
    values = credentials.get("values")
    stored = {f"stored:{key}": str(value) for key, value in values.items()} if isinstance(values, dict) else {}
    revealed = {
        option: stored.get(value, value) if isinstance(value, str) else value for option, value in settings.items()
    }
    for option in _SEPARATORS.keys() & settings.keys():
        entries = [entry.partition(_SEPARATORS[option]) for entry in settings[option]]
        revealed[option] = [name + mark + stored.get(value, value) for name, mark, value in entries]
    revealed.pop("origin", None)
    return revealed


def saved_settings(ctx: Context) -> dict[str, Settings]:
    """The saved sources in the form of `Server.settings`, to be compared and never shown."""
    credentials = stores.CREDENTIALS.read(ctx)
    return {name: _revealed(saved, credentials.get(name, {})) for name, saved in usable_sources(ctx).items()}
