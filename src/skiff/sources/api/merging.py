"""Making one value of several pages, without changing a digit."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.text import encode
from skiff.output.reply import Text
from skiff.output.spans import Span, whole


class _UnlikeError(Exception):
    """The pages differ in shape, so that joining them would lose something."""


def _joined(lists: list[Span]) -> list[bytes]:
    pieces = [piece for span in lists if (items := span.inside()) for piece in (b",", items)]
    return [b"[", *pieces[1:], b"]"]


def _merged(spans: list[Span], path: list[str] | None) -> tuple[list[bytes], bool]:
    """One member of every page as one value, and whether any list in it has items."""
    lists = [span for span in spans if span.opening == "["]
    objects = [span for span in spans if span.opening == "{"]
    if lists and len(joined := _joined(lists)) > 2:
        if any(span.opening not in "[n" and span.data() not in (b"{}", b'""', b"false") for span in spans):
            raise _UnlikeError
        return joined, True
    if not objects:
        return [(lists or spans)[-1].data()], False
    members: dict[str, list[Span]] = {}
    for page in objects:
        for name, span in page.members().items():
            members.setdefault(name, []).append(span)
    pieces, has_items = [], False
    for name, inner in members.items():
        merged, has = [inner[-1].data()], False
        if path is None or path[:1] == [name] or (not path and any(span.opening == "[" for span in inner)):
            merged, has = _merged(inner, path and path[1:])
        has_items = has_items or has
        pieces += [b",", encode(jsonio.dumps(name)), b":", *merged]
    if not has_items and spans[-1].opening == "n":  # such as `next`, which the last page no longer has
        return [b"null"], False
    return [b"{", *pieces[1:], b"}"], has_items


def merge(pages: list[bytes], path: list[str] | None = None) -> Text:
    """One value for all pages: lists are joined at any depth, and any other member is the last page's.

    A `path` names the one object whose lists are the pages'. Pages with nothing to join become a list of pages.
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
        pieces, has_items = _merged(spans, path)
        is_merged = has_items or path is not None or all(span.opening == "[" for span in spans)
    except (_UnlikeError, RecursionError):
        is_merged = False
    if not is_merged:
        pieces = [b"[", b",".join(span.data() for span in spans), b"]"]
    spans.clear()
    return Text(b"".join(pieces), declared_json=True)
