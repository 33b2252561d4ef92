"""`skiff mcp`'s load and query, given what no shell can pass."""

import json
import subprocess

ODD_TEXTS = ["\0", "a\0b", "x" * 5000, "@", "@\0", "/", "/\0", "-x", " ", "\n", "'\"*"]
ODD_NUMBERS = [0, -1, 10**30, 1e300, 2.0, 10**400]


def calls(spool):
    names = [
        *ODD_TEXTS,
        *(f"tea/{text}" for text in ODD_TEXTS),
        *(f"{spool}/a{text}" for text in ODD_TEXTS),
        f"{spool}/folder",
    ]
    yield from (("load", {"name": name} | more) for name in names for more in ({}, {"source": "api"}, {"part": 1}))
    yield from (("load", {"name": "tea", key: text}) for key in ("source", "section") for text in ODD_TEXTS)
    yield from (("load", {"name": f"{spool}/kept.txt", "part": number}) for number in ODD_NUMBERS)
    yield from (("query", {"text": "tea", key: text}) for key in ("text", "kind", "source") for text in ODD_TEXTS)
    yield from (("query", {"text": "tea", "top": number}) for number in ODD_NUMBERS)


def test_no_argument_of_load_or_query_is_a_bug(skiff):
    skiff.add_skill("tea", "Brew tea", "# Boil\nWater.")
    spec = {"openapi": "3.0.0", "paths": {"/tea": {"get": {"operationId": "tea"}}}}
    skiff("bake", "create", "api", "--spec", skiff.write("api.json", spec), "--base-url", "https://api.test")
    spool = skiff.write(".cache/skiff/spool/kept.txt", "Kept").parent
    (spool / "folder").mkdir()
    with skiff.start("mcp", stdin=subprocess.PIPE) as server:

        def ask(method, params):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode())
            server.stdin.write(b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())

        client = {"name": "test", "version": "1"}
        ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        answers = [(call, ask("tools/call", {"name": call[0], "arguments": call[1]})) for call in calls(spool)]
        assert ask("tools/call", {"name": "load", "arguments": {"name": "tea"}})["result"]["isError"] is False
    faults = [f"{call!r:.200} {got!r:.300}" for call, got in answers if "result" not in got or "a bug" in str(got)]
    assert faults == []
