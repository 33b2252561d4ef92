"""A handshake-era MCP server over HTTP, as a `respond` function for a Loopback."""

import json


class Responder:
    """`call(request)` gives the text of a tools/call's result, as JSON."""

    def __init__(self, call=None):
        self.call = call or (lambda request: json.dumps(text(request.headers["Mcp-Session-Id"])))
        self.sessions = []
        self.calls = 0

    def __call__(self, request):
        if request.method != "POST":
            return 405, {}, ""
        message = request.json
        headers = {"Content-Type": "application/json"}
        if message["method"] == "initialize":
            self.sessions.append(f"s{request.port}-{len(self.sessions)}")
            headers["Mcp-Session-Id"] = self.sessions[-1]
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "x", "version": "1"}}
            result = json.dumps({"protocolVersion": "2025-06-18"} | about)
        elif request.headers["Mcp-Session-Id"] not in self.sessions:
            return refusal(request, 404 if request.headers["Mcp-Session-Id"] else 400, -32000)
        elif "id" not in message:
            return 202, {}, ""
        elif message["method"] == "tools/list":
            result = json.dumps({"tools": [{"name": "go", "inputSchema": {"type": "object"}}]})
        else:
            self.calls += 1
            result = self.call(request)
        return 200, headers, f'{{"jsonrpc":"2.0","id":{json.dumps(message["id"])},"result":{result}}}'


def text(value):
    return {"content": [{"type": "text", "text": value}]}


def refusal(request, status, code):
    return status, {}, {"jsonrpc": "2.0", "id": request.json.get("id"), "error": {"code": code, "message": "no"}}
