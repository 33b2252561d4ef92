"""What a field is for, guessed from the common words in its name and the form of its value."""

from collections.abc import Iterable
from functools import lru_cache

from skiff.base.json_types import Json, JsonObject

# Each in order of preference, and spelled as `plain` leaves them.
NAMES = ("login", "username", "fullname", "name", "displayname", "title", "subject", "slug", "label", "filename")
IDS = ("number", "key", "id", "uid", "uuid", "sha", "arn")
STATES = ("state", "status", "conclusion", "phase", "error")
HEADLINES = ("number", "name", "title", "state", "status")
_KINDS = ("type", "kind", "severity", "level")
DESCRIBING = (*_KINDS, "path", "size", "summary", "message", "email", "value", "amount", "code")
_ERRORS = ("error", "errors", "exception", "failure")
_ERROR_PARTS = ("message", "msg", "code", "reason", "detail", "details", "description", "text")
_PICTURES = ("avatar", "icon", "image", "thumb", "logo", "photo", "picture")
# These hold the thing itself, not another that it is related to.
_CONTAINERS = ("data", "result", "results", "items", "node", "nodes", "edges", "attributes", "fields", "properties")
_PARTS = (*_CONTAINERS, "metadata", "spec", "payload", "response")
_PAGING = ("cursor", "next", "pagetoken", "continu", "marker", "scroll", "hasmore", "total", "offset", "pagin")
_PAGING_NAMES = ("count", "limit", "page", "pages", "perpage", "pagesize", "pageinfo", "after", "prev", "previous")
_LABEL_ORDER = {name: place for place, name in enumerate((*NAMES, *IDS))}


@lru_cache(maxsize=4096)
def plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").lstrip("@$")


@lru_cache(maxsize=4096)
def is_paging(key: str) -> bool:
    name = plain(key)
    return name in _PAGING_NAMES or any(word in name for word in _PAGING)


def is_part(key: str) -> bool:
    return key == "_source" or plain(key) in _PARTS


def is_telling(key: str) -> bool:
    return plain(key) in _LABEL_ORDER or plain(key) in STATES


@lru_cache(maxsize=4096)
def is_error(key: str) -> bool:
    name = plain(key)
    return name == "err" or any(name.removesuffix(part).endswith(_ERRORS) for part in _ERROR_PARTS)


@lru_cache(maxsize=4096)
def is_state(key: str) -> bool:
    return plain(key) in STATES or plain(key).endswith(("status", "state")) or is_error(key)


def is_picture(key: str) -> bool:
    return any(word in plain(key) for word in _PICTURES)


def is_opaque(value: Json) -> bool:
    """A hash, a UUID or the like."""
    return isinstance(value, str) and len(value) >= 20 and " " not in value and any(map(str.isdigit, value))


def is_empty(value: Json) -> bool:
    return value is None or (isinstance(value, (str, list, dict)) and not value)


def is_scalar(value: Json) -> bool:
    return not isinstance(value, (dict, list))


def is_link(value: Json) -> bool:
    return isinstance(value, str) and ("://" in value[:12] or value.startswith("git@")) and " " not in value


def is_template(value: Json) -> bool:
    return is_link(value) and "{" in value


def is_only_links(value: Json, depth: int = 0) -> bool:
    """Whether it is a small structure of links, none of which leads to another page."""
    if not isinstance(value, dict):
        return value is None or is_link(value)
    if depth > 1 or len(value) > 30:
        return False
    return all(not is_paging(key) and is_only_links(inner, depth + 1) for key, inner in value.items())


def is_for_people(key: str) -> bool:
    """Whether a link is one to hand on, and not the API's way to itself."""
    return plain(key).startswith(("html", "web", "permalink", "download"))


def is_time(value: Json) -> bool:
    return isinstance(value, str) and 10 <= len(value) <= 35 and value[4] == value[7] == "-" and value[:4].isdigit()


def label_among(keys: Iterable[str]) -> str | None:
    """The key that best names a thing."""
    best: tuple[int, str] | None = None
    fallback = None
    for key in keys:
        place = _LABEL_ORDER.get(plain(key))
        if place is not None and (best is None or place < best[0]):
            best = place, key
        elif fallback is None and key.endswith(("Name", "_name")):
            fallback = key
    return best[1] if best else fallback


def label_of(thing: JsonObject) -> str | None:
    return label_among(key for key, value in thing.items() if isinstance(value, (str, int)) and value != "")
