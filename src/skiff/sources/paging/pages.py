"""`--paginate`: fetching pages one after another. A part of a list is never passed off as the whole."""

from collections.abc import Callable

from skiff.base import limits
from skiff.base.context import Context
from skiff.base.errors import CancelledError, SkiffError, SourceError
from skiff.base.json_types import JsonObject
from skiff.base.text import count, one_line
from skiff.output.reply import Reply, Text
from skiff.sources.connection import Paging
from skiff.sources.paging.mention import option_name
from skiff.sources.paging.merging import merge
from skiff.sources.paging.page import Fetch, Page, Step
from skiff.sources.paging.stepping import Stepper


def first_arguments(paging: Paging, stepper: Stepper) -> JsonObject:
    """`--max-pages` counts pages of the size that the caller expects."""
    return stepper.arguments if paging.most else stepper.controls.enlarged()


def _first(paging: Paging, stepper: Stepper, fetch: Fetch) -> tuple[Step, Page]:
    step = Step(first_arguments(paging, stepper))
    page = fetch(step)
    is_refused = page.reply.error and page.reply.error.kind == "tool" and page.status in (0, 200, 400, 413, 422)
    if is_refused and step.arguments != stepper.arguments:  # perhaps for a limit on the size that is not declared
        step = Step(stepper.arguments)
        page = fetch(step)
    return step, page


def _check_alike(page: Page, *, is_json: bool) -> None:
    if page.data is None:
        raise SkiffError("it is not JSON or text")
    if is_json and page.data.strip() not in (b"", b"null") and not Text(page.data).is_container():
        raise SourceError("it is not JSON, as the first page is")


def _with_body(last: Reply, content: Text) -> JsonObject:
    return (last.envelope or {}) | {"body": content}


def paginate(
    ctx: Context,
    paging: Paging,
    stepper: Stepper,
    fetch: Fetch,
    *,
    path: list[str] | None = None,
    doubt: Callable[[bytes], str] | None = None,
    envelope: Callable[[Reply, Text], JsonObject] = _with_body,
) -> Reply:
    """All pages as one reply. `path` leads to their lists, and `doubt` is the kind's own look at the whole."""
    step, last = _first(paging, stepper, fetch)
    if last.reply.error:
        return last.reply
    pages = [stepper.take(step, last) or b""]
    size, is_json = len(pages[0]), Text(pages[0]).is_container()
    ctx.progress(1, stepper.expected_pages, "pages")
    error: SkiffError | None = None
    while (following := stepper.next) and not error and stepper.pages != paging.most:
        number = stepper.pages + 1
        try:
            ctx.caller.check_present()
            if size > limits.MESSAGE_BYTES:
                raise limits.too_large("the size of the pages so far", limits.MESSAGE_BYTES)
            page = fetch(following)
            if (error := page.reply.error) and stepper.is_past_the_end(page.status):
                error = stepper.next = None
            # GraphQL's partial data is whole JSON, but a body that broke off would spoil the pages before it.
            elif not error or (error.kind == "tool" and page.reply.content is not None):
                _check_alike(page, is_json=is_json)
                if (data := stepper.take(following, page)) is not None:
                    last, size = page, size + len(data)
                    pages += [data] if data else []
                    ctx.progress(stepper.pages, stepper.expected_pages, "pages")
                    if stepper.has_rows:  # empty pages without end are no progress
                        ctx.deadline.renew()
                elif stepper.has_failed and not error:
                    said = ctx.redact((page.data or b"").decode("utf-8", "replace"))
                    raise SourceError(f"it has no rows, and says {one_line(said, 400)}")
        except CancelledError:
            raise
        except SkiffError as failure:
            error = failure
        if error:
            error.message = f"the result is incomplete, as page {number} failed: {error.message}"
    del pages[len(pages) - stepper.false_pages :]
    reply, joined = last.reply, b""
    if stepper.pages > 1:
        content = merge(pages, path)
        reply, joined = Reply(content, envelope=envelope(last.reply, content)), content.utf8()
    if not error and stepper.next:
        verb = "are" if stepper.is_sure else "may be"
        ctx.note(f"stopped after {count(stepper.pages, 'page')}, and there {verb} more; raise --max-pages for them")
    elif not error and (reason := stepper.doubt(last, joined) or (doubt and doubt(joined or last.data or b""))):
        if stepper.pages == paging.most:
            ctx.note(f"stopped after {count(stepper.pages, 'page')}, and there are more")
        else:
            error = SourceError(
                f"the result seems incomplete ({reason}), and {option_name(ctx)} cannot get the rest",
                "ask for the next page with the tool's own parameters"
                + ("" if ctx.remote else "; --envelope shows the whole response"),
            )
    reply.error = error
    return reply
