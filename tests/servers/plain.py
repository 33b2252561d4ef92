"""A handshake-era MCP server on stdio, without the SDK. Arguments such as `noisy` or `tools=3000` switch on quirks."""

import fcntl
import json
import os
import signal
import subprocess
import sys
import threading
import time

QUIRKS = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
STRING, NUMBER, INTEGER, BOOLEAN = ({"type": kind} for kind in ("string", "number", "integer", "boolean"))
EDIT = {"type": "object", "properties": {"oldText": STRING, "newText": STRING}, "required": ["oldText", "newText"]}
writing = threading.Lock()
answers = {}
counted = []


def tool(name, description, required=(), read_only=False, **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": {"readOnlyHint": read_only}}


TOOLS = [
    tool(
        "echo",
        "Return the arguments.",
        read_only=True,
        text=STRING,
        id=INTEGER,
        n=NUMBER,
        on=BOOLEAN | {"default": True},
    ),
    tool(
        "edit_file",
        "Edit a file.",
        ["path", "edits"],
        path=STRING,
        edits={"type": "array", "items": EDIT},
        dryRun=BOOLEAN,
    ),
    tool("delete_entities", "Delete entities."),
    tool("clash", "Has parameters named like skiff's options.", help=STRING, json=BOOLEAN, stdin=STRING),
    tool("count", "Count the calls so far.", tag=STRING),
    tool("about", "Say which process this is.", read_only=True),
    tool("sleep", "Wait, and report progress if asked.", ["seconds"], seconds=NUMBER, steps=INTEGER),
    tool("reply", "Answer with the given wire result.", ["result"], result={"type": "object"}),
    tool("big", "Return much text.", ["bytes"], bytes=INTEGER),
    tool("image", "Return a picture."),
    tool("fail", "Report an error.", text=STRING),
    tool("crash", "Exit during the call."),
    tool("ask", "Ask for a name."),
    tool("grow", "Add a tool, and say so.", quietly=BOOLEAN),
    *(tool(f"widget_{n}", f"Handle widget number {n}.", size=INTEGER) for n in range(int(QUIRKS.get("tools", 0)))),
]
if "local" in QUIRKS:
    TOOLS.append(tool(f"only_in_{os.path.basename(os.getcwd())}", "A tool of this folder."))
if "malformed" in QUIRKS:
    TOOLS[1:1] = [{"description": "no name"}, {"name": "odd", "inputSchema": 5}, {"name": "untyped", "inputSchema": {}}]


def record(line):
    if "log" in QUIRKS:
        with open(QUIRKS["log"], "a") as log:
            log.write(line + "\n")


def send(**message):
    with writing:
        if "noisy" in QUIRKS:
            sys.stdout.buffer.write(b'Listening...\n\xff\xfe not UTF-8\n{"level": "info"}\n\n')
        sys.stdout.buffer.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        sys.stdout.flush()


def text(value):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}]}


def call(name, arguments, token):
    if name == "count":
        counted.append(1)
        return text({"calls": len(counted), **arguments})
    if name == "about":
        return text({"pid": os.getpid(), "cwd": os.getcwd(), "env": dict(os.environ)})
    if name == "sleep":
        for step in range(steps := arguments.get("steps", 0)):
            time.sleep(arguments["seconds"] / steps)
            send(method="notifications/progress", params={"progressToken": token, "progress": step + 1, "total": steps})
        time.sleep(0 if steps else arguments["seconds"])
        return text("awake")
    if name == "fail" and "text" not in arguments and "quotes" in QUIRKS:
        return text(f"started with {sys.argv[1:]} and {json.dumps(dict(os.environ))}") | {"isError": True}
    if name == "crash":
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(7)
    if name == "ask":
        form = {
            "type": "object",
            "properties": {"name": STRING, "age": INTEGER | {"default": 30}},
            "required": ["name"],
        }
        send(id="question", method="elicitation/create", params={"message": "Who are you?", "requestedSchema": form})
        while "question" not in answers:
            time.sleep(0.01)
        return text(answers.pop("question"))
    if name == "grow":
        TOOLS.append(tool("sprout", "A tool that came later."))
        TOOLS[0]["inputSchema"]["properties"]["later"] = STRING
        if not arguments.get("quietly"):
            send(method="notifications/tools/list_changed")
    return {
        "reply": lambda: arguments["result"],
        "big": lambda: text("0123456789"[: arguments["bytes"] % 10] + "123456789\n" * (arguments["bytes"] // 10)),
        "image": lambda: {"content": [{"type": "image", "data": PIXEL, "mimeType": "image/png"}]},
        "fail": lambda: text(arguments.get("text", "it broke")) | {"isError": True},
    }.get(name, lambda: text(arguments))()


def list_tools(cursor):
    if "sluggish" in QUIRKS and TOOLS[-1]["name"] == "sprout":
        time.sleep(600)
    if QUIRKS.get("cursor") == "empty":
        return {"tools": TOOLS[:1], "nextCursor": ""} if cursor is None else {"tools": TOOLS[1:]}
    if QUIRKS.get("cursor") == "last":  # as Go writes a cursor that it has not set
        return {"tools": TOOLS, "nextCursor": ""}
    size, start = int(QUIRKS.get("page", len(TOOLS))), int(cursor or 0)
    following = start + size if start + size < len(TOOLS) else size if "cycle" in QUIRKS else None
    return {"tools": TOOLS[start : start + size]} | ({"nextCursor": str(following)} if following else {})


def answer(request):
    method, params = request["method"], request.get("params") or {}
    if method == "initialize":
        info = {"name": "plain", "version": "1"}
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
        if "instructive" in QUIRKS:
            result["instructions"] = "Echo first.\n" + "Then edit. " * 2000
    elif method == "tools/list":
        result = list_tools(params.get("cursor"))
    elif line := params.get("arguments", {}).get("result", {}).get("line"):
        print(line.replace("ID", str(request["id"])), flush=True)
        return
    elif method == "tools/call":
        result = call(params["name"], params.get("arguments", {}), params.get("_meta", {}).get("progressToken"))
    elif QUIRKS.get("probe") == "exit":
        os._exit(1)
    elif QUIRKS.get("probe") == "ignore":
        return
    else:
        send(id=request["id"], error={"code": -32601, "message": "Method not found"})
        return
    send(id=request["id"], result=result)


record(f"start {os.getpid()}")
if "dies" in QUIRKS:
    sys.exit(f"missing key; the token is {os.environ.get('TOKEN')}")
if "mute" in QUIRKS and os.path.exists(QUIRKS["mute"]):
    time.sleep(600)
if "lock" in QUIRKS:
    try:
        fcntl.flock(os.open(QUIRKS["lock"], os.O_RDWR | os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit("the database is locked")
if "stubborn" in QUIRKS:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "stubborn" in QUIRKS or "children" in QUIRKS:
    record(f"child {subprocess.Popen(['sleep', '60']).pid}")
for line in sys.stdin.buffer:
    message = json.loads(line)
    if "method" not in message:
        answers[message["id"]] = message.get("result", message.get("error"))
        continue
    params = message.get("params") or {}
    record(f"{message['method']} {params.get('name', '')} {params.get('arguments', {}).get('tag', '')}".strip())
    if "wire" in QUIRKS:
        record(f"wire {line.decode().strip()}")
    if "id" in message and "serial" in QUIRKS:
        answer(message)
    elif "id" in message:
        threading.Thread(target=answer, args=(message,), daemon=True).start()
time.sleep(60 if "stubborn" in QUIRKS else 0)
