"""A marker passed every way that a secret can be, to peers that quote it back in their errors."""

import subprocess
from pathlib import Path

import pytest

MARKER = "m4rk3r-s3cr3t"
SCHEMES = {"key": {"type": "apiKey", "in": "query", "name": "key"}}
SPEC = {
    "openapi": "3.0.0",
    "security": [{"key": []}],
    "components": {"securitySchemes": SCHEMES},
    "paths": {"/go": {"get": {"operationId": "go"}}},
}


def quoting(request):
    if request.target.startswith("/spec"):
        return SPEC
    return 403, {}, f"refused {request.target} {dict(request.headers)} {request.body}"


@pytest.mark.parametrize("sessions", ["on", "off"])
def test_it_shows_in_no_output_log_process_list_or_cache_file(skiff, serve, log, sessions):
    server = serve(quoting)
    url, login_url = server.url, server.url.replace("//", f"//me:{MARKER}-password@")
    skiff.env |= {"SKIFF_SESSION": sessions, "TOKEN": f"{MARKER}-env", "ID": "client"}
    file, schema = skiff.write("token", f"{MARKER}-file\r\n"), skiff.write("schema.graphql", "type Query { go: Int }")
    headers = ["--auth-header", "Authorization:Bearer env:TOKEN", "--auth-header", f"X-File:file:{file}"]
    oauth = ["--oauth-client-id", "env:ID", "--oauth-client-secret", "env:TOKEN", "--oauth-flow", "client_credentials"]
    sources = {
        "api": [
            "--spec",
            f"{url}/spec?token={MARKER}-query",
            "--spec-header",
            "X-Spec:env:TOKEN",
            "--base-url",
            url,
            *headers,
        ],
        "basic": ["--spec", f"{login_url}/spec", "--base-url", login_url],
        "graph": ["--graphql", f"{url}/graphql?token={MARKER}-query", "--schema", schema, *headers],
        "remote": ["--mcp", f"{url}/mcp?token={MARKER}-query", *headers],
        "login": ["--mcp", f"{login_url}/mcp"],
        "oauth": ["--mcp", f"{url}/mcp", *oauth],
        "literal": ["--mcp-stdio", log.command("dies"), "--env", f"TOKEN={MARKER}-literal"],
        "passed": ["--mcp-stdio", log.command("dies"), "--env", "TOKEN"],
        "live": ["--mcp-stdio", log.command(), "--env", f"TOKEN=file:{file}"],
    }
    host = {"hosted": {"url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {MARKER}-host"}}}
    skiff.write(".cursor/mcp.json", {"mcpServers": host})
    results = [skiff("bake", "import", "--dry-run"), skiff("bake", "import", "--json")]
    results += [skiff("bake", "create", name, *options, "--verbose") for name, options in sources.items()]
    results += [skiff("auth", "set-key", "@api", stdin=f"{MARKER}-key/+=\n"), skiff("@live", "echo")]
    for name in [*sources, "hosted"]:
        results += [skiff("bake", "show", name), skiff("load", f"@{name}")]
        if name != "live":
            results.append(skiff(f"@{name}", "--verbose", "go", status=1))
    for name in ("api", "basic", "graph"):
        results += [skiff(f"@{name}", *options, "go") for options in (["--dry-run"], ["--dry-run", "--json"])]
    for line in ("bake list", "list --json", "query go", "doctor", "bench --explain", "auth status", "--session-list"):
        results.append(skiff(*line.split(), status=None))
    results.append(skiff("--mcp", url, "--auth-header", f"Authorization:Bearer {MARKER}", "--list", status=2))

    sent = "".join(f"{request.target} {request.headers}" for request in server.requests)
    assert all(f"{MARKER}-{way}" in sent for way in ("env", "file", "query", "key", "host"))
    assert [result for result in results if MARKER in result.out + result.err] == []
    mine = [
        line
        for line in subprocess.check_output(["ps", "-eww", "-o", "args"], text=True).splitlines()
        if "__session" in line or str(log.path) in line
    ]
    assert (bool(mine) or sessions == "off", [line for line in mine if MARKER in line]) == (True, [])
    files = [
        path
        for folder in (skiff.cache, skiff.env["XDG_RUNTIME_DIR"])
        for path in Path(folder).rglob("*")
        if path.is_file()
    ]
    assert len(files) >= 3
    assert [path for path in files if MARKER.encode() in path.read_bytes()] == []
