"""Choosing a table's columns from a sample of its rows."""

from collections.abc import Iterator
from itertools import chain, islice

from skiff.base.json_types import Json, JsonObject
from skiff.output.view import roles
from skiff.output.view.writing import ABSENT, Path, inline, path_text, size

# Ranks, from what a row cannot do without to what is shown only if nothing else tells rows apart.
CORE, DESCRIBING, RELATED, PLAIN, MINOR, LAST = range(6)
_SAMPLE = 40
_MOST_COLUMNS = 200
_DEEPEST = 4
_SAID_ONCE = 160  # bytes for the columns that are the same in every row
_MOST_CHECKED = 5000  # rows to go through for the sake of a lesser such column
_WHOLE = 200  # an id is of no use in part


class Column:
    def __init__(self, path: Path, rank: int, values: list[Json]) -> None:
        self.path, self.rank, self.values = path, rank, values
        self.clip = _WHOLE if rank == CORE else 60
        self.is_prose = any(isinstance(value, str) and " " in value for value in values)

    def width(self, sample: list[JsonObject]) -> float:
        some = sample[:: len(sample) // 16 + 1]
        return sum(size(inline(cell(row, self.path), self.clip)[0]) for row in some) / len(some) + 1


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


def sample_of(items: list[Json]) -> list[Json]:
    """The first items, which are sure to be shown, and others spread over the rest."""
    half = _SAMPLE // 2
    return items if len(items) <= _SAMPLE else items[:half] + items[half :: len(items) // half]


def choose(rows: list[JsonObject], room: int, wanted: int) -> tuple[list[Column], list[Column]]:
    """The columns, and those to say once. Rows get `wanted` bytes each, or fewer if all then fit in `room`."""
    sample = sample_of(rows)
    found = list(islice(_candidates(sample, (), own=True), _MOST_COLUMNS))
    _settle_ranks(found)
    varying, same, said = [], [], 0
    for column in sorted(found, key=lambda column: column.rank):
        if len(rows) == 1 or not _is_constant(column, sample):
            varying.append(column)
        elif column.rank == CORE or (column.rank < MINOR and len(rows) <= _MOST_CHECKED):
            if len(rows) > len(sample) and not _is_constant(column, rows):  # the view will say so of them all
                varying.append(column)
            elif column.rank == CORE or said < _SAID_ONCE:
                same.append(column)
                said += size(path_text(column.path)) + int(column.width(sample[:1])) + 3
    if not varying and same:
        varying.append(same.pop(0))
    chosen = _core(varying or found, sample)
    available = (room - said - sum(size(path_text(column.path)) + 1 for column in chosen) - 30) / len(rows)
    used = _squeeze(chosen, sample, available)
    spare = min(available * 0.95, max(wanted, used + wanted / 3)) - used
    for column in varying:
        if spare < 2:
            break
        is_rare = len(column.values) * 3 < len(sample)
        if column.rank < LAST and column not in chosen and not (column.rank == MINOR and is_rare):
            width = column.width(sample) + (size(path_text(column.path)) + 1) / len(rows)
            if width <= (spare - wanted / 4 if column.rank == MINOR else spare):
                chosen.append(column)
                spare -= width
    return sorted(chosen, key=lambda column: (column.rank != CORE, found.index(column))), same


def _candidates(things: list[JsonObject], path: Path, *, own: bool) -> Iterator[Column]:
    """Columns for these objects' fields. `own` says that they are the rows, or a part of them."""
    keys = list(islice(dict.fromkeys(chain.from_iterable(things)), _MOST_COLUMNS))
    is_wrapper = len(keys) <= 3 and roles.label_among(keys) is None
    for key in keys:
        values = [value for thing in things if (value := thing.get(key)) or value == 0]
        if not values:
            continue
        here, first = (*path, key), values[0]
        inner = chain.from_iterable(v[:3] for v in values if isinstance(v, list)) if isinstance(first, list) else values
        objects = [] if roles.is_scalar(first) else [value for value in inner if isinstance(value, dict)]
        if not objects or len(here) >= _DEEPEST:
            yield Column(here, _rank(key, values, own), values)
        elif isinstance(first, dict) and own and (is_wrapper or roles.is_part(key)):
            yield from _candidates(objects, here, own=True)
        elif label := roles.label_of(objects[0]):
            yield from _related(objects, here, label, own)
        else:
            yield from _candidates(objects, here, own=own and roles.plain(key) in roles.STATES)


def _related(things: list[JsonObject], path: Path, label: str, own: bool) -> Iterator[Column]:
    is_state = roles.plain(path[-1]) in roles.STATES
    for key in things[0] if len(things[0]) <= 4 else (label,):  # a small one is more a value than a relation
        values = [thing[key] for thing in things if key in thing]
        if key == label:
            yield Column((*path, key), CORE if is_state else RELATED if own else PLAIN, values)
        elif roles.is_scalar(values[0]) and not roles.is_empty(values[0]):
            yield Column((*path, key), max(_rank(key, values, False), MINOR), values)


def _rank(key: str, values: list[Json], own: bool) -> int:
    name, first = roles.plain(key), values[0]
    if own and roles.is_telling(key) and roles.is_scalar(first):
        return CORE
    if roles.is_link(first) or "cursor" in name:
        return LAST
    if not roles.is_scalar(first):
        return PLAIN if own else MINOR
    if name in roles.DESCRIBING or name in roles.STATES or name.endswith(("name", "status", "state")):
        return DESCRIBING if own else PLAIN
    if isinstance(first, str) and len(first) > 10 and " " not in first and name.endswith(("id", "sha", "hash", "etag")):
        return MINOR
    return PLAIN if own else MINOR


def _settle_ranks(found: list[Column]) -> None:
    """Rank each column in the light of the others: one id, one name and one time are enough."""
    core = {column.path[-1]: column for column in reversed(found) if column.rank == CORE}
    name = roles.label_among(key for key in core if roles.plain(key) in roles.NAMES)
    ident = roles.label_among(key for key in core if roles.plain(key) in roles.IDS)
    for key, column in core.items():
        if key not in (name, ident) and roles.plain(key) not in (*roles.HEADLINES, *roles.STATES):
            column.rank = PLAIN
    seen: list[list[Json]] = []
    has_time = False
    for column in found:
        if column.rank in (CORE, LAST) or not isinstance(column.values[0], str):
            continue
        if len(column.values) > 2 and column.values in seen and len(column.values[0]) > 12:
            column.rank = LAST
        elif roles.is_time(column.values[0]):
            column.rank, has_time = MINOR if has_time else column.rank, True
        seen.append(column.values)
    prose = [column for column in found if column.is_prose and column.rank in (DESCRIBING, PLAIN)]
    if prose and name is None:  # a comment or a message is known by its words
        max(prose, key=lambda column: sum(len(v) for v in column.values if isinstance(v, str))).rank = CORE
    for column in prose:
        if column.rank == PLAIN and any(isinstance(value, str) and len(value) > 60 for value in column.values):
            column.rank = MINOR


def _is_constant(column: Column, rows: list[JsonObject]) -> bool:
    first = cell(rows[0], column.path)
    return all(_same(cell(row, column.path), first) for row in rows)


def _same(one: Json, other: Json) -> bool:
    """Stricter than ==, to which 1, 1.0 and true are alike."""
    if type(one) is not type(other) or isinstance(one, dict):
        return False
    if isinstance(one, list):
        return len(one) == len(other) and all(
            roles.is_scalar(a) and _same(a, b) for a, b in zip(one, other, strict=True)
        )
    return repr(one) == repr(other) if isinstance(one, float) else bool(one == other)


def _core(columns: list[Column], sample: list[JsonObject]) -> list[Column]:
    """The core columns, and one more if they do not tell the rows apart."""

    def variety(some: list[Column]) -> int:
        return len({tuple(inline(cell(row, column.path), 100)[0] for column in some) for row in sample[:20]})

    core = [column for column in columns if column.rank == CORE][:8]
    others = [column for column in columns if column.rank != CORE][:30]
    if others and (not core or variety(core) < len(sample[:20])):
        best = max(others, key=lambda column: variety([*core, column]))
        if not core or variety([*core, best]) > variety(core):
            best.rank, best.clip = CORE, _WHOLE
            core.append(best)
    return core


def _squeeze(core: list[Column], sample: list[JsonObject], available: float) -> float:
    """Clip prose harder if that makes room for every row. Gives the width of a row."""
    prose = [column for column in core if column.is_prose]
    for clip in (_WHOLE, 100, 60, 40, 24, 60):  # the last is for when rows must be left out anyway
        for column in prose:
            column.clip = clip
        used = sum(column.width(sample) for column in core)
        if used <= available or not prose:
            break
    return used
