"""skiff's own config.toml, which names more roots. It is read only when it has changed."""

from __future__ import annotations

from skiff.base.context import Context
from skiff.base.errors import ConfigError
from skiff.base.stores import FORMAT_VERSION
from skiff.hosts.config_files import FileLog, absolute, read_strictly
from skiff.hosts.shapes import is_path


def configured_folders(ctx: Context, log: FileLog) -> list[str]:
    path = f"{ctx.config_dir}/config.toml"
    example = 'it may hold `version = 1`, and under [skills] `roots = ["~/my-skills"]`'
    log.watch(path)
    try:
        config = read_strictly(path)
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
    if not isinstance(folders, list) or not all(map(is_path, folders)):
        raise ConfigError(f"{path}: skills.roots must be a list of folders", example)
    if unknown := [*config, *(f"skills.{key}" for key in skills)]:
        raise ConfigError(f"{path} has the unknown setting '{unknown[0][:60]}'", example)
    return [absolute(ctx, ctx.config_dir, folder) for folder in folders]
