"""A tool's results as pages, for `--paginate`."""

from skiff.base import jsonio
from skiff.base.json_types import JsonObject
from skiff.base.text import encode
from skiff.output.reply import Reply, Text
from skiff.output.spans import whole
from skiff.sources.mcp.content import objects
from skiff.sources.paging.page import Page


class ToolPages:
    """Reads the results of one run, since the first shows how to take the later ones."""

    def __init__(self) -> None:
        self._has_block_a_row = False

    def _data(self, result: JsonObject) -> bytes | None:
        blocks, structured = objects(result.get("content")), result.get("structuredContent")
        texts = [encode(block["text"]) for block in blocks if isinstance(block.get("text"), str)]
        if len(texts) < len(blocks):
            return None
        # SDKs wrap a tool's string in an object, and that string is often the JSON.
        is_wrapped = isinstance(structured, dict) and [type(inner) for inner in structured.values()] == [str]
        if structured is not None and not (is_wrapped and texts):
            return encode(jsonio.dumps(structured))
        if (len(texts) > 1 or self._has_block_a_row) and all(map(whole, texts)):
            self._has_block_a_row = True
            return b"[" + b",".join(texts) + b"]"
        return b"\n".join(texts)

    def page(self, result: JsonObject, reply: Reply) -> Page:
        # Some servers put the cursor beside the content, where the protocol's own lists have it.
        cursors = [holder.get("nextCursor") for holder in objects([result, result.get("_meta")])]
        cursor = next((each for each in cursors if isinstance(each, str)), None)
        headers = {} if cursor is None else {"next-cursor": cursor}
        return Page(reply, None if reply.error else self._data(result), headers)


def joined_envelope(last: Reply, content: Text) -> JsonObject:
    """The last page's result, with all the pages in place of its own content."""
    result = (last.envelope or {}) | {"content": [{"type": "text", "text": content.string()}]}
    return result | ({"structuredContent": content} if "structuredContent" in result else {})
