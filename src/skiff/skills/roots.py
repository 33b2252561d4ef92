"""The folders that agent hosts keep skills in."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context

    # The folder, its host, and for a project's folder the project, which links must not lead out of.
    Root = tuple[str, str, str]

# In order of precedence, lowest first.
_PROJECT_FOLDERS = (
    (".windsurf", "windsurf"),
    (".opencode", "opencode"),
    (".gemini", "gemini"),
    (".github", "vscode"),
    (".cursor", "cursor"),
    (".codex", "codex"),
    (".claude", "claude-code"),
    (".agents", "agents"),
)


def claude_home(ctx: Context) -> str:
    return ctx.path(ctx.env["CLAUDE_CONFIG_DIR"]) if ctx.env.get("CLAUDE_CONFIG_DIR") else f"{ctx.home}/.claude"


def codex_home(ctx: Context) -> str:
    return ctx.path(ctx.env["CODEX_HOME"]) if ctx.env.get("CODEX_HOME") else f"{ctx.home}/.codex"


def _user_folders(ctx: Context) -> list[tuple[str, str]]:
    home, xdg = ctx.home, ctx.env.get("XDG_CONFIG_HOME", "")
    return [
        ("/etc/codex", "codex"),
        (f"{home}/.hermes", "hermes"),
        (f"{home}/.codeium/windsurf", "windsurf"),
        (f"{xdg if xdg.startswith('/') else home + '/.config'}/opencode", "opencode"),
        (f"{home}/.gemini", "gemini"),
        (f"{home}/.copilot", "vscode"),
        (f"{home}/.cursor", "cursor"),
        (codex_home(ctx), "codex"),
        (claude_home(ctx), "claude-code"),
        (f"{home}/.agents", "agents"),
        (ctx.config_dir, "skiff"),
    ]


def _project_folders(ctx: Context, project: str) -> list[str]:
    """From the project's top down to the caller's folder."""
    folders = [ctx.cwd]
    while len(folders[-1]) > len(project):
        folders.append(os.path.dirname(folders[-1]))
    return folders[::-1]


def standard(ctx: Context) -> tuple[list[Root], str]:
    """The roots that exist and need no file read to be known; and a key for all that the full list depends on."""
    settings = [ctx.home, ctx.config_dir, claude_home(ctx), codex_home(ctx)]
    if chosen := ctx.env.get("SKIFF_SKILLS_PATH"):
        found = [(ctx.path(folder), "custom", "") for folder in chosen.split(":") if folder]
        return found, "\0".join([*settings, "chosen", *(root[0] for root in found)])
    project = ctx.project()
    candidates = [(f"{folder}/skills", host, "") for folder, host in _user_folders(ctx)]
    for folder in _project_folders(ctx, project):
        bound = folder if project == ctx.home else project  # a dotfiles repository does not open up the whole home
        candidates += [(f"{folder.rstrip('/')}/{name}/skills", host, bound) for name, host in _PROJECT_FOLDERS]
    found = [root for root in candidates if os.access(root[0], os.F_OK)]
    if os.access(f"{settings[2]}/plugins/installed_plugins.json", os.F_OK):  # each project may enable its own
        settings += [project, ctx.cwd if os.access(f"{ctx.cwd}/.claude", os.F_OK) else ""]
    return found, "\0".join([*settings, *(part for root in found for part in root)])
