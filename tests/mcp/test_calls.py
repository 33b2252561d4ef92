"""Each case runs in-process and through a session, which must print the same."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.command import Skiff
from support.processes import ServerLog, on_terminal


class Both:
    def __init__(self, skiff, log):
        self.skiff, self.log = skiff, log

    def __call__(self, *arguments, **options):
        alone = self.skiff("@s", *arguments, env={"SKIFF_SESSION": "off"}, **options)
        warm = self.skiff("@s", *arguments, **options)
        assert (warm.status, warm.bytes, warm.err) == (alone.status, alone.bytes, alone.err)
        return warm

    def reply(self, result, *options, **more):
        return self.skiff("@s", *options, "reply", "--result", json.dumps(result), **more)


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        skiff, log = Skiff(folder, runtime).use_sessions(), ServerLog(folder / "log")
        skiff("bake", "create", "s", "--mcp-stdio", log.command())
        skiff("@s", "--session-start", "s")
        yield Both(skiff, log)
        skiff.stop_sessions()


pytestmark = pytest.mark.cli


def test_values_arrive_as_typed(both):
    sent = both("echo", "--text", "007", "--id", "1234567890123456789", "--n", "5", "--no-on", "--json")
    assert sent.out == '{"text":"007","id":1234567890123456789,"n":5,"on":false}\n'


def test_nested_arguments_nulls_and_stdin(both):
    edits = [{"oldText": "é", "newText": "\n"}]
    sent = both("edit-file", "--stdin", "--path", "-x", stdin=json.dumps({"path": "a", "edits": edits, "dryRun": None}))
    assert sent.json == {"path": "-x", "edits": edits, "dryRun": None}


def test_a_tools_own_parameter_beats_skiffs_option(both):
    assert both("clash", "--help", "x", "--json", "--stdin", "y").json == {"help": "x", "json": True, "stdin": "y"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["delete_entity"], "did you mean delete_entities?"),
        (["edit_file", "--args", '{"path":"a","edits":[],"dry_run":true}'], "did you mean dryRun?"),
        (
            ["edit_file", "--path", "a"],
            "missing edits\nhint: @s edit_file (path: str, edits: {oldText: str, newText: str}[]",
        ),
        (["echo", "--id", "1.5"], '--id must be int, not "1.5"'),
        (["echo", "--top", "1"], "--top does not apply to a call"),
        (["--select", "a[", "echo"], "not valid JMESPath"),
        (["--args", "{}", "echo", "--args", '{"n":1}'], "--args is given twice"),
        (["--toon", "echo", "--json"], "not both"),
        (["--exclude", "ech*", "echo"], "filtered out"),
        (["--read-only", "count"], "no tool count within its filters"),
    ],
)
def test_a_wrong_call_sends_nothing(both, arguments, said):
    before = both.log.lines("tools/call")
    refused = both(*arguments, status=2)
    assert said in refused.err
    assert (refused.out, both.log.lines("tools/call")) == ("", before)


def test_dry_run_and_help_send_nothing(both):
    before = both.log.lines("tools/call")
    assert both("count", "--tag", "t", "--dry-run").json["params"] == {"name": "count", "arguments": {"tag": "t"}}
    assert both("echo", "--help").out == both("--describe", "echo").out
    assert both.log.lines("tools/call") == before


def test_a_tool_error_exits_1(both):
    failed = both("--json", "fail", status=1)
    assert (failed.out, json.loads(failed.err)) == ("", {"error": {"kind": "tool", "message": "it broke"}})
    assert both("--envelope", "fail", status=1).json["isError"] is True


def test_a_long_error_is_short_and_not_lost(both):
    failed = both.skiff("@s", "fail", "--text", "é" * 5000, status=1)
    assert len(failed.err.encode()) < 1000
    assert Path(failed.err.split()[-1]).read_text() == "é" * 5000


def test_an_image_becomes_a_private_file(both):
    path = Path(both.skiff("@s", "image").out.strip())
    assert (path.suffix, path.stat().st_mode & 0o777) == (".png", 0o600)
    assert path.read_bytes() == both("--raw", "image").bytes
    assert path.read_bytes().startswith(b"\x89PNG")


def test_every_kind_of_block(both):
    blocks = [
        {"type": "text", "text": "one"},
        {"type": "resource", "resource": {"uri": "a://b", "text": "two"}},
        {"type": "resource_link", "uri": "a://c", "name": "three"},
        {"type": "hologram", "depth": 4},
        {"type": "audio", "data": "AAE=", "mimeType": "audio/mpeg"},
    ]
    *lines, audio = both.reply({"content": blocks}).out.splitlines()
    assert lines == ["one", "two", "a://c  # three", '{"type":"hologram","depth":4}']
    assert Path(audio).read_bytes() == b"\0\1"
    *same, saved = both.reply({"content": blocks}, "--json").json
    assert (same, saved["type"], Path(saved["path"]).read_bytes()) == (blocks[:4], "audio", b"\0\1")


def test_structured_content_is_the_json_and_text_is_the_text(both):
    result = {"content": [{"type": "text", "text": "warm"}], "structuredContent": {"degrees": 30}, "vendor": 1}
    assert both.reply(result).out == 'warm\n{"degrees":30}\n'
    assert both.reply(result, "--json").json == {"degrees": 30}
    assert both.reply(result, "--envelope").json == result


def test_base64_repeated_in_structured_content_is_a_file_too(both):
    block = {"type": "image", "data": "AAE=", "mimeType": "image/png"}
    shown = both.reply({"content": [block], "structuredContent": {"content": [block]}}, "--json").json
    assert Path(shown["content"][0]["data"]["path"]).read_bytes() == b"\0\1"


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ('working...{"jsonrpc":"2.0","id":ID,"result":{"structuredContent":{"mean":NaN}}}', 0, '{"mean":null}'),
        ('{"jsonrpc":"2.0","id":ID,"result":{"content":"hello"}}', 0, "hello"),
        ('{"jsonrpc":"2.0","id":ID,"error":"boom"}', 1, "boom"),
        (
            '{"jsonrpc":"2.0","id":ID,"error":{"code":-32042,"message":"","data":{"elicitations":[{"url":"http://a/?b=c"}]}}}',
            1,
            "open http://a/?b=c",
        ),
    ],
)
def test_an_odd_reply_is_used_or_reported_at_once(both, line, status, said):
    result = both.skiff("@s", "reply", "--result.line", line, status=status)
    assert said in result.out + result.err


def test_a_closed_stdin_is_an_empty_one(both):
    assert "stdin is not valid JSON" in both("echo", "--stdin", preexec_fn=lambda: os.close(0), status=2).err


def test_megabytes_reach_a_pipe_whole(both):
    assert both("big", "--bytes", 5_000_000).bytes == b"123456789\n" * 500_000


@pytest.mark.parametrize("sessions", ["on", "off"])
def test_a_pipe_closed_early_is_a_quiet_exit_and_an_open_stdin_no_hang(both, sessions):
    arguments = ("@s", "big", "--bytes", 5_000_000)
    with both.skiff.start(*arguments, env={"SKIFF_SESSION": sessions}, stdin=subprocess.PIPE) as child:
        assert child.stdout.read(3) == b"123"
        child.stdout.close()
        assert (child.wait(60), child.stderr.read()) == (0, b"")


def test_progress_goes_to_stderr(both):
    slow = both.skiff("@s", "sleep", "--seconds", 0.3, "--steps", 15)
    assert (slow.out, slow.err.splitlines()[0]) == ("awake\n", "skiff: progress 1/15")


def test_a_question_without_a_terminal_says_what_was_wanted(both):
    assert '"Who are you?" (name: str, age?: int)' in both("ask", status=1).err


@pytest.mark.parametrize("where", [[], ["--no-session"]])
def test_a_question_is_asked_on_a_terminal(both, where):
    dialogue = [("[Y/n]", ""), ("name", "Ada"), ("age", "old"), ("[30] >", "")]
    status, screen = on_terminal(both.skiff, "@s", *where, "ask", dialogue=dialogue)
    assert status == 0
    assert json.loads(screen.splitlines()[-1])["content"] == {"name": "Ada", "age": 30}


def test_a_terminal_gets_no_control_sequences_and_a_pipe_gets_every_byte(both):
    result = {"content": [{"type": "text", "text": "a\x1b]0;title\x07\x9b2Jb"}]}
    assert both.reply(result).out == "a\x1b]0;title\x07\x9b2Jb\n"
    for options in ([], ["--json"]):
        _, screen = on_terminal(both.skiff, "@s", *options, "reply", "--result", json.dumps(result))
        assert "title" in screen
        assert not set(screen) & set("\x1b\x07\x9b")
