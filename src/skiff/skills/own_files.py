"""The files in a skill's folder. A host allows `load` unasked, so no path may lead to any other file."""

from __future__ import annotations

import os

from skiff.base.errors import NotFoundError, UsageError
from skiff.skills import skill_file


def _has_hidden_step(relative: str) -> bool:
    return any(step.startswith(".") and step != "." for step in relative.split("/"))


def _holds_a_skill(folder: str) -> bool:
    try:
        return any(name.lower() == "skill.md" for name in os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:  # it cannot be ruled out
        return True


def resolve(skill_path: str, relative: str) -> str:
    """The real path of a file or folder of the skill whose SKILL.md is at `skill_path`."""
    shown = relative[:200]
    if not relative.isprintable() or relative.startswith("/") or _has_hidden_step(relative):
        raise UsageError(f"{shown} is hidden, or is not a path inside the skill's folder")
    top = os.path.realpath(os.path.dirname(skill_path)).rstrip("/") + "/"
    real = os.path.realpath(top + relative)
    inner = real[len(top) :]
    # A path that is still a link was not resolved to its end, as in a loop.
    steps = inner.split("/") if inner else []
    on_the_way = [top + "/".join(steps[:end]) for end in range(1, len(steps) + 1)]
    if not f"{real}/".startswith(top) or _has_hidden_step(inner) or any(map(os.path.islink, on_the_way)):
        raise UsageError(f"{shown} is a link that leads out of the skill's folder, or to a hidden file")
    if not os.path.exists(real):
        raise NotFoundError(f"the skill has no file {shown}")
    if any(map(_holds_a_skill, on_the_way)):  # which may have opted out
        raise UsageError(f"{shown} belongs to another skill", "load that skill by its own name")
    return real


def text_of(path: str, shown: str) -> str:
    try:
        return skill_file.read_text(path)
    except UsageError as error:
        raise UsageError(f"cannot load {shown[:200]}: {error.message}") from None
