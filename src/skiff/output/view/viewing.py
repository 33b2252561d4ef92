"""The view of a result: what identifies each thing in it, gives its state and tells it from the others."""

from typing import NamedTuple

from skiff.base.json_types import Json
from skiff.output.view import roles
from skiff.output.view.blobs import text_without_base64, without_base64
from skiff.output.view.layout import Layout, Place
from skiff.output.view.summary import Summary
from skiff.output.view.writing import counted, inline, size

__all__ = ["View", "text_without_base64", "view", "without_base64"]

_SUMMARY = 300


class View(NamedTuple):
    text: str
    summary: str  # the true count, and what the text leaves out


def view(value: Json, limit: int = 8000) -> View:
    """Text and summary are together at most `limit` bytes, which should be 200 or more."""
    summary = Summary()
    room = limit - min(_SUMMARY, max(limit // 4, 100))
    if roles.is_scalar(value) or not value:
        text, whole = inline(value, room)
        summary.count = _count(value)
        if not whole:
            summary.shorten(())
    else:
        lines, count = Layout(summary).block(value, room, Place())
        text = "\n".join(lines)
        summary.count = count or summary.count or _count(value)
    return View(text, summary.line(min(_SUMMARY, limit - size(text))))


def _count(value: Json) -> str:
    if isinstance(value, str):
        return counted(len(value), "char")
    if roles.is_scalar(value):
        return "1 value"
    return counted(len(value), "item" if isinstance(value, list) else "field")
