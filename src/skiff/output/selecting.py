"""JMESPath over values that may hold numbers with more digits than a double."""

from __future__ import annotations

import json
from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

import jmespath
from jmespath import functions
from jmespath.visitor import TreeInterpreter

from skiff.base import jsonio
from skiff.base.errors import UnfitError, UsageError
from skiff.base.json_types import Json, JsonObject
from skiff.base.text import one_line
from skiff.output.unwrapping import readings
from skiff.output.wording import clipped

if TYPE_CHECKING:
    from jmespath.parser import ParsedResult

# The library knows a type by its exact name, so a subclass of float is no number until it is listed.
functions.TYPES_MAP[jsonio.Exact.__name__] = "number"
functions.REVERSE_TYPES_MAP["number"] += (jsonio.Exact.__name__,)

Node = Any  # of the library's syntax tree, whose type is private
MISFITS = (TypeError, ValueError, OverflowError)  # JMESPath's errors are ValueErrors


def _key(function: str, value: Json) -> str:
    if isinstance(value, dict):
        raise ValueError(f"{function}() cannot use an object as a key; name one of its fields: {' '.join(value)}")
    return value if isinstance(value, str) else jsonio.dumps(value)


class _Functions(functions.Functions):
    """skiff's own, and those that would round a number which they only pass on."""

    @functions.signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_count_by(self, items: list[Json], by: Any) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for item in items:
            found = by.visit(by.expression, item)
            counts.update(_key("count_by", each) for each in (found if isinstance(found, list) else [found]))
        return dict(counts.most_common())

    @functions.signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_group_by(self, items: list[Json], by: Any) -> JsonObject:
        groups: JsonObject = {}
        for item in items:
            groups.setdefault(_key("group_by", by.visit(by.expression, item)), []).append(item)
        return groups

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


def nodes_of(root: Node) -> list[Node]:
    nodes = [root]
    for node in nodes:
        nodes += [child for child in node["children"] if isinstance(child, dict)]
    return nodes


def _fault(expression: str) -> str:
    """Why the expression is not valid; empty if it is."""
    try:
        compiled = jmespath.compile(expression)
    except (ValueError, RecursionError) as error:
        return one_line(str(error).partition("\n")[0].removesuffix(", for expression:").rstrip(":"), 200)
    for node in nodes_of(compiled.parsed):
        if node["type"] == "function_expression" and node["value"] not in _Functions.FUNCTION_TABLE:
            return f"there is no function {node['value'][:40]}()"
    return ""


def compile_selection(expression: str, option: str = "--select") -> ParsedResult:
    if not (fault := _fault(expression)):
        return jmespath.compile(expression)
    from skiff.output.syntax_slips import mend

    slip, mended = mend(expression, _Functions.FUNCTION_TABLE)
    if slip and not _fault(mended):
        raise UsageError(f"{option} is not valid JMESPath: {slip}", f"try {clipped(mended, 600)}")
    example = "items[?state=='open'].name" if option == "--select" else "status=='done'"
    cause = slip if expression.lstrip().startswith(".") and slip else fault
    raise UsageError(f"{option} is not valid JMESPath: {cause}", f'for example: {option} "{example}"')


def search(compiled: ParsedResult, value: object) -> Json:
    return compiled.search(value, _OPTIONS)


def evaluate(node: Node, value: Json) -> Json:
    """One part of an expression."""
    return TreeInterpreter(_OPTIONS).visit(node, value)


def is_hollow(value: Json) -> bool:
    """Null, an empty list, or the objects and lists of nulls that fields which do not exist give."""
    if isinstance(value, dict):
        return bool(value) and all(inner is None for inner in value.values())
    return value is None or (isinstance(value, list) and all(map(is_hollow, value)))


class Outcome(NamedTuple):
    form: Json  # the value, or the JSON that it wraps
    selected: Json
    misfit: str  # why the expression cannot be applied; empty if it can


def _outcome(compiled: ParsedResult, form: Json) -> Outcome:
    try:
        return Outcome(form, search(compiled, form), "")
    except jmespath.exceptions.JMESPathTypeError as error:  # whose own words quote the whole value
        wanted = " or ".join(error.expected_types)
        given = functions.TYPES_MAP.get(error.actual_type, error.actual_type)
        return Outcome(form, None, f"{error.function_name}() takes {wanted}, not {given}")
    except MISFITS as error:
        return Outcome(form, None, clipped(str(error), 150))


def _measures(node: Node) -> bool:
    """Nobody asks `length(@)` or `keys(@)` of a wrapper, whose answer would pass for that of the data."""
    is_call = node["type"] == "function_expression" and node["value"] in ("length", "keys")
    return is_call and [child["type"] for child in node["children"]] == ["current"]


def select(compiled: ParsedResult, value: Json) -> Outcome:
    """From the first form of a plain value in which the expression finds something; else from the data inside."""
    nodes = nodes_of(compiled.parsed)
    names = {node["value"] for node in nodes if node["type"] == "field"}
    forms = readings(value, names)
    if not names and any(map(_measures, nodes)):
        forms.reverse()
    outcomes = []
    for form in forms:
        outcomes.append(_outcome(compiled, form))
        if not is_hollow(outcomes[-1].selected):
            return outcomes[-1]
    return next((each for each in outcomes if each.form is not value), outcomes[0])


def is_truthy(value: Json) -> bool:
    """JMESPath's truth, in which 0 is true and what is empty is false."""
    return not (value is None or value is False or value in ("", [], {}))


def is_true(expression: str, value: Json) -> bool:
    _, selected, misfit = select(compile_selection(expression, "--until"), value)
    if misfit:
        raise UnfitError(f"--until does not fit its result: {misfit}")
    return is_truthy(selected)
