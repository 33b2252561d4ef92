"""Where each host keeps its list of servers."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from skiff.skills.roots import codex_home

if TYPE_CHECKING:
    from skiff.base.context import Context

_PROJECT_FILES = {
    "claude-code": (".mcp.json",),
    "cursor": (".cursor/mcp.json",),
    "codex": (".codex/config.toml",),
    "vscode": (".vscode/mcp.json",),
    "gemini": (".gemini/settings.json",),
    "opencode": (
        ".opencode/opencode.json",
        ".opencode/opencode.jsonc",
        "opencode.json",
        "opencode.jsonc",
    ),
}
_OWN_NAMES = {".claude.json": "claude-code", "claude_desktop_config.json": "claude-desktop"}


class HostFile(NamedTuple):
    host: str  # empty if the file's place does not tell
    path: str
    project: str = ""  # the folder whose servers it lists; empty for servers that run wherever the user works


def gemini_folder(ctx: Context) -> str:
    return ctx.path(f"{ctx.env.get('GEMINI_CLI_HOME') or '~'}/.gemini")


def user_files(ctx: Context) -> list[HostFile]:
    config = ctx.env.get("XDG_CONFIG_HOME") or "~/.config"
    applications = ("~/Library/Application Support", config)
    paths = {
        "claude-code": [f"{ctx.env.get('CLAUDE_CONFIG_DIR') or '~'}/.claude.json"],
        "claude-desktop": [f"{folder}/Claude/claude_desktop_config.json" for folder in applications],
        "cursor": ["~/.cursor/mcp.json"],
        "codex": [f"{codex_home(ctx)}/config.toml"],
        "vscode": [f"{folder}/Code/User/mcp.json" for folder in applications],
        "gemini": [f"{gemini_folder(ctx)}/settings.json"],
        "opencode": [f"{config}/opencode/opencode.json", f"{config}/opencode/opencode.jsonc"],
        "windsurf": ["~/.codeium/windsurf/mcp_config.json", f"{config}/devin/mcp_config.json"],
    }
    found = [HostFile(host, ctx.path(path)) for host, each in paths.items() for path in each]
    return [file for file in found if os.path.isfile(file.path)]


def project_folders(ctx: Context) -> list[str]:
    """From the root of the caller's repository down to the caller's folder."""
    root, folders = ctx.project(), [ctx.cwd]
    while folders[0] != root:
        folders.insert(0, os.path.dirname(folders[0]))
    return folders


def project_files(ctx: Context) -> list[HostFile]:
    own = {os.path.realpath(file.path) for file in user_files(ctx)}  # in the home folder the two coincide
    found = [
        HostFile(host, os.path.join(folder, name), folder)
        for host, names in _PROJECT_FILES.items()
        for folder in project_folders(ctx)
        for name in names
    ]
    return [file for file in found if os.path.isfile(file.path) and os.path.realpath(file.path) not in own]


def identify(ctx: Context, path: str) -> HostFile:
    """What its place says about a file that the user named."""
    for file in user_files(ctx):
        if os.path.realpath(file.path) == os.path.realpath(path):
            return file
    for host, names in _PROJECT_FILES.items():
        for name in names:
            if path.endswith(f"/{name}"):
                return HostFile(host, path, path.removesuffix(f"/{name}") or "/")
    return HostFile(_OWN_NAMES.get(os.path.basename(path), ""), path)
