"""Without `--paginate`: the note that a result has more to come."""

from collections.abc import Mapping

from skiff.base.context import Context
from skiff.base.json_types import JsonObject
from skiff.operations.operation import Operation
from skiff.sources.paging.more import suggests_more
from skiff.sources.paging.names import asked_by
from skiff.sources.paging.page import Page, Step

GLANCE_BYTES = 1024 * 1024  # of a larger result, only the headers are searched for signs of more


def option_name(ctx: Context) -> str:
    return "paginate" if ctx.remote else "--paginate"


def note_more(ctx: Context, reason: str, *, can_follow: bool) -> None:
    if can_follow:
        ctx.note(f"there are more pages ({reason}); {option_name(ctx)} gets them all")
    elif "truncated" in reason.lower():  # a cap on rows, which need not have pages
        ctx.note(f"the source cut the result short ({reason})")
    else:
        ctx.note(f"there are more pages ({reason})")


def mention_more(
    ctx: Context,
    operation: Operation | None,
    arguments: JsonObject,
    page: Page,
    *,
    may_repeat: bool,
    asked: Mapping[str, str] | None = None,
) -> None:
    if page.told:
        note_more(ctx, "it has a next link", can_follow=may_repeat and page.data is not None)
        return
    data = page.data if page.data and len(page.data) <= GLANCE_BYTES else b""
    if reason := suggests_more(data, page.headers, asked_by(arguments) or asked or {}, by_size=False):
        from skiff.sources.paging.stepping import Stepper  # which most calls never need

        stepper = Stepper(operation, arguments, may_repeat=may_repeat, asked=asked)
        stepper.take(Step(arguments), page)
        note_more(ctx, reason, can_follow=stepper.next is not None)
