import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.processes import http_server


@pytest.fixture(scope="module", params=["streamable", "sse"])
def url(request):
    with http_server(request.param) as address:
        yield address


def test_every_primitive_over_either_transport(skiff, url):
    skiff.use_sessions().env["TOKEN"] = "sesame"
    skiff("bake", "create", "s", "--mcp", url, "--auth-header", "Authorization:Bearer:env:TOKEN")
    assert skiff("@s", "header", "--text", "authorization").out == "Bearer sesame\n"
    assert len(skiff("@s", "wide").out) == 2_000_001
    assert skiff("@s", "--list-resources").out == "note://one  # A note.\nnote://two  # A note.\n"
    assert skiff("@s", "--list-resource-templates", "--json").json[0]["uriTemplate"] == "note://{id}"
    assert skiff("@s", "--read-resource", "note://one").out == "first note\n"
    assert Path(skiff("@s", "--read-resource", "note://blob").out.strip()).read_bytes() == b"\0\1\2\xff"
    assert "no such note" in skiff("@s", "--read-resource", "note://none", status=1).err
    assert skiff("@s", "--list-prompts").out == "greet (who, tone?)  # Greet.\n"
    assert skiff("@s", "--get-prompt", "greet", "--prompt-arg", "who=a=b").out == "user: Greet a=b\n"
    assert skiff("@s", "header", "--text", "authorization", env={"TOKEN": "rotated"}).out == "Bearer rotated\n"


def test_arguments_marked_as_headers_need_no_second_listing_and_a_servers_ttl_holds(skiff):
    with http_server("streamable") as url:
        skiff("--mcp", url, "--list")
        assert skiff("--mcp", url, "routed", "--region", "north").out == "north\n"
        assert skiff("--mcp", url, "lists").out == "1\n"
    with http_server("streamable", 0, 1) as url:
        skiff("--mcp", url, "--list")
        assert skiff("--mcp", url, "lists").out == "2\n"


@pytest.mark.parametrize("transport", ["streamable", "sse"])
def test_a_session_outlives_the_servers_restart(skiff, transport):
    skiff.use_sessions()
    with http_server(transport) as url:
        skiff("bake", "create", "s", "--mcp", url)
        skiff("@s", "echo")
    assert "connection refused" in skiff("@s", "echo", status=1).err
    with http_server(transport, urlsplit(url).port):
        assert skiff("@s", "echo", "--text", "back").out == "back\n"


def test_a_forgotten_http_session_is_opened_again_and_the_call_runs_once(skiff, serve):
    sessions, ran = ["first"], []

    def respond(request):
        if request.method != "POST":
            return 405, {}, ""
        message, known = request.json, request.headers["Mcp-Session-Id"]
        if message["method"] != "initialize" and known != sessions[-1]:
            return 404 if known else 400, {}, "unknown"
        if "id" not in message:
            return 202, {}, ""
        ran.append(message["method"])
        if status := message.get("params", {}).get("arguments", {}).get("status"):
            error = {"code": -1, "message": "Booked, but the training session is full"}
            return status, {}, {"jsonrpc": "2.0", "id": message["id"], "error": error}
        result = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {},
                "serverInfo": {"name": "x", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "go", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": known}]},
        }[message["method"]]
        return 200, {"Mcp-Session-Id": sessions[-1]}, {"jsonrpc": "2.0", "id": message["id"], "result": result}

    skiff.use_sessions()("bake", "create", "s", "--mcp", serve(respond).url)
    assert skiff("@s", "go").out == "first\n"
    sessions.append("second")
    again = skiff("@s", "go")
    assert (again.out, "state is lost" in again.err, ran.count("tools/call")) == ("second\n", True, 2)
    for status in (400, 404):
        assert "Booked" in skiff("@s", "go", "--args", f'{{"status": {status}}}', status=1).err
    assert (ran.count("tools/call"), ran.count("initialize")) == (4, 3)


@pytest.mark.parametrize(("status", "tries_sse"), [(500, False), (401, False), (404, True)])
def test_streamable_https_own_error_is_the_one_reported(skiff, serve, status, tries_sse):
    server = serve(lambda request: (status, {}, "the real reason") if request.method == "POST" else (418, {}, "teapot"))
    assert f"HTTP {status}: the real reason" in skiff("--mcp", server.url, "--list", status=1).err
    assert any(request.method == "GET" for request in server.requests) == tries_sse


def test_a_refused_connection_names_the_url_without_its_secrets(skiff):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}"
        failed = skiff("--mcp", f"http://me:hunter22@{place}/mcp?key=sesame", "--list", status=1)
    assert f"cannot reach http://me:***@{place}/mcp?key=*** (connection refused)" in failed.err


def test_a_silent_server_times_out(skiff):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert "within 0.5 s" in skiff("--mcp", url, "--timeout", 0.5, "--list", status=1).err
