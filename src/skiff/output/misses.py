"""Walking an expression over a value, to find the steps that cannot do what they seem to."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from skiff.base.json_types import Json
from skiff.output.selecting import MISFITS, Node, evaluate, is_truthy
from skiff.output.wording import kind

_CHAINS = ("subexpression", "index_expression", "pipe")
_PROJECTIONS = ("projection", "filter_projection", "value_projection")
_KEY_ARGUMENT = {"map": 0, **dict.fromkeys(("count_by", "group_by", "sort_by", "min_by", "max_by"), 1)}


class Step(NamedTuple):
    node: Node
    values: list[Json]  # those that reach it
    is_operand: bool  # it stands where a value usually does


class Miss(NamedTuple):
    """A step that none of the values which reach it can take."""

    name: str  # the field; empty where a list was needed, or for a fault of the node
    among: list[Json]
    is_operand: bool = False
    node: Node = None  # a comparison of types that never match, or a call that lacks its &
    clash: str = ""  # those types, in words

    def is_like(self, other: Miss) -> bool:
        return (self.name, self.node) == (other.name, other.node)


def results(node: Node, values: list[Json]) -> list[Json]:
    found = []
    for value in values:
        with contextlib.suppress(*MISFITS):
            found.append(evaluate(node, value))
    return [result for result in found if result is not None]


def items(values: list[Json]) -> list[Json]:
    return [item for value in values if isinstance(value, list) for item in value if item is not None]


def keys(values: list[Json]) -> list[str]:
    return list({key: None for value in values if isinstance(value, dict) for key in value})


def is_call(node: Node, function: str) -> bool:
    return bool(node["type"] == "function_expression" and node["value"] == function)


def is_comparison(node: Node) -> bool:
    return node["type"] == "comparator" or (is_call(node, "contains") and len(node["children"]) == 2)


def _over(node: Node, values: list[Json]) -> list[Json]:
    """What a projection, or a function with an &key, goes through."""
    children = node["children"]
    if node["type"] == "function_expression":
        given = [child for child in children if child["type"] != "expref"]
        return results(given[0], values) if 0 < len(given) < len(children) else []
    over = results(children[0], values)
    if node["type"] == "value_projection":
        return [list(each.values()) for each in over if isinstance(each, dict)]
    return over


def _lacks_ampersand(node: Node) -> bool:
    at = _KEY_ARGUMENT.get(node["value"]) if node["type"] == "function_expression" else None
    return at is not None and len(node["children"]) == 2 and node["children"][at]["type"] != "expref"


def steps(node: Node, values: list[Json], is_operand: bool = False) -> Iterator[Step]:
    """Each node that some value reaches, after the nodes inside it."""
    form, children = node["type"], node["children"]
    if not values:
        return
    if form in _CHAINS:
        passed = values
        for child in children:
            yield from steps(child, passed)
            passed = results(child, passed)
    elif form in _PROJECTIONS:
        yield from steps(children[0], values)
        inner = items(_over(node, values))
        for child in reversed(children[1:]):  # a filter's condition comes last in the tree
            yield from steps(child, inner)
    elif form == "function_expression":
        given = [child for child in children if child["type"] != "expref" and not _lacks_ampersand(node)]
        for number, child in enumerate(given):
            yield from steps(child, values, number > 0)
        for child in (child for child in children if child["type"] == "expref"):
            yield from steps(child, items(_over(node, values)))
    elif form != "slice":  # whose children are numbers
        for number, child in enumerate(children):
            is_right = form == "comparator" and number == 1
            if not (is_right and child.get("value") == "null"):  # a bare null does what it seems to
                yield from steps(child, values, is_right)
    yield Step(node, values, is_operand)


def _clash(node: Node, values: list[Json]) -> str:
    """The types of a comparison's sides, if they share none. Null fits any type."""
    left, right = (results(child, values) for child in node["children"])
    if node["type"] != "comparator":  # contains() compares a list's items, or searches a text
        left = items(left) + [each for each in left if isinstance(each, str)]
    ours, theirs = set(map(kind, left)), set(map(kind, right))
    if not (ours and theirs and ours.isdisjoint(theirs)):
        return ""
    return f"{' or '.join(sorted(ours))} is compared with {' or '.join(sorted(theirs))}, which never matches"


def misses(root: Node, value: Json) -> Iterator[Miss]:
    for node, values, is_operand in steps(root, [value]):
        form = node["type"]
        if form == "field":
            if not any(isinstance(each, dict) and node["value"] in each for each in values):
                yield Miss(node["value"], values, is_operand)
        elif _lacks_ampersand(node):
            yield Miss("", values, node=node)
        elif is_comparison(node):
            if clash := _clash(node, values):
                yield Miss("", values, node=node, clash=clash)
        elif form in ("index", "slice", "flatten", "function_expression", *_PROJECTIONS):
            over = values if form in ("index", "slice") else _over(node, values)
            if over and not any(isinstance(each, list) for each in over):
                yield Miss("", over)


def unmatched(root: Node, value: Json) -> int:
    """How many items were given to the first filter that keeps none; 0 if there is no such filter."""
    for node, values, _ in steps(root, [value]):
        given = items(_over(node, values)) if node["type"] == "filter_projection" else []
        if given and not any(map(is_truthy, results(node["children"][2], given))):
            return len(given)
    return 0
