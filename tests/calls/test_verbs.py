"""`read` and `call`, their views, and kept results."""

import base64
import json
import random
import re

import pytest

from support.callers import Buffers, run_line
from support.command import server_command
from support.tracker import PICTURE, Tracker


def id_in(text):
    return re.search(r"load (r:[0-9a-f]{6})$", text.rstrip())[1]


def test_read_runs_only_what_changes_nothing(skiff, tracker):
    assert skiff("read", "@t", "get", "--number", 7).json == tracker.issues[7]
    assert "skiff call @t edit" in skiff("read", "@t", "edit", "--number", 7, "--state", "closed", status=2).err
    assert tracker.closed == []
    assert skiff("call", "t", "edit", "--number", 7, "--state", "closed", "--select", "state").out == "closed\n"
    assert skiff("call", "@t", "remove", "--number", 7).out == "204 No Content\n"


@pytest.mark.parametrize(
    "option",
    ["--base-url=http://127.0.0.1:9", "--auth-header=X:env:HOME", "--mcp-stdio=true", "--include=*", "--save=x"],
)
def test_read_takes_no_option_that_names_a_place_or_a_secret(skiff, tracker, option):
    for line in (["@t", option, "list"], ["@t", "list", option]):
        assert "does not apply to read" in skiff("read", *line, status=2).err
    assert tracker.requests == []


def test_read_sends_no_local_file(skiff, serve):
    body = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
    api = serve()
    paths = {"/x": {"query": {"operationId": "find", "requestBody": body}}}
    spec = {"openapi": "3.2.0", "servers": [{"url": api.url}], "paths": paths}
    skiff("bake", "create", "q", "--spec", skiff.write("q.json", spec))
    assert "local file" in skiff("read", "@q", "find", "--body", skiff.write("private", "x"), status=2).err
    assert api.requests == []


def test_options_work_after_the_tool_unless_it_has_such_a_parameter(skiff, tracker, serve):
    assert skiff("@t", "list", "--select", "[0].number", "--timeout", 9).out == "1\n"
    assert skiff("@t", "list", "--head", 2).json == {"head": "2"}
    assert len(skiff("@t", "--head", 2, "list").json) == 2
    assert skiff("@t", "list", "--base-url", serve().url).json == {"ok": True}
    assert "given twice" in skiff("@t", "--select", "a", "list", "--select", "b", status=2).err
    assert "filtered out" in skiff("@t", "list", "--exclude", "list", status=2).err


def test_no_session_after_the_tool_is_obeyed(skiff):
    skiff.use_sessions()("bake", "create", "p", "--mcp-stdio", server_command("plain"))
    shared = skiff("read", "@p", "about", "--select", "pid").out
    assert skiff("read", "@p", "about", "--select", "pid").out == shared
    assert skiff("read", "@p", "about", "--select", "pid", "--no-session").out != shared


def test_a_large_result_is_a_view_that_can_be_selected_again(skiff, tracker):
    whole = list(tracker.issues.values())
    shown = skiff("read", "@t", "list").out
    assert len(shown) < len(json.dumps(whole)) / 4
    assert "Issue 40" in shown
    assert "40 items" in shown.splitlines()[-1]
    name = id_in(shown)
    assert skiff("load", name, "--json").json == skiff("load", name).json == whole
    assert skiff("load", name, "--select", "count_by(@, &user.login)").json == {"user1": 14, "user2": 13, "user0": 13}
    assert skiff("load", name, "--fields", "number user{login}", "--head", 1).json == [
        {"number": 1, "user": {"login": "user1"}}
    ]
    assert skiff("load", name, "--select", "[:2].title", "--lines").out == "Issue 1\nIssue 2\n"
    assert len(tracker.requests) == 1
    assert skiff("@t", "list").json == skiff("read", "@t", "list", "--json").json == whole
    assert "no result is kept" in skiff("load", "r:000000", status=2).err


def test_a_selection_that_fails_after_a_write_loses_nothing(skiff, tracker):
    failed = skiff("call", "@t", "edit", "--number", 3, "--state", "closed", "--fields", "titel", status=1)
    assert "title" in failed.err
    assert skiff("load", id_in(failed.err), "--select", "state").out == "closed\n"


