"""Why a valid `--select` failed or found nothing, and the expression that was probably meant."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.base.json_types import Json
from skiff.operations.names import suggest
from skiff.output import spool
from skiff.output.selecting import MISFITS, Node, compile_selection, evaluate, is_hollow, nodes_of, search
from skiff.output.syntax_slips import replaced
from skiff.output.wording import Slip, clipped, kind, listed

if TYPE_CHECKING:
    from jmespath.parser import ParsedResult

_SAMPLE = 100  # items of each list, on which guesses are tried
_GUESSES = 60
_WRAPPER_KEYS = 8
_LONGEST = 200  # bytes of a mended expression
_CHAINS = ("subexpression", "index_expression", "pipe")
_PROJECTIONS = ("projection", "filter_projection", "value_projection")


class _Miss(NamedTuple):
    """A step that none of the values which reach it can take."""

    name: str  # the field; empty where a list was needed
    among: list[Json]
    is_operand: bool = False  # it stands where a value usually does


def outline(value: Json) -> str:
    return "text that is not JSON" if isinstance(value, str) else clipped(spool.shape(value), 500)


def _results(node: Node, values: list[Json]) -> list[Json]:
    results = []
    for value in values:
        with contextlib.suppress(*MISFITS):
            results.append(evaluate(node, value))
    return [result for result in results if result is not None]


def _items(values: list[Json]) -> list[Json]:
    return [item for value in values if isinstance(value, list) for item in value if item is not None]


def _no_list(values: list[Json]) -> list[_Miss]:
    return [_Miss("", values)] if values and not any(isinstance(value, list) for value in values) else []


def _misses(node: Node, values: list[Json], is_operand: bool = False) -> Iterator[_Miss]:
    form, children = node["type"], node["children"]
    if not values:
        return
    if form == "field":
        if not any(isinstance(value, dict) and node["value"] in value for value in values):
            yield _Miss(node["value"], values, is_operand)
    elif form in ("index", "slice"):
        yield from _no_list(values)
    elif form in _CHAINS:
        for child in children:
            yield from _misses(child, values)
            values = _results(child, values)
    elif form in (*_PROJECTIONS, "flatten"):
        yield from _misses(children[0], values)
        over = _results(children[0], values)
        if form == "value_projection":
            over = [list(each.values()) for each in over if isinstance(each, dict)]
        yield from _no_list(over)
        for child in reversed(children[1:]):  # a filter's condition comes last in the tree
            yield from _misses(child, _items(over))
    elif form == "function_expression":
        given = [child for child in children if child["type"] != "expref"]
        for number, child in enumerate(given):
            yield from _misses(child, values, number > 0)
        for child in (child for child in children if given and child["type"] == "expref"):
            yield from _no_list(over := _results(given[0], values))
            yield from _misses(child, _items(over))
    else:
        for number, child in enumerate(children):
            is_right = form == "comparator" and number == 1
            if not (is_right and child.get("value") == "null"):  # a bare null does what it seems to
                yield from _misses(child, values, is_right)


def _has_null_column(rows: list[Json]) -> bool:
    if all(isinstance(row, dict) for row in rows):
        return any(all(row.get(key) is None for row in rows) for key in rows[0])
    if all(isinstance(row, list) for row in rows):
        return any(all(row[at : at + 1] == [None] for row in rows) for at in range(len(rows[0])))
    return None in rows


def is_doubtful(compiled: ParsedResult, selected: Json) -> bool:
    """Whether a field that does not exist may be behind this answer, which is then worth a walk to find out."""
    nodes = nodes_of(compiled.parsed)
    if any(node["type"] == "comparator" and node["children"][1]["type"] == "field" for node in nodes):
        return True
    if selected in (0, {}) or (isinstance(selected, dict) and list(selected) == ["null"]):
        return True
    if not any(node["type"].startswith("multi_select") for node in nodes):
        return False
    lists = [selected] if isinstance(selected, list) else [[selected]]
    lists += [inner for inner in selected.values() if isinstance(inner, list)] if isinstance(selected, dict) else []
    return any(_has_null_column(rows) for rows in lists if rows)


def _keys(values: list[Json]) -> list[str]:
    return list({key: None for value in values if isinstance(value, dict) for key in value})


def _written(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else jsonio.dumps(name)


def _paths(value: Json, depth: int = 0) -> Iterator[str]:
    """The ways from an object to the objects and lists in it."""
    for key, inner in value.items() if isinstance(value, dict) and depth < 3 else ():
        if isinstance(inner, dict | list):
            yield _written(key)
            yield from (f"{_written(key)}.{path}" for path in _paths(inner, depth + 1))


def _guesses(expression: str, miss: _Miss) -> Iterator[tuple[str, str]]:
    """Slips that would explain the miss, each with the expression mended."""
    name = miss.name
    token = rf'(?<![\w"]){re.escape(name)}(?![\w"(]|\s*:)|"{re.escape(name)}"(?!\s*:)'

    def instead(text: str, pattern: str = token) -> str:
        return replaced(expression, pattern, text.replace("\\", r"\\"))

    if miss.is_operand and name in ("true", "false"):
        yield f"{name} goes in backticks", instead(f"`{name}`")
    elif miss.is_operand:
        slip = "double quotes name a field" if f'"{name}"' in expression else "a bare word names a field"
        literal = "'" + name.replace("'", r"\'") + "'"
        yield f"{slip}, and a string takes single quotes", instead(literal)
    if name in ("length", "keys"):
        yield (
            f"{name} is a function",
            replaced(expression, rf"\s*[.|]\s*{name}\b|^{name}$", f" | {name}(@)").strip(" |"),
        )
    # No guess is spent on looking inside for a name that is nowhere.
    inside = _paths(miss.among[0]) if not name or name in _names_in(miss.among[0]) else ()
    for path in ("", *inside):
        ways = [f"{path}.", f"{path}[].", f"{path}[].node."] if path else ["[]."]
        slip = f"it is inside {clipped(path, 60)}" if path else "a list needs []"
        for way in ways:
            if expression.startswith("{"):
                yield slip, way + expression
            yield slip, expression.replace(".{", f".{way}{{", 1).replace(".[].", "[].")
            if name:
                yield slip, instead(way + _written(name)).replace(".[].", "[].")
        if path and not name:
            yield slip, path + expression if expression.startswith("[") else instead(path, "@")
            yield slip, instead(f".{path}[", r"(?<=\w)\[")
            yield slip, instead(f"({path}[", r"\(\[")
    if name:
        for near in suggest(name, _keys(miss.among)):
            yield "", instead(_written(near))
        if isinstance(miss.among[0], list):
            yield "", instead("", rf"(?:{token})(?=\[)")
            yield "", instead("@", rf"(?<=\()(?:{token})")
    else:
        yield "", instead("", r"^\[\*?\]\.|(?<=\w)\[[*0]?\]")


def _sample(value: Json, depth: int = 0) -> Json:
    if isinstance(value, dict) and depth < 4:
        return {key: _sample(inner, depth + 1) for key, inner in value.items()}
    return value[:_SAMPLE] if isinstance(value, list) else value


def _mended(expression: str, miss: _Miss, value: Json, budget: Iterator[int], steps: int = 3) -> tuple[str, str]:
    """The first guess that has no miss left, since one slip often comes with another."""
    unfinished = []
    tried = {expression}
    for slip, guess in _guesses(expression, miss):
        if guess in tried:
            continue
        tried.add(guess)
        if next(budget, None) is None:
            break
        with contextlib.suppress(UsageError, *MISFITS):
            compiled = compile_selection(guess)
            if left := next(_misses(compiled.parsed, [value]), None):
                unfinished += [(slip, guess, left)] if left.name != miss.name else []
            elif not is_hollow(search(compiled, value)) or "?" in guess:
                return slip, guess
    for slip, guess, left in unfinished if steps > 1 else ():
        if further := _mended(guess, left, value, budget, steps - 1)[1]:
            return slip, further
    return "", ""


def _names_in(value: Json, depth: int = 0) -> set[str]:
    """The keys at any level near the top."""
    if isinstance(value, list):
        return {name for item in value[:5] for name in _names_in(item, depth + 1)} if depth < 6 else set()
    if isinstance(value, dict) and depth < 6:
        return {*value, *(name for inner in value.values() for name in _names_in(inner, depth + 1))}
    return set()


def _real(values: list[Json]) -> str:
    if keys := _keys(_items(values)):
        return f"a list of objects with {listed(keys)}"
    if keys := _keys(values):
        may_wrap = len(values) == 1 and len(keys) <= _WRAPPER_KEYS
        return outline(values[0]) if may_wrap else f"{{{listed(keys, ', ')}}}"
    return kind(values[0])


def _slip(expression: str, miss: _Miss, value: Json) -> Slip:
    slip, mended = "", ""
    if len(expression) <= _LONGEST:
        slip, mended = _mended(expression.strip(), miss, _sample(value), iter(range(_GUESSES)))
    advice = f"try {mended}" if mended and clipped(mended, _LONGEST) == mended else ""
    if miss.is_operand and slip:
        return Slip(slip, advice)  # the fields are beside the point
    real = clipped(_real(miss.among), 440)
    cause = f"no field {clipped(miss.name, 40)} in {real}" if miss.name else f"{real} is no list"
    return Slip(f"{cause}; {slip}" if slip else cause, advice)


def find(compiled: ParsedResult, value: Json) -> Slip | None:
    """The first step of the expression that nothing in the value can take."""
    miss = next(_misses(compiled.parsed, [value]), None)
    return _slip(compiled.expression, miss, value) if miss else None


def in_every(compiled: ParsedResult, batches: Iterable[Json]) -> Slip | None:
    """The same for a value that comes in parts."""
    common: list[_Miss] = []
    first = None
    for batch in batches:
        misses = list(_misses(compiled.parsed, [batch]))
        if first is None:
            first, common = batch, misses
        if not (common := [miss for miss in common if any(miss.name == other.name for other in misses)]):
            return None
    return _slip(compiled.expression, common[0], first) if common else None
