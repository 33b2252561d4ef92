"""Ranking columns in the light of each other."""

from itertools import islice

from skiff.base.json_types import Json, JsonObject
from skiff.output.view import links, roles
from skiff.output.view.column import CORE, DESCRIBING, LAST, MINOR, PLAIN, RELATED, WHOLE, Column, cell, is_constant
from skiff.output.view.writing import ABSENT

_FEW = 5  # columns in a row that has little to choose from


def settle_ranks(found: list[Column]) -> None:
    """Rank each column in the light of the others: one id, one name and one time are enough."""
    core = {column.path[-1]: column for column in reversed(found) if column.rank == CORE}
    name = roles.label_among(key for key in core if roles.plain(key) in roles.NAMES)
    ident = roles.label_among(key for key in core if roles.plain(key) in roles.IDS)
    for key, column in core.items():
        if key not in (name, ident) and roles.plain(key) not in roles.HEADLINES and not roles.is_state(key):
            column.rank = PLAIN
    failures = [column for column in found if column.rank < LAST and any(map(roles.is_error, column.path[:-1]))]
    if failures:  # an error that is an object is known by its words
        max(failures, key=lambda column: column.is_prose).rank = CORE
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


def mark_kinds(found: list[Column], sample: list[JsonObject]) -> None:
    """A nameless object that only some rows have makes them another kind of thing, so one column must show it."""
    for key in dict.fromkeys(key for row in sample for key, value in row.items() if value and isinstance(value, dict)):
        objects = [value for row in sample if isinstance(value := row.get(key), dict)]
        inside = [column for column in found if column.path[0] == key]
        if len(objects) == len(sample) or any(column.rank <= RELATED for column in inside):
            continue
        flags = [c for c in inside if len(c.values) == len(objects) and isinstance(c.values[0], bool)]
        marker = flags[0] if flags else Column((key,), DESCRIBING, objects)
        marker.rank, marker.is_marker = DESCRIBING, True
        if not flags:
            found.append(marker)


def drop_repeats(found: list[Column], sample: list[JsonObject]) -> None:
    """Rank last an id that the rows are not addressed by, and `owner` where `owners` includes it."""
    ids = [column for column in found if roles.plain(column.path[-1]) in roles.IDS]
    main = next((column for column in ids if column.rank == CORE), None)
    others = [c for c in ids if main and c.rank == PLAIN and c.path[:-1] == main.path[:-1]]
    if main and others:
        own = [column for column in found if column.is_link and column.path[:-1] == main.path[:-1]]
        is_address = any(_is_made_from(link, main, sample) for link in own)
        for column in others:
            if column.values == main.values or (is_address and roles.plain(column.path[-1]) == "id"):
                column.rank = LAST
    by_path = {column.path: column for column in found}
    for column in found:
        plural = by_path.get((column.path[0] + "s", *column.path[1:]))
        if plural and CORE < column.rank >= plural.rank:
            pairs = zip(_cells(column, sample), _cells(plural, sample), strict=True)
            if all(one in (None, ABSENT) or (isinstance(many, list) and one in many) for one, many in pairs):
                column.rank = LAST


def raise_references(found: list[Column], sample: list[JsonObject]) -> list[Column]:
    """Raise the links that say what each row belongs to: they differ, and are not made from its own id or name."""
    own = [column for column in found if len(column.path) == 1 or all(map(roles.is_part, column.path[:-1]))]
    labels = [c for c in own if roles.label_among(c.path[-1:]) or roles.plain(c.path[-1]) == "path"]
    labels.sort(key=lambda column: column.rank)
    references = (
        column
        for column in own
        if column.is_link
        and column.rank == LAST
        and not roles.is_picture(column.path[-1])
        and not is_constant(column, sample)
        and not any(_is_made_from(column, label, sample) for label in labels)
    )
    raised = list(islice(references, 2)) if len(sample) > 1 else []
    for column in raised:
        column.rank, column.clip = DESCRIBING, WHOLE
    return raised


def keep_sparse(found: list[Column]) -> list[Column]:
    """Raise the only link and the long text of rows that have little else."""
    if len(found) > _FEW:
        return []
    is_only = sum(column.is_link for column in found) == 1
    raised = [c for c in found if (c.is_link and is_only and c.rank == LAST) or (c.is_prose and CORE < c.rank < LAST)]
    for column in raised:
        column.rank, column.clip = min(column.rank, RELATED), WHOLE if column.is_link else 120
    return raised


def _cells(column: Column, rows: list[JsonObject]) -> list[Json]:
    return [cell(row, column.path) for row in rows]


def _is_made_from(link: Column, label: Column, sample: list[JsonObject]) -> bool:
    return links.are_made_from(_cells(link, sample), _cells(label, sample))
