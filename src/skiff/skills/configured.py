"""The roots and opt-outs that settings files name. They are read only when one of them has changed."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from skiff.base import files, jsonio
from skiff.base.errors import ConfigError, SkiffError
from skiff.base.limits import MEGABYTE
from skiff.base.stores import FORMAT_VERSION
from skiff.skills.roots import claude_home, codex_home

if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.skills.walking import Findings


def _read(path: str, findings: Findings) -> dict[str, Any]:
    """A TOML or JSON file's table; empty if there is no such file. Raises ValueError."""
    findings.watch(path)
    if not os.path.isfile(path):
        return {}
    try:
        text = files.read_given(path, 16 * MEGABYTE).decode("utf-8-sig")
        if path.endswith(".json"):
            return _table(jsonio.loads(text))
        import tomli

        return tomli.loads(text)
    except (SkiffError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _read_hosts(path: str, findings: Findings) -> dict[str, Any]:
    """Another program's file, whose faults must not stop skiff."""
    try:
        return _read(path, findings)
    except ValueError as error:
        findings.skip(path, str(error))
        return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _tables(value: object) -> list[dict[str, Any]]:
    return [_table(each) for each in (value if isinstance(value, list) else [value])]


def _is_path(value: object) -> bool:
    return isinstance(value, str) and value != "" and value.isprintable()


def _absolute(ctx: Context, base: str, path: str) -> str:
    return ctx.path(path if path.startswith("~") else os.path.join(base, path))


def own_roots(ctx: Context, findings: Findings) -> list[str]:
    """The folders that config.toml names."""
    path = f"{ctx.config_dir}/config.toml"
    example = 'it may hold `version = 1`, and under [skills] `roots = ["~/my-skills"]`'
    try:
        config = _read(path, findings)
    except ValueError as error:
        raise ConfigError(f"cannot read {path}: {error}", example) from None
    version = config.pop("version", FORMAT_VERSION)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ConfigError(f"{path} is for a newer skiff (format version {version})", "upgrade skiff")
    skills = config.pop("skills", {})
    folders = skills.pop("roots", []) if isinstance(skills, dict) else None
    folders = [folders] if isinstance(folders, str) else folders
    if str(version) != str(FORMAT_VERSION):
        raise ConfigError(f"{path}: version must be the number {FORMAT_VERSION}", example)
    if not isinstance(folders, list) or not all(map(_is_path, folders)):
        raise ConfigError(f"{path}: skills.roots must be a list of folders", example)
    if unknown := [*config, *(f"skills.{key}" for key in skills)]:
        raise ConfigError(f"{path} has the unknown setting '{unknown[0][:60]}'", example)
    return [_absolute(ctx, ctx.config_dir, folder) for folder in folders]


def plugin_roots(ctx: Context, findings: Findings) -> list[tuple[str, str]]:
    """The skills folder and the name of each Claude Code plugin that is installed and enabled here."""
    home, project = claude_home(ctx), ctx.project()
    installed = _table(_read_hosts(f"{home}/plugins/installed_plugins.json", findings).get("plugins"))
    if not installed:
        return []
    enabled = _table(_read_hosts(f"{home}/settings.json", findings).get("enabledPlugins"))
    places = [project, *([ctx.cwd] if ctx.cwd != project and os.path.exists(f"{ctx.cwd}/.claude") else [])]
    for place in places:
        for name in ("settings.json", "settings.local.json"):
            enabled |= _table(_read_hosts(f"{place}/.claude/{name}", findings).get("enabledPlugins"))
    here = set(map(os.path.realpath, places))

    def applies(install: dict[str, Any]) -> bool:
        owner = install.get("projectPath")
        return not owner or (_is_path(owner) and os.path.realpath(owner) in here)

    found = []
    for plugin, installs in installed.items():
        usable = [each for each in _tables(installs) if _is_path(each.get("installPath")) and applies(each)]
        if usable and enabled.get(plugin):
            chosen = max(usable, key=lambda install: bool(install.get("projectPath")))
            folder = _absolute(ctx, f"{home}/plugins", chosen["installPath"])
            found.append((f"{folder}/skills", plugin.partition("@")[0]))
    return found


def _codex_entries(path: str, findings: Findings) -> list[dict[str, Any]]:
    """A fault elsewhere in the file must not switch skills back on, so then each entry is read by itself."""
    config = _read_hosts(path, findings)
    if path not in findings.skipped:
        return _tables(_table(config.get("skills")).get("config"))
    import tomli

    entries = []
    with suppress(SkiffError):
        text = files.read_given(path, 16 * MEGABYTE).decode("utf-8-sig", "replace")
        for rest in text.split("[[skills.config]]")[1:]:
            with suppress(ValueError, RecursionError):
                entries.append(tomli.loads(rest.partition("\n[")[0].removesuffix("\r")))
    return entries


def disabled_in_codex(ctx: Context, findings: Findings) -> set[str]:
    """The real paths (of a SKILL.md or its folder), and the names, that Codex's config switches off."""
    home = codex_home(ctx)
    found = set()
    for entry in _codex_entries(f"{home}/config.toml", findings):
        if entry.get("enabled", True) is not True:
            if _is_path(entry.get("path")):
                found.add(os.path.realpath(_absolute(ctx, home, entry["path"])))
            elif isinstance(entry.get("name"), str):
                found.add(entry["name"])
    return found
