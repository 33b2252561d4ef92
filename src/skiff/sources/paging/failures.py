"""Telling a later page that is an error, though its status is success, from one that is only empty."""

from skiff.operations.names import fold
from skiff.output.spans import Span, whole
from skiff.sources.paging import names

_NOTHING = (b"null", b'""', b"false", b"0", b'"0"', b"{}", b"[]")
_BAD_WORDS = (b"false", b'"false"', b'"error"', b'"fail"', b'"failed"', b'"failure"')
_PAGING = names.CONTROLS | names.PAGING | names.MORE | names.LAST | names.NEXT | names.TOTALS | names.LOOSE_TOTALS
_GLIMPSE = 200
_DEPTH = 2

Outline = dict[tuple[str, ...], bytes]  # the start of each member's JSON, by its folded path


def _outline(span: Span, place: tuple[str, ...] = ()) -> Outline:
    found: Outline = {}
    for key, inner in span.members().items():
        path = (*place, fold(key))
        if inner.opening == "{" and len(place) < _DEPTH and path[-1] in names.WRAPPERS | names.OUTCOMES:
            found |= _outline(inner, path)
        elif inner.opening in "[{" and not inner.inside().strip():
            found[path] = b"[]"
        else:
            found[path] = inner.data()[:_GLIMPSE].lower()
    return found


def outline(data: bytes) -> Outline:
    span = whole(data)
    return _outline(span) if span else {}


def _is_said(name: str, value: bytes) -> bool:
    if name in names.ERRORS:
        return value not in _NOTHING
    return name in names.SUCCESSES | {"status", "result"} and value in _BAD_WORDS


def is_failure(data: bytes, first: Outline, *, lacks_list: bool) -> bool:
    """Whether a page without rows is an error. Many encoders leave an empty list out, or write null."""
    page = outline(data)
    changed = [(path[-1], value) for path, value in page.items() if first.get(path) != value]
    if any(_is_said(name, value) for name, value in changed):
        return True
    if not lacks_list or any(path[-1] in names.SUCCESSES and value == b"true" for path, value in page.items()):
        return False
    filled = [name for name, value in changed if value not in _NOTHING]
    if not names.OUTCOMES.isdisjoint(filled):
        return True
    is_familiar = any(path in first or path[-1] in _PAGING or path[-1].endswith(("token", "cursor")) for path in page)
    return bool(filled) and not is_familiar
