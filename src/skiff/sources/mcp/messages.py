"""Reading JSON-RPC messages with every digit of their numbers, which the SDK's own parser would round."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

import mcp_types as types

from skiff.base import jsonio
from skiff.base.json_types import JsonObject

_SDK_ADAPTER = types.jsonrpc_message_adapter
# Python's servers write NaN.
_DECODER = json.JSONDecoder(parse_float=jsonio.exact_number, parse_constant=lambda _: None)
_MAY_ROUND = r"[:,\[]\s*+-?\d++(?:\.\d{8}|(?<=\d{8})\.|(?:\.\d++)?[eE])"
_MOST_FALSE_STARTS = 200


def validated(data: object) -> types.JSONRPCMessage:
    return _SDK_ADAPTER.validate_python(data, by_name=False)


def objects_in(line: str) -> Iterator[JsonObject]:
    """The JSON objects on a line. A log line without its newline may stand before one, braces and all."""
    at, failures = line.find("{"), 0
    while at >= 0 and failures < _MOST_FALSE_STARTS:
        try:
            found, at = _DECODER.raw_decode(line, at)
        except ValueError:
            at, failures = at + 1, failures + 1
        else:
            yield found
        at = line.find("{", at)


class _ExactAdapter:
    def validate_json(self, text: str | bytes, *, by_name: bool) -> types.JSONRPCMessage:
        if re.search(_MAY_ROUND, text) if isinstance(text, str) else re.search(_MAY_ROUND.encode(), text):
            try:
                return validated(_DECODER.decode(text if isinstance(text, str) else text.decode()))
            except (ValueError, RecursionError):  # the SDK wants such an error in its own parser's words
                pass
        return _SDK_ADAPTER.validate_json(text, by_name=by_name)

    def __getattr__(self, name: str) -> object:
        return getattr(_SDK_ADAPTER, name)


def keep_digits(*holders: object) -> None:
    """Have the SDK's transports parse exactly. They take no parser, so it replaces theirs in `holders`."""
    for holder in (types, *holders):
        vars(holder)["jsonrpc_message_adapter"] = _ExactAdapter()
