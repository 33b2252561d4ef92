"""YAML read as JSON would be: `on`, `no`, `007` and dates stay strings, and every key is a string."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import yaml

from skiff.base import limits
from skiff.base.json_types import Json

if TYPE_CHECKING:
    from yaml._yaml import Mark as CMark

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,999})|0o[0-7]{1,999}|0x[0-9a-fA-F]{1,999}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_NODE_BYTES = 4  # the quotes and separators that a value takes once it is written out
_MERGE = object()
_NO_KEY = object()


def _scalar(event: yaml.ScalarEvent) -> Json:
    text = event.value
    if not (event.implicit[0] if event.tag is None else event.tag in _TYPED_TAGS):
        return text
    if text in _WORDS:
        return _WORDS[text]
    if text[0] in "+-.0123456789":
        if _INTEGER.fullmatch(text):
            return int(text, 0)
        if _FLOAT.fullmatch(text) and math.isfinite(number := float(text)):
            return number
    return text


class _Collection:
    """A mapping or sequence that is still being read."""

    __slots__ = ("value", "anchor", "start", "height", "key")

    def __init__(self, value: Json, anchor: str | None, start: int) -> None:
        self.value = value
        self.anchor = anchor
        self.start = start  # the document's expanded size before it
        self.height = 1
        self.key: object = _NO_KEY

    def add(self, value: Json, event: yaml.Event) -> None:
        if type(self.value) is list:
            self.value.append(value)
        elif self.key is _NO_KEY:
            if type(event) is yaml.ScalarEvent:
                self.key = _MERGE if event.value == "<<" and event.implicit[0] else event.value
            elif isinstance(value, dict | list):
                raise _invalid("a key is not text", event.start_mark)
            else:
                self.key = str(value)
        else:
            if self.key is not _MERGE:
                self.value[self.key] = value
            else:
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, dict):
                        raise _invalid("<< takes mappings", event.start_mark)
                    self.value.update({key: inner for key, inner in merged.items() if key not in self.value})
            self.key = _NO_KEY


def _invalid(problem: str, mark: yaml.Mark | CMark | None) -> ValueError:
    return ValueError(f"{problem} (line {mark.line + 1}, column {mark.column + 1})" if mark else problem)


def _build(next_event: Callable[[], yaml.Event], what: str, limit: int) -> list[Json]:
    """The documents of a stream. PyYAML's own composer recurses in C, which deep input would crash."""
    stack = [_Collection([], None, 0)]
    anchors: dict[str, tuple[Json, int, int]] = {}  # value, expanded size, height
    size = aliased = 0
    while type(event := next_event()) is not yaml.StreamEndEvent:
        start = size
        if type(event) is yaml.ScalarEvent:
            value, anchor, height = _scalar(event), event.anchor, 0
            size += len(event.value) + _NODE_BYTES
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > limits.NESTING:
                raise limits.too_deep(what)
            stack.append(_Collection({} if type(event) is yaml.MappingStartEvent else [], event.anchor, size))
            size += _NODE_BYTES
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            done = stack.pop()
            value, anchor, height, start = done.value, done.anchor, done.height, done.start
        elif type(event) is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise _invalid(f"the alias *{event.anchor} is undefined or inside its own anchor", event.start_mark)
            (value, length, height), anchor = anchors[event.anchor], None
            size += length
            aliased += length
            if aliased > limit:
                raise limits.too_large(f"{what}, with its YAML aliases expanded,", limit)
            if len(stack) - 1 + height > limits.NESTING:
                raise limits.too_deep(what)
        else:
            continue
        if anchor:
            anchors[anchor] = value, size - start, height
        parent = stack[-1]
        parent.add(value, event)
        if height >= parent.height:
            parent.height = height + 1
    return [document for document in stack[0].value if document is not None]


def load(text: str | bytes, what: str, limit: int = limits.SPEC_BYTES) -> Json:
    """The one document in `text`; None if it is empty. Aliases may expand to `limit` bytes.

    Raises ValueError, as `jsonio.loads` does, or a LimitError that names `what`.
    """
    try:
        documents = _build(getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text).get_event, what, limit)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and may meet a limit of its own first
            raise limits.too_deep(what) from None
        raise _invalid(str(error.problem), error.problem_mark) from None
    except yaml.reader.ReaderError as error:
        raise ValueError(f"{error.reason} (at byte {error.position})") from None
    if len(documents) > 1:
        raise ValueError("it holds more than one document")
    return documents[0] if documents else None
