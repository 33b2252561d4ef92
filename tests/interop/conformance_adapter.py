"""Maps a client scenario of the MCP conformance suite to skiff commands. The suite appends the server's URL.

The commands run on a terminal where every question gets Enter, with a browser that follows redirects.
"""

import json
import os
import pty
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import browser
from support.command import Skiff

SCENARIO = os.environ["MCP_CONFORMANCE_SCENARIO"]
CONTEXT = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
if SCENARIO == "auth/basic-cimd":
    CONTEXT["client_id"] = "https://conformance-test.local/client-metadata.json"  # fixed by the suite
SECRETS = {
    "client_id": "--oauth-client-id",
    "client_secret": "--oauth-client-secret",
    "private_key_pem": "--oauth-client-secret",
    "valid_jwt": "--oauth-assertion",
    "idp_id_token": "--oauth-assertion",
}


def oauth_options():
    if not SCENARIO.startswith("auth/"):
        return []
    options = ["--oauth", *(word for key in SECRETS if key in CONTEXT for word in (SECRETS[key], f"env:{key}"))]
    return options + (["--oauth-idp", CONTEXT["idp_issuer"]] if "idp_issuer" in CONTEXT else [])


def perform(run):
    if SCENARIO.startswith("sep-2640"):
        skills = run("--list-skills")
        if "verify" in SCENARIO:
            for path in run("--load-skill", skills[0]["name"])["files"]:
                run("--load-skill", skills[0]["name"], "--skill-file", path)
        return
    tools = {tool["name"]: tool["inputSchema"] for tool in run("--list")}
    for name in tools if SCENARIO == "json-schema-ref-no-deref" else ():
        run("--describe", name)
    calls = {
        "json-schema-ref-no-deref": [],
        "tools_call": [("add_numbers", {"a": 2, "b": 3})],
        "http-custom-headers": [(call["name"], call["arguments"]) for call in CONTEXT.get("toolCalls", [])],
        "json-schema-2020-12-preservation": [("json_schema_echo", {"schema": tools.get("json_schema_2020_12_tool")})],
    }
    every_tool = [(name, dict.fromkeys(schema.get("required", []), "x")) for name, schema in tools.items()]
    for name, arguments in calls.get(SCENARIO, every_tool):
        run("--args", json.dumps(arguments), name)
    if SCENARIO == "http-standard-headers":
        run("--read-resource", run("--list-resources")[0]["uri"])
        run("--get-prompt", run("--list-prompts")[0]["name"])


def relay(keyboard):
    with suppress(OSError):
        while True:
            os.write(2, os.read(keyboard, 4096))


def main(url):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\n" * 100)
    threading.Thread(target=relay, args=(keyboard,), daemon=True).start()
    with tempfile.TemporaryDirectory() as home:
        skiff = Skiff(Path(home), home)
        skiff.env |= {"BROWSER": browser.COMMAND} | {key: CONTEXT[key] for key in SECRETS if key in CONTEXT}

        def run(*words):
            command = skiff.start("--mcp", url, *oauth_options(), "--json", *words, stdin=terminal, stderr=terminal)
            output = command.communicate()[0]
            if command.returncode:
                sys.exit(command.returncode)
            return json.loads(output)

        perform(run)


if __name__ == "__main__":
    main(sys.argv[1])
