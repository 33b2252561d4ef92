"""One column of a table: its rank and its cells."""

from skiff.base.json_types import Json, JsonObject
from skiff.output.view import roles
from skiff.output.view.writing import ABSENT, Path, counted, inline, quoted, size

# Ranks, from what a row cannot do without to what is shown only if nothing else tells rows apart.
CORE, DESCRIBING, RELATED, PLAIN, MINOR, LAST = range(6)
WHOLE = 200  # an id is of no use in part


class Column:
    def __init__(self, path: Path, rank: int, values: list[Json]) -> None:
        self.path, self.rank, self.values = path, rank, values
        self.clip = WHOLE if rank == CORE else 60
        self.is_prose = any(isinstance(value, str) and " " in value for value in values)
        self.is_link = roles.is_link(values[0]) and not roles.is_template(values[0])
        self.is_marker = False  # it is there to say which rows have an object
        self.start = ""  # of its links, left out for want of room

    def text(self, row: JsonObject) -> tuple[str, bool]:
        """A row's cell, and whether it is all of the value."""
        value = cell(row, self.path)
        if self.is_marker and isinstance(value, dict):
            return f"({counted(len(value), 'field')})", not value
        if self.start and isinstance(value, str) and value.startswith(self.start) and len(value) <= WHOLE:
            return "…" + quoted(value[len(self.start) :]), False
        return inline(value, self.clip)

    def width(self, sample: list[JsonObject]) -> float:
        some = sample[:: len(sample) // 16 + 1]
        return sum(size(self.text(row)[0]) for row in some) / len(some) + 1


def cell(value: Json, path: Path) -> Json:
    """The value at a path, which goes through lists."""
    for place, key in enumerate(path):
        if isinstance(value, dict):
            value = value.get(key, ABSENT)
        elif isinstance(value, list):
            return [cell(item, path[place:]) if isinstance(item, dict) else ABSENT for item in value]
        else:
            return None if value is None else ABSENT
    return value


def is_constant(column: Column, rows: list[JsonObject]) -> bool:
    first = cell(rows[0], column.path)
    return all(is_same(cell(row, column.path), first) for row in rows)


def is_same(one: Json, other: Json) -> bool:
    """Stricter than ==, to which 1, 1.0 and true are alike."""
    if type(one) is not type(other) or isinstance(one, dict):
        return False
    if isinstance(one, list):
        return len(one) == len(other) and all(
            roles.is_scalar(a) and is_same(a, b) for a, b in zip(one, other, strict=True)
        )
    return repr(one) == repr(other) if isinstance(one, float) else bool(one == other)
