"""A stdio server whose tools all answer with how it was started. It needs no SDK, so it starts at once."""

import json
import os
import sys

TOOLS = [
    {"name": name, "description": f"Report how the server was started, as {name}.", "inputSchema": {"type": "object"}}
    for name in ("report", "read", "write")
]

for line in sys.stdin:
    request = json.loads(line)
    started = {"arguments": sys.argv[1:], "folder": os.getcwd(), "files": sorted(os.listdir()), "env": dict(os.environ)}
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "reporter", "version": "1"},
        },
        "tools/list": {"tools": TOOLS},
        "tools/call": {"content": [{"type": "text", "text": json.dumps(started)}]},
    }
    if "id" in request:
        result = results.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
