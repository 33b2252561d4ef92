"""Lists of objects as tables: plain, in groups, or keyed by id."""

from itertools import chain

from skiff.base.json_types import Json, JsonObject
from skiff.output.view import columns, roles
from skiff.output.view.column import Column
from skiff.output.view.summary import Summary
from skiff.output.view.writing import Path, cost, counted, path_text, size, string


class Table:
    """The lines for some rows. Its methods give no lines if not even one row fits."""

    def __init__(self, rows: list[JsonObject], room: int, indent: str, *, brief: bool, lead: int = 0) -> None:
        """`lead` is the bytes that keys or group headings will take."""
        wanted = 50 + 100 // len(rows) if brief else 90 + 600 // len(rows)
        self._rows, self._room, self._indent = rows, room, indent
        self._columns, self._same = columns.choose(rows, room - lead - len(indent) * len(rows), wanted, brief)
        self._clipped: dict[Path, None] = {}
        self.shown: list[JsonObject] = []

    def lines(self, keys: list[str] | None = None) -> list[str]:
        lines = self._heading(keyed=keys is not None)
        room = self._room - cost(lines)
        for place, row in enumerate(self._rows if self._columns else ()):
            line = self._line(row, [] if keys is None else [string(keys[place])])
            room -= size(line) + 1
            if room < 0:
                break
            lines.append(line)
            self.shown.append(row)
        return lines if self.shown else []

    def grouped_lines(self, groups: list[list[JsonObject]]) -> tuple[list[str], int]:
        """Also gives how many groups are shown. Each gets a row before any gets a second."""
        lines = self._heading(keyed=False)
        room = self._room - cost(lines)
        taken: list[list[str]] = []
        for place, group in enumerate(groups if self._columns else ()):
            first = [self._line(row, []) for row in group[:1]]
            needed = cost([self._group_heading(place, group, len(first)), *first])
            if needed > room:
                break
            room -= needed
            taken.append(first)
        growing = [place for place in range(len(taken)) if len(groups[place]) > 1]
        while growing:
            again = []
            for place in growing:
                group, have = groups[place], len(taken[place])
                line = self._line(group[have], [])
                longer = len(self._group_heading(place, group, have + 1)) - len(self._group_heading(place, group, have))
                if size(line) + 1 + longer <= room:
                    room -= size(line) + 1 + longer
                    taken[place].append(line)
                    again += [place] if have + 1 < len(group) else []
            growing = again
        for place, rows in enumerate(taken):
            lines += [self._group_heading(place, groups[place], len(rows)), *rows]
            self.shown += groups[place][: len(rows)]
        return (lines, len(taken)) if taken else ([], 0)

    def report(self, summary: Summary, path: Path) -> None:
        """Note what the shown rows have that the columns lack."""
        for clipped in self._clipped:
            summary.shorten((*path, *clipped))
        _report(self.shown, [column.path for column in (*self._columns, *self._same)], summary, path)

    def _heading(self, *, keyed: bool) -> list[str]:
        names = ["(key)"] * keyed + [path_text(column.path) for column in self._columns]
        same = [f"{path_text(column.path)}: {self._cell(self._rows[0], column)}" for column in self._same]
        said = [f"{self._indent}(every row) {', '.join(same)}"] if same else []
        return [*said, self._indent + "\t".join(names)]

    def _group_heading(self, place: int, group: list[JsonObject], shown: int) -> str:
        return f"{self._indent}[{place}]: ({counted(len(group), 'item', shown)})"

    def _line(self, row: JsonObject, lead: list[str]) -> str:
        return self._indent + "\t".join(lead + [self._cell(row, column) for column in self._columns])

    def _cell(self, row: JsonObject, column: Column) -> str:
        text, whole = column.text(row)
        if not whole:
            self._clipped[column.path] = None
        return text


def _report(things: list[JsonObject], shown: list[Path], summary: Summary, path: Path) -> None:
    below: dict[str, list[Path]] = {}
    for first, *rest in shown:
        below.setdefault(first, []).append(tuple(rest))
    seen: JsonObject = {}
    for thing in things:
        for key, value in thing.items():
            if key not in below and (key not in seen or roles.is_empty(seen[key])):
                seen[key] = value
    for key, value in seen.items():
        summary.leave_out((*path, key), value)
    for key, rests in below.items():
        if () in rests:
            continue
        values: list[Json] = [thing[key] for thing in things if thing.get(key) is not None]
        inner = list(chain.from_iterable(value if isinstance(value, list) else [value] for value in values))
        objects = [value for value in inner if isinstance(value, dict)]
        is_related = len(rests) == 1 and len(rests[0]) == 1
        if len(objects) < len(inner) or (is_related and any(thing.keys() - rests[0] for thing in objects)):
            summary.shorten((*path, key))
        elif not is_related:
            _report(objects, rests, summary, (*path, key))
