"""A reply's content as values, for the output options that need them."""

from __future__ import annotations

import json
import math
import os
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from skiff.base.text import encode
from skiff.domain.output.compact import compact_json
from skiff.domain.output.reply import Blob, Text
from skiff.domain.output.spool import save_binary

if TYPE_CHECKING:
    from skiff.base.context import Context


def _number(text: str) -> float | Decimal:
    """A double where that holds every digit."""
    if len(text) <= 15 and "e" not in text.lower():
        return float(text)
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else Decimal(text)


def plain(ctx: Context, value: Any, *, parse: bool = True) -> Any:
    """Texts parsed where they can be, binary content saved to files, and null for what JSON has no number for."""
    if isinstance(value, Text) and parse:
        try:
            return json.loads(value.string().removeprefix("\ufeff"), parse_float=_number, parse_constant=int)
        except (ValueError, RecursionError, ArithmeticError):
            return value.string()
    if isinstance(value, Blob):
        return value.facts | save_binary(ctx, [value.data], value.media_type)
    if isinstance(value, dict):
        return {key: plain(ctx, inner, parse=parse) for key, inner in value.items()}
    if isinstance(value, list):
        return [plain(ctx, inner, parse=parse) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def dumps(ctx: Context, value: Any, pretty: bool) -> list[bytes]:
    """The encoder cannot write a number or a JSON text as given, so a mark holds the place of each."""
    mark = os.urandom(8).hex()
    held: list[list[bytes]] = []

    def place(item: Decimal | Text) -> str:
        pieces = [str(item).encode()] if isinstance(item, Decimal) else compact_json(item.utf8())
        if pieces is None:
            assert isinstance(item, Text)
            return item.string()
        held.append(pieces)
        return mark

    layout: dict[str, Any] = {"indent": 2} if pretty else {"separators": (",", ":")}
    text = json.dumps(plain(ctx, value, parse=pretty), ensure_ascii=False, default=place, **layout)
    chunks = []
    for between, pieces in zip(text.split(f'"{mark}"'), [*held, []], strict=True):
        chunks += [encode(between), *pieces]
    return list(filter(None, chunks))
