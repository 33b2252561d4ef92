"""The record of what a view leaves out, and the line that says so."""

from skiff.base.json_types import Json
from skiff.output.view import roles
from skiff.output.view.writing import Path, counted, path_text, size


class Summary:
    def __init__(self) -> None:
        self.count = ""
        self._weight = -1
        # Dicts, as sets that keep their order.
        self._fields: dict[Path, None] = {}
        self._partial: dict[Path, None] = {}
        self._links: set[Path] = set()
        self._empty: set[Path] = set()

    def offer_count(self, text: str, weight: int) -> None:
        """The count that the line starts with is that of the weightiest list."""
        if weight > self._weight:
            self.count, self._weight = text, weight

    def leave_out(self, path: Path, value: Json) -> None:
        if roles.is_empty(value):
            self._empty.add(path)
        elif roles.is_link(value):
            self._links.add(path)
        else:
            self._fields[path] = None

    def shorten(self, path: Path) -> None:
        self._partial[path] = None

    def line(self, room: int) -> str:
        """At most `room` bytes, unless even the count and one remark are more."""
        kinds = [counted(len(self._links), "link")] if self._links else []
        kinds += [f"{len(self._empty)} empty"] if self._empty else []
        if not (kinds or self._fields or self._partial):
            return self.count
        spare = room - size(f"{self.count}; left out: {', '.join(kinds)}; shortened: ") - 2
        partial = _names(self._partial, spare // 3 if self._fields else spare)
        fields = _names(self._fields, spare - size(", ".join(partial))) + kinds
        parts = [self.count]
        parts += ["left out: " + ", ".join(fields)] if fields else []
        parts += ["shortened: " + ", ".join(partial)] if partial else []
        line = "; ".join(parts)
        return line if size(line) <= room else f"{self.count}; shortened"


def _names(paths: dict[Path, None], room: int) -> list[str]:
    names: list[str] = []
    room -= len(f"+{len(paths)} more")
    for path in sorted(paths, key=len):
        name = path_text(path) or "values"
        room -= size(name) + 2
        if room < 0:
            return [*names, f"+{len(paths) - len(names)} more"]
        names.append(name)
    return names
