"""Sorting one object's fields by how much they tell."""

from skiff.base.json_types import Json, JsonObject
from skiff.output.view import roles
from skiff.output.view.blobs import is_cursor

SHORT = 160  # a longer string is long text


class Fields:
    """Keys by their kind, in the order in which they get room."""

    def __init__(self, thing: JsonObject, *, nested: bool) -> None:
        """`nested` says that the object is a detail of the thing that the result is about."""
        self.telling: list[str] = []
        self.plain: list[str] = []
        self.texts: list[str] = []
        self.related: list[str] = []
        self.blocks: list[str] = []
        self.dropped: list[str] = []
        own = sum(roles.is_scalar(value) and not roles.is_paging(key) for key, value in thing.items())
        # A wrapper holds what the result is about, and is little itself.
        self.is_wrapper = not nested and own <= (3 if roles.label_of(thing) else 6)
        links = sum(map(roles.is_link, thing.values()))
        keep_links = not nested and (links <= 2 or links > len(thing) * 0.9)
        seen: set[str] = set()
        for key, value in thing.items():
            self._kind(key, value, keep_links, seen, nested).append(key)

    def _kind(self, key: str, value: Json, keep_links: bool, seen: set[str], nested: bool) -> list[str]:
        if roles.is_empty(value):
            # A null cursor says that this is the last page, and an empty list that nothing was found.
            return self.telling if self.is_wrapper and (roles.is_paging(key) or value == []) else self.dropped
        if isinstance(value, dict):
            if not self.is_wrapper and roles.is_only_links(value):
                return self.dropped
            is_related = not self.is_wrapper and not roles.is_part(key) and roles.label_of(value)
            return self.related if is_related else self.blocks
        if isinstance(value, list):
            is_one = len(value) == 1 and isinstance(value[0], dict) and not self.is_wrapper and not roles.is_part(key)
            return self.related if is_one and roles.label_of(value[0]) else self.blocks
        if is_cursor(key, value) and not roles.is_template(value):
            return self.telling
        if roles.is_link(value) and not roles.is_telling(key):
            wanted = keep_links or (not nested and roles.is_for_people(key))
            return self.plain if wanted and not roles.is_template(value) else self.dropped
        is_long = isinstance(value, str) and len(value) > SHORT
        if not is_long and (roles.is_telling(key) or roles.is_paging(key)):
            return self.telling
        if isinstance(value, str) and len(value) > 20:
            if value in seen:
                return self.dropped
            seen.add(value)
        return self.texts if is_long else self.plain


def in_brief(related: Json) -> tuple[Json, bool]:
    """A related object's name and state, and whether that is all of it. A small one keeps its short values."""
    if isinstance(related, list):
        only, whole = in_brief(related[0])
        return [only], whole
    label, is_small = roles.label_of(related), len(related) <= 4
    kept = {
        key: value
        for key, value in related.items()
        if key == label
        or (
            (is_small or roles.plain(key) in roles.HEADLINES)
            and roles.is_scalar(value)
            and not (roles.is_empty(value) or roles.is_link(value))
        )
    }
    return kept, len(kept) == len(related)
