"""Why a valid `--select` failed or found nothing, and the expression that was probably meant."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from skiff.base.errors import UsageError
from skiff.base.json_types import Json
from skiff.operations.names import suggest
from skiff.output import spool, type_slips
from skiff.output.misses import Miss, is_call, is_comparison, items, keys, misses, steps, unmatched
from skiff.output.projecting import way_to_list
from skiff.output.selecting import MISFITS, compile_selection, is_hollow, nodes_of, search, select
from skiff.output.syntax_slips import QUOTED, as_name, as_string, replaced
from skiff.output.wording import Slip, clipped, kind, listed

if TYPE_CHECKING:
    from jmespath.parser import ParsedResult

_SAMPLE = 100  # items of each list, on which guesses are tried
_BATCHES = 3  # of a value in parts, on which guesses are tried
_GUESSES = 60
_WRAPPER_KEYS = 8
_LONGEST = 200  # bytes of a mended expression


def outline(value: Json) -> str:
    return "text that is not JSON" if isinstance(value, str) else clipped(spool.shape(value), 500)


def _has_null_column(rows: list[Json]) -> bool:
    if all(isinstance(row, dict) for row in rows):
        return any(all(row.get(key) is None for row in rows) for key in rows[0])
    if all(isinstance(row, list) for row in rows):
        return any(all(row[at : at + 1] == [None] for row in rows) for at in range(len(rows[0])))
    return None in rows


def is_doubtful(compiled: ParsedResult, selected: Json) -> bool:
    """Whether a slip may be behind this answer, which is then worth a walk to find out."""
    nodes = nodes_of(compiled.parsed)
    if any(is_comparison(node) or node["type"] == "not_expression" for node in nodes):
        return True
    if selected in (0, {}) or (isinstance(selected, dict) and list(selected) == ["null"]):
        return True
    if not any(node["type"].startswith("multi_select") for node in nodes):
        return False
    lists = [selected] if isinstance(selected, list) else [[selected]]
    lists += [inner for inner in selected.values() if isinstance(inner, list)] if isinstance(selected, dict) else []
    return any(_has_null_column(rows) for rows in lists if rows)


def _paths(value: Json, depth: int = 0) -> Iterator[str]:
    """The ways from an object to the objects and lists in it."""
    for key, inner in value.items() if isinstance(value, dict) and depth < 3 else ():
        if isinstance(inner, dict | list):
            yield as_name(key)
            yield from (f"{as_name(key)}.{path}" for path in _paths(inner, depth + 1))


def _guesses(expression: str, miss: Miss) -> Iterator[tuple[str, str]]:
    """Slips that would explain the miss, each with the expression mended."""
    if miss.clash:
        yield from (("", guess) for guess in type_slips.guesses(expression, miss))
        return
    if miss.node:
        for gap in re.finditer(r"(?:,|\bmap\()\s*", expression):
            yield "", f"{expression[: gap.end()]}&{expression[gap.end() :]}"
        return
    name = miss.name
    token = rf'(?<![\w"]){re.escape(name)}(?![\w"(]|\s*:)|"{re.escape(name)}"(?!\s*:)'

    def instead(text: str, pattern: str = token) -> str:
        return replaced(expression, pattern, text.replace("\\", r"\\"))

    if miss.is_operand and name in ("true", "false"):
        yield f"{name} goes in backticks", instead(f"`{name}`")
    elif miss.is_operand:
        slip = "double quotes name a field" if f'"{name}"' in expression else "a bare word names a field"
        yield f"{slip}, and a string takes single quotes", instead(as_string(name))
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
                yield slip, instead(way + as_name(name)).replace(".[].", "[].")
        if path and not name:
            yield slip, path + expression if expression.startswith("[") else instead(path, "@")
            yield slip, instead(f".{path}[", r"(?<=\w)\[")
            yield slip, instead(f"({path}[", r"\(\[")
    if name:
        for near in suggest(name, keys(miss.among)):
            yield "", instead(as_name(near))
        if isinstance(miss.among[0], list):
            yield "", instead("", rf"(?:{token})(?=\[)")
            yield "", instead("@", rf"(?<=\()(?:{token})")
    else:
        yield "", instead("", r"^\[\*?\]\.|(?<=\w)\[[*0]?\]")


def _sample(value: Json, depth: int = 0) -> Json:
    if isinstance(value, dict) and depth < 4:
        return {key: _sample(inner, depth + 1) for key, inner in value.items()}
    return value[:_SAMPLE] if isinstance(value, list) else value


def _mended(
    expression: str, miss: Miss, value: Json, budget: Iterator[int], left_steps: int = 3
) -> Iterator[tuple[str, str, bool]]:
    """The guesses that have no miss left, since one slip often comes with another, and whether each finds something."""
    unfinished = []
    tried = {expression}
    sample = _sample(value)
    for slip, guess in _guesses(expression, miss):
        if guess in tried:
            continue
        tried.add(guess)
        if next(budget, None) is None:
            break
        with contextlib.suppress(UsageError, *MISFITS):
            compiled = compile_selection(guess)
            if left := next(misses(compiled.parsed, sample), None):
                unfinished += [] if left.is_like(miss) else [(slip, guess, left)]
            else:
                yield slip, guess, not (is_hollow(search(compiled, value)) or unmatched(compiled.parsed, value))
    for slip, guess, left in unfinished if left_steps > 1 else ():
        for _, further, finds in _mended(guess, left, value, budget, left_steps - 1):
            yield slip, further, finds


def _best(expression: str, miss: Miss, value: Json, must_find: bool) -> tuple[str, str]:
    """The first guess that finds something; else the first slip, with its guess only if that need not."""
    fallback = None
    for slip, guess, finds in _mended(expression, miss, value, iter(range(_GUESSES))):
        if finds:
            return slip, guess
        fallback = fallback or (slip, "" if must_find else guess)
    return fallback or ("", "")


def _names_in(value: Json, depth: int = 0) -> set[str]:
    """The keys at any level near the top."""
    if isinstance(value, list):
        return {name for item in value[:5] for name in _names_in(item, depth + 1)} if depth < 6 else set()
    if isinstance(value, dict) and depth < 6:
        return {*value, *(name for inner in value.values() for name in _names_in(inner, depth + 1))}
    return set()


def _real(values: list[Json]) -> str:
    if names := keys(items(values)):
        return f"a list of objects with {listed(names)}"
    if names := keys(values):
        may_wrap = len(values) == 1 and len(names) <= _WRAPPER_KEYS
        return outline(values[0]) if may_wrap else f"{{{listed(names, ', ')}}}"
    return kind(values[0])


def _slip(expression: str, miss: Miss, value: Json, *, must_find: bool = True) -> Slip:
    slip, mended = "", ""
    if len(expression) <= _LONGEST:
        slip, mended = _best(expression.strip(), miss, value, must_find)
    advice = f"try {mended}" if mended and clipped(mended, _LONGEST) == mended else ""
    if miss.node:
        return Slip(miss.clash or f"the key of {miss.node['value']}() needs &", advice)
    if miss.is_operand and slip:
        return Slip(slip, advice)  # the fields are beside the point
    real = clipped(_real(miss.among), 440)
    cause = f"no field {clipped(miss.name, 40)} in {real}" if miss.name else f"{real} is no list"
    return Slip(f"{cause}; {slip}" if slip else cause, advice)


def find(compiled: ParsedResult, value: Json) -> Slip | None:
    """The first step of the expression that nothing in the value can take."""
    miss = next(misses(compiled.parsed, value), None)
    return _slip(compiled.expression, miss, value) if miss else None


def in_every(compiled: ParsedResult, batches: Iterable[Json]) -> Slip | None:
    """The same for a value that comes in parts."""
    common: list[Miss] = []
    kept: list[tuple[Json, list[Miss]]] = []
    for batch in batches:
        found = list(misses(compiled.parsed, batch))
        if not (common := [miss for miss in (common if kept else found) if any(map(miss.is_like, found))]):
            return None
        if len(kept) < _BATCHES:
            kept.append((batch, found))
    slip = None
    for batch, found in kept:  # a guess may find nothing in the first
        slip = _slip(compiled.expression, next(filter(common[0].is_like, found)), batch)
        if slip.advice:
            break
    return slip


def counted_keys(compiled: ParsedResult, value: Json) -> Slip | None:
    """`length(@)` of a list's wrapper, whose answer would pass for the number of items."""
    if not any(is_call(node, "length") for node in nodes_of(compiled.parsed)) or not (way := way_to_list(value)):
        return None
    for node, values, _ in steps(compiled.parsed, [value]):
        if is_call(node, "length") and values[0] is value and node["children"][0]["type"] == "current":
            return Slip("that counts keys", f"try length({clipped('.'.join(map(as_name, way)), _LONGEST)})")
    return None


def slip_in(expression: str, value: Json) -> str:
    """Why the expression cannot mean what its writer meant of a plain value; empty if it can. Bad syntax raises."""
    compiled = compile_selection(expression)
    form = select(compiled, value).form
    if form == [] or not (miss := next(misses(compiled.parsed, form), None)):
        return ""
    # A condition that is waited for is rightly false for now.
    return "; ".join(filter(None, _slip(expression, miss, form, must_find=False)))


def has_quoted_string(expression: str, value: Json) -> bool:
    """Whether a side of a comparison is a double-quoted name that is no field there. Bad syntax raises."""
    compiled = compile_selection(expression)
    form = select(compiled, value).form
    quoted = {compile_selection(text).parsed["value"] for text in re.findall(QUOTED, expression) if text[0] == '"'}
    reaching = {id(step.node): step.values for step in steps(compiled.parsed, [form])}
    for node in filter(is_comparison, nodes_of(compiled.parsed)):
        names = {side["value"] for side in node["children"] if side["type"] == "field"} & quoted
        if names.difference(keys(reaching[id(node)]) if id(node) in reaching else _names_in(form)):
            return True
    return False
