"""JMESPath over values that may hold numbers with more digits than a double."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import jmespath
from jmespath import functions

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.base.json_types import Json
from skiff.base.text import one_line

if TYPE_CHECKING:
    from jmespath.parser import ParsedResult

# The library knows a type by its exact name, so a subclass of float is no number until it is listed.
functions.TYPES_MAP[jsonio.Exact.__name__] = "number"
functions.REVERSE_TYPES_MAP["number"] += (jsonio.Exact.__name__,)


class _Functions(functions.Functions):
    """Those that would round a number which they only pass on."""

    @functions.signature({"types": []})
    def _func_to_string(self, value: object) -> str:
        if isinstance(value, str):
            return value
        return jsonio.unmarked(json.dumps(jsonio.marked(value), separators=(",", ":"), default=str))

    @functions.signature({"types": []})
    def _func_to_number(self, value: object) -> object:
        number = super()._func_to_number(value)  # type: ignore[misc]
        try:
            return jsonio.loads(value, exact=True) if isinstance(value, str) and isinstance(number, float) else number
        except ValueError:  # such as ".5", which Python reads and JSON does not
            return number

    @functions.signature({"types": ["number"]})
    def _func_abs(self, value: float) -> float:
        return jsonio.Exact(value.text.removeprefix("-")) if isinstance(value, jsonio.Exact) else abs(value)


_OPTIONS = jmespath.Options(custom_functions=_Functions())


def compile_selection(expression: str) -> ParsedResult:
    try:
        compiled = jmespath.compile(expression)
    except (jmespath.exceptions.JMESPathError, RecursionError) as error:
        cause = one_line(str(error).partition("\n")[0].rstrip(":"), 200)
        raise UsageError(f"--select is not valid JMESPath: {cause}", "for example: --select 'items[].name'") from None
    nodes = [compiled.parsed]
    for node in nodes:
        nodes += [child for child in node["children"] if isinstance(child, dict)]
        if node["type"] == "function_expression" and node["value"] not in _Functions.FUNCTION_TABLE:
            raise UsageError(f"--select is not valid JMESPath: there is no function {node['value'][:40]}()")
    return compiled


def search(compiled: ParsedResult, value: object) -> Json:
    return compiled.search(value, _OPTIONS)
