"""`--paginate`: fetching pages one after another. A part of a list is never passed off as the whole."""

from __future__ import annotations

from skiff.base import limits
from skiff.base.errors import CancelledError, SkiffError, SourceError
from skiff.base.text import count
from skiff.output.reply import Reply, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from skiff.base.context import Context
    from skiff.sources.connection import Paging

GLANCE_BYTES = 256 * 1024  # without --paginate, a larger result is not searched for signs of more


def _content(page: Reply, first: Text) -> bytes | None:
    if page.content is None:
        return None
    if not (isinstance(page.content, Text) and isinstance(page.content.data, bytes)):
        raise SkiffError("it is not JSON or text")
    if first.declared_json and not page.content.declared_json and not page.content.is_container():
        raise SourceError("it is not JSON, as the first page is")
    return page.content.data


def paginate(
    ctx: Context,
    paging: Paging,
    first: tuple[Reply, str],
    fetch: Callable[[str], tuple[Reply, str]],
    *,
    seen: Iterable[str],
    doubt: Callable[[bytes, bytes], str],
    path: list[str] | None = None,
) -> Reply:
    """Follow on from the first page. Each comes with the next one's link or cursor, which is empty at the end.

    `seen` are the marks of the first page. `doubt` is given the last page and, if there were several, all as one;
    it says why the list seems to go on all the same.
    """
    from skiff.sources.api.merging import merge

    reply, mark = first
    marks, most = set(seen), paging.most
    pages: list[bytes] = [reply.content.data]
    number, size = 1, len(pages[0])
    error: SkiffError | None = None
    while mark and not error and number != most:
        if mark in marks:
            message = (
                f"the result is incomplete: after {count(number, 'page')} the API names an earlier page as the next"
            )
            error = SourceError(message)
            break
        marks.add(mark)
        number += 1
        try:
            ctx.caller.check_present()
            if size > limits.MESSAGE_BYTES:
                raise limits.too_large("the size of the pages so far", limits.MESSAGE_BYTES)
            page, mark = fetch(mark)
            error = page.error
            # GraphQL's partial data is whole JSON, but a body that broke off would spoil the pages before it.
            if (not error or error.kind == "tool") and (data := _content(page, first[0].content)) is not None:
                if data != pages[-1]:  # the same page over and over is no progress
                    ctx.deadline.renew()
                reply, size = page, size + len(data)
                pages.append(data)
        except CancelledError:
            raise
        except SkiffError as failure:
            error = failure
        if error:
            error.message = f"the result is incomplete, as page {number} failed: {error.message}"
    last, is_several = pages[-1], len(pages) > 1
    content = merge(pages, path) if is_several else reply.content
    if not error and (reason := mark or doubt(last, content.utf8() if is_several else b"")):
        if number == most:
            way = "; raise --max-pages for them" if mark else ""
            ctx.note(f"stopped after {count(number, 'page')}, and there are more{way}")
        else:
            error = unfollowed(reason)
    return Reply(
        content,
        envelope=(reply.envelope or {}) | {"body": content},
        text=None if is_several else reply.text,
        error=error,
    )


def unfollowed(reason: str) -> SourceError:
    return SourceError(
        f"the result seems incomplete ({reason}), and --paginate cannot get the rest",
        "ask for the next page with the tool's own parameters; --envelope shows the response's headers",
    )
