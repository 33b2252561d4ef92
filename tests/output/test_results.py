"""Results that are hard to print, through the real command: long numbers, deep nesting, no room to spool."""

import base64
import contextlib
import errno
import json
import os
import pty
from pathlib import Path

import pytest

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.output import private_files
from skiff.output.options import OutputOptions
from skiff.output.rendering import render
from skiff.output.reply import Reply
from support.callers import Buffers
from support.command import ROOT

LONG = "0.30000000000000004441"
ROWS = f'[{{"n":2}},{{"n":{LONG}}},{{"n":0.1}}]'
LARGE = json.dumps(list(range(9000)), separators=(",", ":"))
PNG = b"\x89PNG\0\1"


@pytest.fixture
def source(serve):
    def options(body, content_type="application/json"):
        server = serve(lambda _: (200, {"Content-Type": content_type}, body))
        return "--spec", ROOT / "examples/api/openapi.json", "--base-url", server.url

    return options


@pytest.mark.parametrize(
    ("expression", "output"),
    [
        ("sort_by(@, &n)[].n", f"[0.1,{LONG},2]"),
        ("[sum([].n), avg([1:2].n)]", "[2.4,0.30000000000000004]"),
        ("[max([1:].n), max_by([1:], &n).n, abs([1].n)]", f"[{LONG},{LONG},{LONG}]"),
        ("[?type(n) == 'number' && n > `0.2`].n", f"[2,{LONG}]"),
        ("to_string([1])", f'{{"n":{LONG}}}'),
        ("to_number(to_string([1].n))", LONG),
    ],
)
def test_selecting_over_long_numbers(skiff, source, expression, output):
    assert skiff(*source(ROWS), "--select", expression, "listBoats").out == output + "\n"


@pytest.mark.parametrize("options", [{"toon": True}, {"pretty": True}, {"select": "sort_by(@, &n)"}, {"head": 2}])
def test_values_that_arrive_parsed_keep_their_digits(options):
    reply = Reply(jsonio.loads(ROWS, exact=True))
    assert LONG in b"".join(render(Context("/", {}, Buffers()), reply, OutputOptions(options))).decode()


@pytest.mark.parametrize("depth", [400, 800, 100_000])
@pytest.mark.parametrize("options", ["--toon", "--pretty", "--select=a", "--agent --max-bytes=100"])
def test_deep_json_gives_the_result_or_an_error_that_keeps_it(skiff, source, options, depth):
    body = '{"a":' * depth + "1" + "}" * depth
    result = skiff(*source(body), *options.split(), "listBoats", status=None)
    if result.status:
        assert "nested too deeply" in result.err
        assert [path.read_text() for path in skiff.cache.glob("spool/*")] == [body]
    elif "--agent" in options:
        assert Path(result.json["path"]).read_text() == body + "\n"
    else:
        assert result.out.count("a") == depth - (options == "--select=a")
        assert options != "--pretty" or result.out.count("\n") > depth
        assert options != "--toon" or "{" not in result.out


def test_what_toon_cannot_write_is_an_error_that_keeps_it(skiff, source):
    result = skiff(*source('["\\ud800"]'), "--toon", "listBoats", status=1)
    assert Path(result.err.split()[-1]).read_text() == '["\\ud800"]'


@pytest.mark.parametrize("option", ["--max-bytes=50", "--raw", "--json"])
def test_no_control_reaches_a_terminal(skiff, source, option):
    ours, theirs = pty.openpty()
    skiff(*source(json.dumps({"\x9b2J": "x" * 99}, ensure_ascii=False)), option, "listBoats", stdout=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while data := os.read(ours, 4096):
            shown += data
    os.close(ours)
    assert "2J" in shown.decode()
    assert "\x9b" not in shown.decode()


@pytest.fixture
def no_cache(skiff):
    skiff.write(".cache/skiff/spool", "a file, where the folder should be")
    return Path(skiff.env["XDG_RUNTIME_DIR"], f"skiff-{os.getuid()}")


def test_without_a_cache_results_go_to_the_runtime_folder(skiff, source, no_cache):
    path = Path(skiff(*source(LARGE), "--max-bytes", 100, "listBoats").json["path"])
    assert path.parent.parent == no_cache
    assert path.stat().st_mode & 0o777 == 0o600
    assert "".join(skiff("load", path, "--part", part).out.strip() for part in (1, 2)) == LARGE
    assert Path(skiff(*source(PNG, "image/png"), "listBoats").out.strip()).read_bytes() == PNG
    failed = skiff(*source(LARGE), "--select", "keys(@)", "listBoats", status=1)
    assert Path(failed.err.split()[-1]).read_text() == LARGE
    no_cache.chmod(0o755)
    assert "spooled result" in skiff("load", path, status=2).err


def test_without_any_private_folder_results_are_printed(skiff, source, no_cache):
    no_cache.mkdir()
    no_cache.chmod(0o777)
    assert skiff(*source(LARGE), "--max-bytes", 100, "listBoats").out == LARGE + "\n"
    assert base64.b64decode(skiff(*source(iter([PNG]), "image/png"), "--json", "listBoats").json["base64"]) == PNG
    assert skiff(*source(PNG, "image/png"), "listBoats").out.startswith("data:image/png;base64,")
    assert skiff(*source(LARGE), "--select", "keys(@)", "listBoats", status=1).out == LARGE + "\n"
    assert list(no_cache.iterdir()) == []


@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_a_disk_that_fills_midway_loses_nothing(tmp_path, monkeypatch, has_unnamed_files):
    writes = []

    def filling(descriptor, data):
        writes.append(data)
        os.write(descriptor, data[:1] if len(writes) == 2 else data)
        if len(writes) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(private_files, "write_all", filling)
    monkeypatch.setattr(private_files.places, "runtime_dir", lambda _: str(tmp_path / "run"))
    if not has_unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    ctx = Context("/", {"HOME": str(tmp_path)}, Buffers())
    path = Path(private_files.save(ctx, iter([b"one", b"two", b"three"]), ".bin"))
    ctx.resources.close()
    assert path.read_bytes() == b"onetwothree"
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]
