"""`--include`, `--exclude` and `--methods`."""

from __future__ import annotations

from skiff.domain.tools.names import kebab

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OPTIONS = ("include", "exclude", "methods")


def _split(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


class Filter:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.include, self.exclude, methods = (_split(settings.get(option, [])) for option in OPTIONS)
        self.methods = {method.upper() for method in methods}

    def __bool__(self) -> bool:
        return bool(self.include or self.exclude or self.methods)

    def excludes(self, name: str) -> bool:
        return _matches(name, self.exclude)

    def allows(self, name: str, method: str) -> bool:
        if self.methods and method.upper() not in self.methods:
            return False
        return (not self.include or _matches(name, self.include)) and not self.excludes(name)


def _matches(name: str, globs: list[str]) -> bool:
    if not globs:
        return False
    from fnmatch import fnmatchcase

    return any(fnmatchcase(spelling, glob.lower()) for spelling in (name.lower(), kebab(name)) for glob in globs)
