"""Guessing what was meant by a comparison of types that never match. The caller checks the guess."""

from __future__ import annotations

import re
from collections.abc import Iterator

import jmespath

from skiff.base import jsonio
from skiff.base.json_types import Json
from skiff.output.misses import Miss, items, results
from skiff.output.syntax_slips import QUOTED, as_name, as_string

_SIDE = rf"(?:{QUOTED}|[\w.@]|\[[-*\d]*\])+"
_COMPARISON = re.compile(
    rf"contains\(\s*(?P<list>{_SIDE})\s*,\s*(?P<item>{_SIDE})\s*\)"
    rf"|(?P<left>{_SIDE})\s*(?P<sign>[=!<>]=|[<>])\s*(?P<right>{_SIDE})"
)
_DEPTH = 3


def _written(expression: str, miss: Miss) -> re.Match[str] | None:
    """The tree keeps no positions, so the comparison is known by parsing to the same node."""
    for found in _COMPARISON.finditer(expression):
        try:
            if jmespath.compile(found[0]).parsed == miss.node:
                return found
        except ValueError:
            continue
    return None


def _ways(value: Json, wanted: Json, depth: int = 0) -> Iterator[str]:
    """The paths from a value to where it holds the wanted one."""
    if isinstance(value, dict) and depth < _DEPTH:
        for key, inner in value.items():
            yield from (f".{as_name(key)}{way}" for way in _ways(inner, wanted, depth + 1))
    elif isinstance(value, list) and depth < _DEPTH:
        yield from (f"[]{way}" for item in items([value]) for way in _ways(item, wanted, depth + 1))
    elif value == wanted:
        yield ""


def _retyped(literal: Json) -> Iterator[str]:
    if not isinstance(literal, str):
        yield as_string(jsonio.dumps(literal))
    elif re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?|true|false", literal):
        yield f"`{literal}`"


def _comparisons(found: re.Match[str], miss: Miss) -> Iterator[str]:
    sides = [found["left"] or found["list"], found["right"] or found["item"]]
    at = next((at for at in (1, 0) if miss.node["children"][at]["type"] == "literal"), None)
    if at is None:
        return
    literal, subject, sign = miss.node["children"][at]["value"], sides[1 - at], found["sign"]
    side = ("left", "right")[at] if sign else ("list", "item")[at]
    for retyped in _retyped(literal):
        yield found.string[found.start() : found.start(side)] + retyped + found.string[found.end(side) : found.end()]
    values = results(miss.node["children"][1 - at], miss.among)
    for way in dict.fromkeys(way for value in values for way in _ways(value, literal)):
        if "[]" not in way:
            yield f"{subject}{way}{sign or '=='}{sides[at]}" if at else f"{sides[at]}{sign or '=='}{subject}{way}"
        elif sign in (None, "==", "!="):
            is_projected = subject.count("[]") + subject.count("[*]") and way.startswith("[].")
            path = subject + (way[2:] if is_projected else way.removesuffix("[]"))
            for fallback in ("", " || `[]`"):  # contains() refuses null
                yield f"{'!' if sign == '!=' else ''}contains({path}{fallback},{sides[at]})"


def guesses(expression: str, miss: Miss) -> Iterator[str]:
    if found := _written(expression, miss):
        for comparison in _comparisons(found, miss):
            yield expression[: found.start()] + comparison + expression[found.end() :]
