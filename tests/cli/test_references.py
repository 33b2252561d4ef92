"""`env:`, `file:` and `text:` give the value that was meant, or an error."""

import os

import pytest

SPEC = {"openapi": "3.0.0", "paths": {"/a": {"get": {"operationId": "go"}}}}


@pytest.fixture
def api(skiff, serve):
    server = serve(lambda request: {"by": request.headers["Authorization"]})
    skiff("bake", "create", "a", "--spec", skiff.write("api.json", SPEC), "--base-url", server.url)
    return server


def pipe_holding(data):
    reading, writing = os.pipe()
    os.write(writing, data)
    os.close(writing)
    return reading


@pytest.mark.parametrize("sessions", ["on", "off"])
def test_a_secret_from_a_pipe_is_read_once_by_the_caller(skiff, api, sessions):
    skiff.env["SKIFF_SESSION"] = sessions
    from_stdin = skiff("@a", "--auth-header", "Authorization:Bearer file:/dev/stdin", "go", stdin="sesame\n")
    assert from_stdin.json == {"by": "Bearer sesame"}
    pipe = pipe_holding(b"piped\n")
    header = f"Authorization:Bearer file:/dev/fd/{pipe}"
    assert skiff("@a", "--auth-header", header, "go", pass_fds=[pipe]).json == {"by": "Bearer piped"}
    os.close(pipe)


def test_a_session_started_by_hand_keeps_its_starters_piped_secret(skiff, api):
    skiff("@a", "--auth-header", "Authorization:Bearer file:/dev/stdin", "--session-start", "mine", stdin="sesame")
    assert skiff("--session", "mine", "go").json == {"by": "Bearer sesame"}


@pytest.mark.parametrize("reference", ["file:/dev/stdin", "file:~/empty", "env:BLANK"])
def test_an_empty_secret_is_refused(skiff, api, reference):
    skiff.write("empty", "\r\n")
    skiff("@a", "--auth-header", f"Authorization:Bearer {reference}", "go", env={"BLANK": " "}, status=2)
    assert api.requests == []


@pytest.mark.parametrize("content", [b"SQLite format 3\0", b"\xff\xfe\xfd", b""])
def test_a_file_that_is_no_text_is_no_variables_value(skiff, log, content):
    skiff.write("work/app.db", content)
    assert "--env DB=text:" in skiff("--mcp-stdio", log.command(), "--env", "DB=file:./app.db", "about", status=2).err
    assert log.lines() == []


def test_text_makes_the_rest_literal_given_saved_or_imported(skiff, log):
    options = ["--mcp-stdio", log.command(), "--env", "DB=text:file:./app.db"]
    assert skiff(*options, "about").json["env"]["DB"] == "file:./app.db"
    skiff("bake", "create", "saved", *options)
    assert skiff("@saved", "about").json["env"]["DB"] == "file:./app.db"
    program, *arguments = log.command().split()
    entry = {"command": program, "args": arguments, "env": {"A": "text:plain"}}
    skiff.write(".cursor/mcp.json", {"mcpServers": {"hosted": entry}})
    skiff("bake", "import")
    assert skiff("@hosted", "about").json["env"]["A"] == "text:plain"
