"""`--paginate` for MCP tools."""

import json

import pytest

from support.mcp_over_http import Responder, text

ROWS = [{"id": n} for n in range(7)]


def by_cursor(arguments):
    at = int(arguments.get("cursor", "c0")[1:])
    return text(json.dumps({"items": ROWS[at : at + 3]} | ({"nextCursor": f"c{at + 3}"} if at + 3 < 7 else {})))


def by_page(arguments):
    at = (arguments.get("page", 1) - 1) * 3
    return {"content": [{"type": "text", "text": json.dumps(row)} for row in ROWS[at : at + 3]]}


def by_offset(arguments):
    at = arguments.get("offset", 0)
    return text("Some rows") | {"structuredContent": {"items": ROWS[at : at + 3], "total": 7}}


@pytest.fixture
def tool(skiff, serve):
    def call(answer, parameter, *options, read_only=True, **expected):
        call.responder = Responder(lambda request: json.dumps(answer(request.json["params"].get("arguments") or {})))
        schema = {
            "type": "object",
            "properties": {parameter: {"type": "string" if parameter == "cursor" else "integer"}},
        }
        tools = [{"name": "go", "inputSchema": schema, "annotations": {"readOnlyHint": read_only}}]

        def respond(request):
            if request.body and request.json["method"] == "tools/list":
                return {"jsonrpc": "2.0", "id": request.json["id"], "result": {"tools": tools}}
            return call.responder(request)

        return skiff("--mcp", f"{serve(respond).url}/mcp", *options, "go", **expected)

    return call


@pytest.mark.parametrize(
    ("answer", "parameter", "whole"),
    [
        (by_cursor, "cursor", {"items": ROWS}),
        (by_page, "page", ROWS),
        (by_offset, "offset", {"items": ROWS, "total": 7}),
    ],
)
def test_a_reading_tool_is_paged(tool, answer, parameter, whole):
    assert tool(answer, parameter, "--paginate").json == whole


def test_more_is_mentioned(tool):
    assert "--paginate" in tool(by_cursor, "cursor").err


def test_a_tool_that_may_write_is_called_once(tool):
    assert "incomplete" in tool(by_cursor, "cursor", "--paginate", read_only=False, status=1).err
    assert tool.responder.calls == 1


def test_prose_is_not_taken_for_the_whole_list(tool):
    assert tool(lambda _: text("one, two"), "page", "--paginate", status=1).out == "one, two\n"
