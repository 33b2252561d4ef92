"""A list that is too long to build."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from skiff.base.json_types import Json

DEPTH = 4  # the most objects that may be around one


class LongList:
    """Never empty. Its items are parsed anew each time that it is read."""

    def __init__(self, items: Callable[[], Iterator[Json]]) -> None:
        self._items = items

    def __iter__(self) -> Iterator[Json]:
        return self._items()


def built(value: Json, depth: int = 0) -> Json:
    """The value with a list in place of each LongList."""
    if isinstance(value, dict) and depth < DEPTH:
        return {key: built(inner, depth + 1) for key, inner in value.items()}
    return list(value) if isinstance(value, LongList) else value
