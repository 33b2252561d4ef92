"""A stdio server with one of everything, and fixed answers."""

import json
import sys

TAGS = {"type": "array", "items": {"enum": ["work", "home"]}}
ADD = {"text": {"type": "string", "description": "What to remember."}, "tags": TAGS, "pinned": {"type": "boolean"}}
TOOLS = [
    {
        "name": "add_note",
        "description": "Add a note. It is kept until it is deleted.",
        "inputSchema": {"type": "object", "properties": ADD, "required": ["text"]},
    },
    {
        "name": "read_note",
        "description": "Read a note.",
        "inputSchema": {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]},
        "annotations": {"readOnlyHint": True},
    },
]
SKILL = "skill://tidy/SKILL.md"
FRONT = {"name": "tidy", "description": "Tidy old notes."}
TEXTS = {"note://1": "Buy rope.", SKILL: "---\nname: tidy\ndescription: Tidy old notes.\n---\nOldest first.\n"}
FEATURES = {"tools": {}, "resources": {}, "prompts": {}, "extensions": {"io.modelcontextprotocol/skills": {}}}


def call(name, arguments):
    if name == "read_note":
        return {"content": [{"type": "text", "text": f"no note has the id {arguments['id']}"}], "isError": True}
    return {"content": [{"type": "text", "text": json.dumps({"id": 2, **arguments})}]}


ANSWERS = {
    "server/discover": lambda _: {"supportedVersions": ["2026-07-28"], "capabilities": FEATURES},
    "tools/list": lambda _: {"tools": TOOLS},
    "tools/call": lambda asked: call(asked["name"], asked["arguments"]),
    "resources/list": lambda _: {"resources": [{"uri": "note://1", "name": "first", "description": "The first."}]},
    "resources/templates/list": lambda _: {"resourceTemplates": [{"uriTemplate": "note://{id}", "name": "note"}]},
    "resources/read": lambda asked: {"contents": [{"uri": asked["uri"], "text": TEXTS[asked["uri"]]}]},
    "prompts/list": lambda _: {
        "prompts": [
            {"name": "review", "description": "Review notes.", "arguments": [{"name": "tag", "required": True}]}
        ]
    },
    "prompts/get": lambda asked: {
        "messages": [
            {"role": "user", "content": {"type": "text", "text": f"Review {asked['arguments']['tag']} notes."}}
        ]
    },
    "skills/list": lambda _: {"skills": [{"uri": SKILL, "frontmatter": FRONT, "resources": "dynamic"}]},
}

for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        answer = {"error": {"code": -32601, "message": "no such method"}}
        if request["method"] in ANSWERS:
            result = ANSWERS[request["method"]](request.get("params"))
            answer = {"result": result | {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
