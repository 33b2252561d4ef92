"""Whole results, kept in the spool under short ids so that they can be selected again without a second call.

The file `STEM.kept` holds a JSON value's text, a NUL, and the result's text; either may be empty.
A batch's starts with a mark.
"""

import os

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.errors import NotFoundError
from skiff.base.json_types import Json, JsonObject
from skiff.base.limits import MEGABYTE
from skiff.base.text import encode
from skiff.output import private_files, values
from skiff.output.reply import Batch, Reply, Text
from skiff.output.unwrapping import unwrapped

_PREFIX = "r:"
_BATCH = b"\1"
_DIGITS = 6
_PRUNES_ONE_IN = 32  # looking at every file for each small result would cost more than the call


def is_id(name: str) -> bool:
    stem = name.removeprefix(_PREFIX)
    return stem != name and len(stem) == _DIGITS and not stem.strip("0123456789abcdef")


def results_of(outcomes: list[JsonObject]) -> list[Json]:
    """A batch as a reader sees it: the result or the error of each call that was made."""
    made = [outcome for outcome in outcomes if outcome["ok"] or outcome["error"]["kind"] != "not_sent"]
    return [_bare(outcome["result"]) if outcome["ok"] else {"error": outcome["error"]["message"]} for outcome in made]


def _bare(result: Json) -> Json:
    return unwrapped(result) if isinstance(result, dict) and list(result) == ["result"] else result


def _forms(ctx: Context, reply: Reply) -> list[bytes]:
    content, text = reply.content, b""
    if reply.text is not None:
        text = encode(reply.text if isinstance(reply.text, str) else values.lines(ctx, reply.text))
    elif isinstance(content, Text) and (reply.data is not None or not content.declared_json or b"\0" in content.utf8()):
        if reply.data is None:
            return [b"\0", content.utf8()]
        text = content.utf8()
    value = content if reply.data is None else reply.data
    return [*([value.utf8()] if isinstance(value, Text) else values.dumps(ctx, value, False)), b"\0", text]


def keep(ctx: Context, reply: Reply) -> str:
    """The words that load the result; none if there is nowhere to keep it."""
    if not reply.kept:
        try:
            chunks = [_BATCH if isinstance(reply, Batch) else b"", *_forms(ctx, reply)]
            prunes = sum(map(len, chunks)) > MEGABYTE or os.urandom(1)[0] % _PRUNES_ONE_IN == 0
            path = private_files.save(ctx, chunks, ".kept", digits=_DIGITS, prunes=prunes)
        except (private_files.UnsavedError, RecursionError):
            return ""
        reply.kept = _PREFIX + os.path.basename(path).removesuffix(".kept")
    return f"load {reply.kept}"


def load(ctx: Context, id: str, *, to_select: bool) -> Reply:
    """A batch is selected from in the shape that its view had."""
    for folder in private_files.folders(ctx):
        if os.path.isfile(path := f"{folder}/{id.removeprefix(_PREFIX)}.kept") and private_files.is_spool(ctx, folder):
            with open(path, "rb") as file:
                data, _, text = file.read().partition(b"\0")
            reply = Reply(Text(text))
            if data.startswith(_BATCH) and to_select:
                reply = Reply(results_of(jsonio.loads(data[1:], exact=True)))
            elif data:
                reply = Reply(
                    Text(data.removeprefix(_BATCH), declared_json=True), text=text.decode("utf-8", "replace") or None
                )
            reply.kept = id
            return reply
    raise NotFoundError(f"no result is kept as {id}", "results are kept for a day; a read can be made again")
