"""Making one value of several pages, without changing a digit."""

from skiff.base import jsonio
from skiff.base.text import encode
from skiff.operations.names import fold
from skiff.output.reply import Text
from skiff.output.spans import Span, whole
from skiff.sources.paging import names

# A list under one of these may change from page to page without being the rows.
_NEVER_ROWS = frozenset({"links", "errors", "warnings", "meta", "metadata"})
# Names for the rows that may have a second list beside them, item for item.
_ROW_PARTS = frozenset({"values", "edges", "nodes"})

# What an earlier page said under one of these is out of date if the last page leaves it out.
_LEADS = names.NEXT | names.LOOSE_NEXT | names.MORE | names.LOOSE_MORE | names.ENDS | names.PAGING
# A number under one of these says where the rows begin.
_POSITIONS = names.OFFSETS | names.PAGES | {"from"}


class _UnlikeError(Exception):
    """Joining the pages might lose or invent something."""


class _List:
    """The list that the pages have in one place."""

    def __init__(self, place: tuple[str, ...], spans: list[Span], pages: int) -> None:
        self.place = place
        self.is_aside = not names.ASIDES.isdisjoint(place)
        self.is_named_rows = not place or (place[-1] in names.ROWS and not self.is_aside)
        self.spans = [span for span in spans if _first(span)]
        # An aside may be left off a page, such as an empty last one.
        is_everywhere = len(self.spans) > 1 and (len(self.spans) == pages or self.is_aside)
        first = self.spans[0].inside() if is_everywhere else b""
        self.repeats = is_everywhere and all(span.inside() == first for span in self.spans[1:])

    def lines_up_with(self, other: "_List") -> bool:
        """Whether the two may be columns of one table."""
        if self.place[:-1] != other.place[:-1] or (other.is_named_rows and other.place[-1] not in _ROW_PARTS):
            return False
        return self._shape() == other._shape()

    def _shape(self) -> list[tuple[int, bool]]:
        return [(sum(1 for _ in span.items()), _first(span) in "[{") for span in self.spans]

    def joined(self) -> list[bytes]:
        pieces = [piece for span in self.spans for piece in (b",", span.inside())]
        return [b"[", *pieces[1:], b"]"]


def _first(span: Span) -> str:
    """The opening of a list's first item; empty if it has none."""
    return next((item.opening for item in span.items()), "")


def _is_rows(repeated: _List, lists: list[_List], *, is_connection: bool) -> bool:
    """Whether a list that is the same on every page is rows that repeat, and not something said once a page."""
    candidates = [each for each in lists if _NEVER_ROWS.isdisjoint(each.place)]
    if [repeated] in (lists, candidates):
        return True
    rivals = [
        each for each in candidates if each is not repeated and each.spans and not (each.is_aside and each.repeats)
    ]
    if repeated.is_named_rows:
        return not any(each.is_named_rows and len(each.place) < len(repeated.place) for each in rivals)
    if repeated.is_aside and rivals:
        return False
    if not repeated.is_aside and not rivals:
        return True
    has_other_rows = any(each.is_named_rows or not each.repeats for each in rivals)
    if has_other_rows and not any(map(repeated.lines_up_with, rivals)):
        return False
    if is_connection:  # whose rows may be there twice, under aliases
        return not repeated.is_aside
    raise _UnlikeError


def _merged(
    spans: list[Span], path: list[str] | None, place: tuple[str, ...], pages: int
) -> tuple[list[bytes | _List], bool]:
    """One member of every page as one value with its lists still apart, and whether any of them has items."""
    lists = [span for span in spans if span.opening == "["]
    objects = [span for span in spans if span.opening == "{"]
    if any(map(_first, lists)):
        if any(span.opening not in "[n" and span.data() not in (b"{}", b'""', b"false") for span in spans):
            raise _UnlikeError
        return [_List(place, lists, pages)], True
    if not objects:
        return [_List(place, lists, pages) if lists else spans[-1].data()], False
    members: dict[str, list[Span]] = {}
    latest: dict[str, Span] = {}
    for page in objects:
        latest = page.members()
        for name, span in latest.items():
            members.setdefault(name, []).append(span)
    pieces: list[bytes | _List] = []
    has_items = False
    for name, inner in members.items():
        merged: list[bytes | _List]
        merged, has = [inner[-1].data()], False
        if path is None or path[:1] == [name] or (not path and any(span.opening == "[" for span in inner)):
            merged, has = _merged(inner, path and path[1:], () if path else (*place, fold(name)), pages)
        if fold(name) in _POSITIONS and all(span.opening.isdigit() for span in inner):
            merged = [inner[0].data()]
        if not has and name not in latest and fold(name) in _LEADS:
            continue
        has_items = has_items or has
        pieces += [b",", encode(jsonio.dumps(name)), b":", *merged]
    if not has_items and spans[-1].opening == "n":  # such as `next`, which the last page no longer has
        return [b"null"], False
    return [b"{", *pieces[1:], b"}"], has_items


def _settled(parts: list[bytes | _List], *, is_connection: bool) -> list[bytes]:
    lists = [part for part in parts if isinstance(part, _List)]
    pieces: list[bytes] = []
    for part in parts:
        if isinstance(part, bytes):
            pieces.append(part)
        elif part.repeats and not _is_rows(part, lists, is_connection=is_connection):
            pieces.append(part.spans[-1].data())
        else:
            pieces += part.joined()
    return pieces


def merge(pages: list[bytes], path: list[str] | None = None) -> Text:
    """One value for all pages: lists are joined, a position is the first page's, and the rest is the last's.

    A list that is the same on every page, beside the rows, is kept once. A `path` names the one object whose lists
    are the pages'. Pages with nothing to join, or with no sure way to join them, become a list of pages.
    Empties `pages`, to save memory.
    """
    spans = []
    pages.reverse()
    while pages and (span := whole(pages[-1])):
        spans.append(span)
        pages.pop()
    if pages:
        texts = [span.data() for span in spans] + pages[::-1]
        return Text(b"".join(text if text.endswith(b"\n") else text + b"\n" for text in texts))
    try:
        parts, has_items = _merged(spans, path, (), len(spans))
        pieces = _settled(parts, is_connection=path is not None)
        parts.clear()
        is_merged = has_items or path is not None or all(span.opening == "[" for span in spans)
    except (_UnlikeError, RecursionError):
        is_merged = False
    if not is_merged:
        pieces = [b"[", b",".join(span.data() for span in spans), b"]"]
    spans.clear()
    return Text(b"".join(pieces), declared_json=True)
