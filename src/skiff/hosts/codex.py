"""Codex's settings: the skills that it switches off."""

from __future__ import annotations

import os
from contextlib import suppress

from skiff.base import files
from skiff.base.errors import SkiffError
from skiff.base.json_types import JsonObject
from skiff.hosts.config_files import SETTINGS_BYTES, FileLog, absolute, parse_toml, read_watched
from skiff.hosts.rules import Rules
from skiff.hosts.shapes import is_path, object_at, objects_in


def _skill_entries(path: str, log: FileLog) -> list[JsonObject]:
    """A fault elsewhere in the file must not switch skills back on, so then each entry is read by itself."""
    config = read_watched(path, log)
    if path not in log.skipped:
        return objects_in(object_at(config, "skills").get("config"))
    entries = []
    with suppress(SkiffError):
        text = files.read_given(path, SETTINGS_BYTES).decode("utf-8-sig", "replace")
        for rest in text.split("[[skills.config]]")[1:]:
            with suppress(ValueError, RecursionError):
                entries.append(parse_toml(rest.partition("\n[")[0].removesuffix("\r")))
    return entries


class Codex(Rules):
    def disabled_skills(self, log: FileLog) -> set[str]:
        found = set()
        for entry in _skill_entries(f"{self.home}/config.toml", log):
            if entry.get("enabled", True) is not True:
                if is_path(entry.get("path")):
                    found.add(os.path.realpath(absolute(self.ctx, self.home, entry["path"])))
                elif isinstance(entry.get("name"), str):
                    found.add(entry["name"])
        return found
