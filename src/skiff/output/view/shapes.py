"""Telling which layout suits a list or an object."""

from itertools import islice

from skiff.base.json_types import Json, JsonObject
from skiff.output.view import roles
from skiff.output.view.columns import sample_of

_MOST_FIELDS = 150  # an object with more is a map, whose keys are data


def weight(value: Json, depth: int = 0) -> int:
    """Roughly its bytes, from its first few members."""
    if isinstance(value, str):
        return len(value) + 3
    if roles.is_scalar(value) or not value:
        return 5
    if depth > 4:
        return 30 * len(value)
    some = value[:2] if isinstance(value, list) else list(islice(value.values(), 12))
    return sum(weight(inner, depth + 1) + 8 for inner in some) * len(value) // len(some)


def is_short_list(items: list[Json]) -> bool:
    return len(items) <= 50 and all(roles.is_scalar(item) and weight(item) < 80 for item in items)


def is_flat(items: list[Json]) -> bool:
    """Scalars, or rows that are arrays."""
    return all(
        roles.is_scalar(item) or (isinstance(item, list) and bool(item) and roles.is_scalar(item[0])) or item == []
        for item in sample_of(items)
    )


def is_table(items: list[Json]) -> bool:
    """Objects, unless each only wraps a list, which a row has no room for."""
    if not items or not all(isinstance(item, dict) for item in items):
        return False
    return len(items) > 20 or sum(map(_wraps_a_list, items)) * 2 <= len(items)


def is_grouped(items: list[Json]) -> bool:
    if not all(isinstance(item, list) for item in items) or not any(items):
        return False
    return all(isinstance(row, dict) for group in items for row in group)


def is_keyed_table(value: JsonObject) -> bool:
    """Objects of one kind, each under its id."""
    if len(value) < 3 or not all(isinstance(inner, dict) and inner for inner in value.values()):
        return False
    first, *others = islice(value.values(), 10)
    return all(len(first.keys() & other.keys()) * 2 > max(len(first), len(other)) for other in others) and not any(
        map(_wraps_a_list, (first, *others))
    )


def is_map(value: JsonObject) -> bool:
    return len(value) > _MOST_FIELDS and roles.label_of(value) is None


def _wraps_a_list(thing: JsonObject) -> bool:
    if len(thing) > 6 or roles.label_of(thing):
        return False
    return any(isinstance(value, list) and value and not roles.is_scalar(value[0]) for value in thing.values())
