"""Choosing a table's columns from a sample of its rows."""

from collections.abc import Iterator
from itertools import chain, islice

from skiff.base.json_types import Json, JsonObject
from skiff.output.view import links, roles
from skiff.output.view.column import (
    CORE,
    DESCRIBING,
    LAST,
    MINOR,
    PLAIN,
    RELATED,
    WHOLE,
    Column,
    cell,
    is_constant,
    is_same,
)
from skiff.output.view.ranks import drop_repeats, keep_sparse, mark_kinds, raise_references, settle_ranks
from skiff.output.view.writing import Path, inline, path_text, size

_SAMPLE = 40
_MOST_COLUMNS = 200
_DEEPEST = 4
_SAID_ONCE = 160  # bytes for the columns that are the same in every row
_MOST_CHECKED = 5000  # rows to go through for the sake of a lesser such column
_SHORT = 20  # bytes of a row for short telling columns, when rows must be left out anyway


def sample_of(items: list[Json]) -> list[Json]:
    """The first items, which are sure to be shown, and others spread over the rest."""
    half = _SAMPLE // 2
    return items if len(items) <= _SAMPLE else items[:half] + items[half :: len(items) // half]


def _exceptions(rows: list[JsonObject], sample: list[JsonObject]) -> list[JsonObject]:
    """Rows that can be shown and have a state, an error or an object that the sample lacks."""
    if len(rows) == len(sample):
        return []
    known: set[Path] = set()

    def is_new(thing: JsonObject, path: Path) -> bool:
        new = False
        for key, value in thing.items():
            is_object = isinstance(value, dict)
            if value and (roles.is_state(key) or (is_object and not path)):
                new |= (*path, key) not in known
                known.add((*path, key))
            if is_object and len(path) < _DEEPEST and (len(thing) <= 3 or roles.is_part(key) or roles.is_state(key)):
                new |= is_new(value, (*path, key))
        return new

    for row in sample:
        is_new(row, ())
    return list(islice((row for row in rows[:_MOST_CHECKED] if is_new(row, ())), _SAMPLE))


def choose(rows: list[JsonObject], room: int, wanted: int, brief: bool) -> tuple[list[Column], list[Column]]:
    """The columns, and those to say once. Rows get `wanted` bytes each, or fewer if all then fit in `room`."""
    sample = sample_of(rows)
    sample = sample + _exceptions(rows, sample)
    found = list(islice(_candidates(sample, (), own=True), _MOST_COLUMNS))
    settle_ranks(found)
    mark_kinds(found, sample)
    drop_repeats(found, sample)
    wide = raise_references(found, sample) + ([] if brief else keep_sparse(found))
    varying, same, said = [], [], 0
    for column in sorted(found, key=lambda column: column.rank):
        if len(rows) == 1 or not is_constant(column, sample):
            varying.append(column)
        elif column.rank == CORE or (column.rank < MINOR and len(rows) <= _MOST_CHECKED):
            if len(rows) > len(sample) and not is_constant(column, rows):  # the view will say so of them all
                varying.append(column)
            elif column.rank == CORE or (said < _SAID_ONCE and not is_same(column.values[0], 0)):
                same.append(column)
                said += size(path_text(column.path)) + int(column.width(sample[:1])) + 3
    if not varying and same:
        varying.append(same.pop(0))
    chosen = _core(varying or found, sample)
    available = (room - said - sum(size(path_text(column.path)) + 1 for column in chosen) - 30) / len(rows)
    chosen = _fit_core(chosen, varying, wide, sample, available)
    used = _squeeze(chosen, sample, available)
    wide = [column for column in wide if column in varying and column not in chosen]
    allowed = max(wanted, used + wanted / 3) + sum(column.width(sample) for column in wide)
    if allowed > available:
        _narrow(wide, sample, available * 0.95 - used)
    spare = min(available * 0.95, allowed) - used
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
            yield from _candidates(objects, here, own=own and (roles.plain(key) in roles.STATES or roles.is_error(key)))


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
    if own and roles.is_error(key) and any(values):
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


def _narrow(wide: list[Column], sample: list[JsonObject], spare: float) -> None:
    """Clip text harder, then the start of links, if the columns do not fit."""
    for column in sorted(wide, key=lambda column: column.is_link):
        if sum(other.width(sample) + 1 for other in wide) <= spare:
            return
        if column.is_link:
            column.start = links.shared_start(column.values)
        else:
            column.clip = 60


def _core(columns: list[Column], sample: list[JsonObject]) -> list[Column]:
    """The core columns, and one more if they do not tell the rows apart."""

    def variety(some: list[Column]) -> int:
        return len({tuple(inline(cell(row, column.path), 100)[0] for column in some) for row in sample[:20]})

    core = [column for column in columns if column.rank == CORE][:8]
    others = [column for column in columns if column.rank != CORE][:30]
    if others and (not core or variety(core) < len(sample[:20])):
        best = max(others, key=lambda column: variety([*core, column]))
        if not core or variety([*core, best]) > variety(core):
            best.rank, best.clip = CORE, WHOLE
            core.append(best)
    return core


def _fit_core(
    core: list[Column], varying: list[Column], wide: list[Column], sample: list[JsonObject], available: float
) -> list[Column]:
    """In a crowded table, a long opaque id gives way to a name, and short telling columns stay if rows cannot."""
    if sum(column.width(sample) for column in core) + _SHORT <= available:
        return core
    _narrow([column for column in wide if column.rank == DESCRIBING], sample, 0)
    short, left = [], float(_SHORT)
    for column in varying:
        is_telling = column.rank == DESCRIBING and not column.is_prose and roles.plain(column.path[-1]) != "path"
        if is_telling and (width := column.width(sample)) <= left:
            short.append(column)
            left -= width
    opaque = [c for c in core if roles.plain(c.path[-1]) in roles.IDS and all(map(roles.is_opaque, c.values))]
    names = [
        column
        for column in varying
        if column.rank <= DESCRIBING
        and roles.plain(column.path[-1]) in (*roles.NAMES, "path")
        and len(set(map(str, column.values))) > len(sample) * 0.9
    ]
    if opaque and names and _squeeze(core, sample, available) + _SHORT - left > available:
        names[0].rank, names[0].clip = CORE, WHOLE
        core = [column for column in dict.fromkeys([*core, names[0]]) if column not in opaque]
        for column in opaque:
            column.rank = LAST
    if _squeeze(core, sample, available) > available:
        return list(dict.fromkeys(core + short))
    return core


def _squeeze(core: list[Column], sample: list[JsonObject], available: float) -> float:
    """Clip prose harder if that makes room for every row. Gives the width of a row."""
    prose = [column for column in core if column.is_prose]
    for clip in (WHOLE, 100, 60, 40, 24, 60):  # the last is for when rows must be left out anyway
        for column in prose:
            column.clip = clip
        used = sum(column.width(sample) for column in core)
        if used <= available or not prose:
            break
    return used