@pytest.mark.parametrize("value", [{"name": "{}"}, [{"type": "text", "text": '{"a":1}'}], {"data": [], "errors": [1]}])
def test_a_small_result_is_not_taken_apart(skiff, tracker, value):
    tracker.before = lambda request: value
    assert skiff("read", "@t", "list").json == value
    assert skiff("read", "@t", "list", "--lines").json == (value[0] if isinstance(value, list) else value)


def test_a_long_file_of_a_skill_comes_in_parts(skiff):
    skiff.add_skill("demo", "A demo")
    skiff.write(".claude/skills/demo/big.md", "Some words.\n" * 4000)
    shown = skiff("load", "demo/big.md").out
    assert len(shown) < 30_200
    assert (shown + skiff("load", id_in(shown), "--part", 2).out).count("Some words.") == 4000


def test_long_text_comes_in_parts(skiff, tracker):
    text = "".join(f"line {number} é\n" for number in range(6000))
    tracker.before = lambda request: (200, {"Content-Type": "text/plain"}, text)
    shown = skiff("read", "@t", "list").out
    assert "part 1 of 3" in shown.splitlines()[-1]
    assert "".join(skiff("load", id_in(shown), "--part", part, "--json").json["text"] for part in (1, 2, 3)) == text
    assert skiff("load", id_in(shown), "--raw").out == text


def test_base64_is_never_in_a_view(skiff, tracker):
    encoded = base64.b64encode(random.Random(1).randbytes(900)).decode()
    tracker.before = lambda request: {"name": "a.bin", "content": encoded}
    shown = skiff("read", "@t", "list").out
    assert encoded[:40] not in shown
    assert skiff("load", id_in(shown), "--json").json["content"] == encoded


def test_binary_content_names_save(skiff, tracker):
    result = skiff("read", "@t", "picture")
    assert (skiff.cwd / result.out.strip()).read_bytes() == PICTURE
    assert "--save" in result.err


def test_structured_content_is_what_a_kept_mcp_result_selects_from(skiff):
    skiff("bake", "create", "p", "--mcp-stdio", server_command("plain"))
    rows = {"rows": [{"id": number, "name": f"name {number}", "spare": None} for number in range(200)]}
    result = {
        "content": [{"type": "text", "text": json.dumps(rows)}],
        "structuredContent": {"result": json.dumps(rows)},
    }
    line = ["call", "@p", "reply", "--result", json.dumps(result)]
    name = id_in(skiff(*line).out)
    assert skiff("load", name, "--json").json == skiff(*line, "--json").json == result["structuredContent"]
    assert skiff("load", name, "--select", "length(rows)").out == "200\n"


def _any_json(rng, depth):
    kind = rng.randrange(7 if depth else 4)
    if kind < 4:
        numbers = ["null", "true", "-0.0", "1e400", "0.10000000000000000001", str(rng.getrandbits(90))]
        return (
            json.dumps("".join(rng.choices('a b"\n\0é\ud800', k=rng.choice([0, 5, 300]))))
            if kind
            else rng.choice(numbers)
        )
    inner = [_any_json(rng, depth - 1) for _ in range(rng.choice([0, 3, 12]))]
    return (
        f"[{','.join(inner)}]"
        if kind == 4
        else "{" + ",".join(f'"k{at}":{each}' for at, each in enumerate(inner)) + "}"
    )


def test_a_result_is_shown_whole_or_kept_exactly(skiff, serve):
    tracker, rng, cut = Tracker(skiff, serve), random.Random(13), 0

    def run(*line):
        streams = Buffers()
        assert run_line(line, skiff.cwd, skiff.env, streams) == 0, streams.err
        return streams.out.decode()

    for _ in range(60):
        body = f"[{_any_json(rng, 3)}]"
        tracker.before = lambda request, body=body: (200, {"Content-Type": "application/json"}, body)
        shown = run("read", "@t", "list")
        assert len(shown.encode()) <= 8192
        if "load r:" in shown.splitlines()[-1]:
            assert run("load", id_in(shown), "--json") == body + "\n"
            cut += 1
        else:
            assert json.loads(shown, parse_float=str) == json.loads(body, parse_float=str)
    assert 10 < cut < 50
