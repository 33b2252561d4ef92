"""`--paginate`: fetching pages one after another, and merging them into one value."""

from __future__ import annotations

from skiff.base import jsonio, limits
from skiff.base.errors import CancelledError, SkiffError
from skiff.base.text import count, encode
from skiff.domain.output.reply import Reply, Text
from skiff.domain.output.spans import Span, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from skiff.base.context import Args, Context

_MOST_PAGES = 20


def _joined(lists: list[Span]) -> list[bytes]:
    pieces = [piece for span in lists if (items := span.inside()) for piece in (b",", items)]
    return [b"[", *pieces[1:], b"]"]


def _merged_objects(pages: list[Span], path: list[str]) -> list[bytes] | None:
    """Lists are joined, and any other member is the last page's. `path` leads to the object that has the lists."""
    members: dict[str, list[Span]] = {}
    for page in pages:
        for name, span in page.members().items():
            members.setdefault(name, []).append(span)
    pieces, has_list = [], False
    for name, spans in members.items():
        lists = [span for span in spans if span.opening == "["]
        merged = None
        if path[:1] == [name]:
            merged = _merged_objects(spans, path[1:])
        elif lists and not path:
            merged = _joined(lists)
        has_list = has_list or bool(merged)
        pieces += [b",", encode(jsonio.dumps(name)), b":", *(merged or [spans[-1].data()])]
    return [b"{", *pieces[1:], b"}"] if has_list else None


def merge(pages: list[bytes], path: list[str]) -> Text:
    """One value for all pages; a list of them if they have no lists to join. Empties `pages`, to save memory."""
    spans = []
    while pages and (span := whole(pages[0])):
        spans.append(span)
        del pages[0]
    if pages:
        texts = [span.data() for span in spans] + pages
        return Text(b"".join(text if text.endswith(b"\n") else text + b"\n" for text in texts))
    pieces = None
    if all(span.opening == "[" for span in spans):
        pieces = _joined(spans)
    elif all(span.opening == "{" for span in spans):
        pieces = _merged_objects(spans, path)
    pieces = pieces or [b"[", b",".join(span.data() for span in spans), b"]"]
    spans.clear()
    return Text(b"".join(pieces), declared_json=True)


def paginate(
    ctx: Context,
    options: Args,
    first: tuple[Reply, str],
    fetch: Callable[[str], tuple[Reply, str]],
    path: list[str] | None = None,
) -> Reply:
    """Follow on from the first page. Each comes with the next one's link or cursor, which is empty at the end."""
    reply, mark = first
    seen: set[str] = set()
    pages: list[bytes] = [reply.content.data]
    error: SkiffError | None = None
    while mark and not error:
        if mark in seen:
            ctx.note(f"stopped after {count(len(seen) + 1, 'page')}: the API names the same next page again")
            break
        if len(seen) + 1 >= options.get("max-pages", _MOST_PAGES):
            ctx.note(f"stopped after {count(len(seen) + 1, 'page')}, and there are more; raise --max-pages for them")
            break
        seen.add(mark)
        try:
            ctx.streams.check_present()
            if sum(map(len, pages)) > limits.MESSAGE_BYTES:
                raise limits.too_large("the size of the pages so far", limits.MESSAGE_BYTES)
            page, mark = fetch(mark)
            error = page.error
            if isinstance(page.content, Text) and isinstance(page.content.data, bytes):
                reply = page
                pages.append(page.content.data)
            elif page.content is not None:
                raise SkiffError("it is not JSON or text")
        except CancelledError:
            raise
        except SkiffError as failure:
            error = failure
    if error:
        error.message = f"the result is incomplete, as page {len(seen) + 1} failed: {error.message}"
    content = merge(pages, path or []) if len(pages) > 1 else reply.content
    return Reply(content, envelope=reply.envelope | {"body": content}, error=error)
