"""`--select`, `--head` and `--toon`."""

from __future__ import annotations

from skiff.base.errors import SkiffError, UsageError
from skiff.base.text import one_line
from skiff.domain.output import spans, spool, values
from skiff.domain.output.reply import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context

_BATCH = 1000


def compile_selection(expression: str) -> Any:
    import jmespath

    try:
        compiled = jmespath.compile(expression)
    except (jmespath.exceptions.JMESPathError, RecursionError) as error:
        cause = one_line(str(error).partition("\n")[0].rstrip(":"), 200)
        raise UsageError(f"--select is not valid JMESPath: {cause}", "for example: --select 'items[].name'") from None
    nodes = [compiled.parsed]
    for node in nodes:
        nodes += [child for child in node["children"] if isinstance(child, dict)]
        if node["type"] == "function_expression" and node["value"] not in jmespath.functions.Functions.FUNCTION_TABLE:
            raise UsageError(f"--select is not valid JMESPath: there is no function {node['value'][:40]}()")
    return compiled


def _projected(ctx: Context, compiled: Any, text: Text) -> list[Any] | None:
    """`[].a` or `items[?b].c` a batch of items at a time, so that a huge list is never built. None for other forms."""
    if compiled.parsed["type"] not in ("projection", "filter_projection"):
        return None
    over = compiled.parsed["children"][0]
    over = over["children"][0] if over["type"] == "flatten" else over
    if over["type"] not in ("identity", "field") or not (span := spans.whole(text.utf8())):
        return None
    field = over.get("value")
    if not (span := span if field is None else span.members().get(field)) or span.opening != "[":
        return None
    batches = (values.plain(ctx, Text(batch)) for batch in span.batches(_BATCH))
    return [item for batch in batches for item in compiled.search(batch if field is None else {field: batch})]


def _select(ctx: Context, expression: str, value: Any) -> Any:
    compiled = compile_selection(expression)
    try:
        if isinstance(value, Text) and (projected := _projected(ctx, compiled, value)):
            return projected
        selected = compiled.search(value := values.plain(ctx, value))
    except (TypeError, ValueError) as error:  # JMESPath's errors are ValueErrors
        path = spool.save(ctx, values.dumps(ctx, value, False), ".json")
        message = f"the command ran, but --select does not fit its result: {one_line(str(error), 300)}"
        raise SkiffError(message, f"the result is in {path}") from None
    if value and selected in (None, []):
        ctx.note(f"--select found nothing in {spool.shape(value)}")
    return selected


def head(value: Any, number: int) -> Any:
    """The first lines of a text or items of a list; of an object, the first items of its outermost lists."""
    if isinstance(value, str):
        return "\n".join(value.split("\n", number)[:number])
    if isinstance(value, dict):
        return {key: inner if isinstance(inner, str) else head(inner, number) for key, inner in value.items()}
    return value[:number] if isinstance(value, list) else value


def narrowed(ctx: Context, value: Any, args: Args, *, as_json: bool) -> Any:
    only_head = isinstance(value, Text) and "select" not in args and "toon" not in args
    if only_head and value.is_container() and (span := spans.whole(value.utf8())):
        return Text(span.head(args["head"]), declared_json=True)  # the rest is never built
    if "select" in args:
        value = _select(ctx, args["select"], value)
    elif isinstance(value, Text) and not (as_json or value.declared_json or value.is_container()):
        value = value.string()  # a version such as 3.10 is no number
    else:
        value = values.plain(ctx, value)
    if "head" in args:
        value = head(value, args["head"])
    if "toon" in args and not isinstance(value, str):
        import toon_format

        return toon_format.encode(value)
    return value
