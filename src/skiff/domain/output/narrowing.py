"""`--select` and `--head`."""

from __future__ import annotations

from skiff.base.errors import SkiffError, UsageError
from skiff.base.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def compile_selection(expression: str) -> Any:
    import jmespath

    try:
        return jmespath.compile(expression)
    except (jmespath.exceptions.JMESPathError, RecursionError) as error:
        cause = one_line(str(error).partition("\n")[0].rstrip(":"), 200)
        raise UsageError(f"--select is not valid JMESPath: {cause}", "for example: --select 'items[].name'") from None


def select(expression: str, value: Any) -> Any:
    import jmespath

    try:
        return compile_selection(expression).search(value)
    except (jmespath.exceptions.JMESPathError, TypeError, ValueError) as error:
        raise SkiffError(
            f"the command ran, but --select does not fit its result: {one_line(str(error), 300)}"
        ) from None


def head(value: Any, number: int) -> Any:
    """The first lines of a text or items of a list; of an object, the first items of its outermost lists."""
    if isinstance(value, str):
        return "\n".join(value.split("\n", number)[:number])
    if isinstance(value, dict):
        return {key: inner if isinstance(inner, str) else head(inner, number) for key, inner in value.items()}
    return value[:number] if isinstance(value, list) else value
