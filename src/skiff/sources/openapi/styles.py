"""How a value is written in a path, a query, a header or a cookie: the `style` and `explode` table."""

from __future__ import annotations

import re
from urllib.parse import quote

from skiff.base import jsonio
from skiff.operations.json_comparison import decimal
from skiff.sources.openapi.media import is_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from skiff.base.json_types import Json
    from skiff.sources.openapi.plans import Style

    Escape = Callable[[str], str]

_LARGEST_INTEGER = 2**256  # a whole number past any integer type keeps its exponent
_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def plain(value: Json) -> str:
    """A value as text. What a style has no spelling for, such as an object in a list, is JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and abs(value) < _LARGEST_INTEGER and value.is_integer():
        value = int(decimal(value))
    return "" if value is None else jsonio.dumps(value)


def escaped(text: str, safe: str = "") -> str:
    return quote(text, safe, errors="surrogateescape")


def escaper(rule: Style, reserved: str) -> Escape:
    """`reserved` is what allowReserved lets through: the characters that cannot end the value where it stands."""
    if not rule.get("allowReserved"):
        return escaped
    return lambda text: re.sub(r"%25(?=[0-9A-Fa-f]{2})", "%", escaped(text, reserved))


def _serialised(rule: Style, value: Json) -> Json:
    """A parameter with a media type in place of a style is one piece of text."""
    if "contentType" not in rule:
        return value
    return jsonio.dumps(value) if is_json(rule["contentType"]) else plain(value)


def _joined(rule: Style, value: Json, escape: Escape) -> str:
    items = [part for pair in value.items() for part in pair] if isinstance(value, dict) else value
    delimiter = escape(_DELIMITERS[rule["style"]]) if rule["style"] in _DELIMITERS else ","
    return delimiter.join(escape(plain(item)) for item in (items if isinstance(items, list) else [items]))


def _deep(name: str, value: Json) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _deep(f"{name}[{key}]", inner)
    else:
        yield name, plain(value)


def pairs(rule: Style, value: Json, escape: Escape) -> list[tuple[str, str]]:
    """Names, not yet escaped, with their escaped values: for a query, a form, cookies or matrix parameters."""
    name, value = rule["name"], _serialised(rule, value)
    if rule["style"] == "deepObject":
        return [(key, escape(text)) for key, text in _deep(name, value)]
    if not rule["explode"] or not isinstance(value, dict | list):
        return [(name, _joined(rule, value, escape))]
    members = value.items() if isinstance(value, dict) else [(name, value)]
    return [
        (key, escape(plain(item))) for key, held in members for item in (held if isinstance(held, list) else [held])
    ]


def query(rule: Style, value: Json) -> list[str]:
    return [f"{escaped(name)}={text}" for name, text in pairs(rule, value, escaper(rule, ":/?@!$'()*,;="))]


def inline(rule: Style, value: Json, escape: Escape) -> str:
    """The text that stands for a value in a path or a header."""
    if rule["style"] == "matrix":
        return "".join(f";{escape(name)}{text and '='}{text}" for name, text in pairs(rule, value, escape))
    value = _serialised(rule, value)
    prefix = "." if rule["style"] == "label" else ""
    if not rule["explode"] or not isinstance(value, dict | list):
        return prefix + _joined(rule, value, escape)
    if isinstance(value, dict):
        return prefix + (prefix or ",").join(f"{escape(key)}={escape(plain(item))}" for key, item in value.items())
    return prefix + (prefix or ",").join(escape(plain(item)) for item in value)
