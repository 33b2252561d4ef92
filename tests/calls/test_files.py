"""`--from-file`, `--base64`, `--stdin` and `--save`."""

import base64

from support.tracker import PICTURE

EDIT = ["call", "@t", "edit", "--number", 1]


def test_values_from_files(skiff, tracker):
    text = "[1, 2]\r\n$(é) @x\n"
    body, labels = skiff.write("body.md", "\ufeff" + text), skiff.write("labels.json", '\ufeff["a",\r\n 1]\r\n')
    skiff(*EDIT, "--from-file", f"body={body}", "--from-file", f"labels={labels}")
    assert tracker.requests[-1].json == {"body": text, "labels": ["a", 1]}
    skiff(*EDIT, "--base64", "body=-", stdin=PICTURE)
    assert base64.b64decode(tracker.requests[-1].json["body"]) == PICTURE
    skiff("call", "@t", "upload", "--from-file", f"body={skiff.write('a.png', PICTURE)}")
    assert tracker.requests[-1].body == PICTURE
    skiff("call", "@t", "bulk", "--stdin", stdin='[{"id": 1}]')
    assert tracker.requests[-1].json == [{"id": 1}]


def test_a_file_that_does_not_fit_sends_nothing(skiff, tracker):
    picture, broken = skiff.write("a.png", PICTURE), skiff.write("b.json", "[1,")
    for options, cause in [
        (["--from-file", f"body={picture}"], "--base64"),
        (["--from-file", f"labels={broken}"], "not valid JSON"),
        (["--from-file", "body=absent"], "no such file"),
        (["--from-file", "body"], "PARAM=PATH"),
        (["--from-file", f"bdy={broken}"], "bdy"),
        (["--from-file", f"body={broken}", "--body", "x"], "given twice"),
        (["--from-file", "body=-", "--each"], "both read stdin"),
        (["--body", "x", "--save", "absent/out"], "no folder"),
        (["--body", "x", "--save", "."], "needs a file"),
    ]:
        assert cause in skiff(*EDIT, *options, status=2).err
    assert tracker.requests == []


def test_save_writes_the_results_own_bytes(skiff, tracker):
    out = skiff.write("work/out", "old")
    out.chmod(0o750)
    assert skiff("call", "@t", "picture", "--save", "out").out == f"saved {len(PICTURE)} bytes in {out}\n"
    assert (out.read_bytes(), out.stat().st_mode & 0o777) == (PICTURE, 0o750)
    assert skiff("call", "@t", "picture", "--save", "out", "--json").json["bytes"] == len(PICTURE)
    assert skiff("@t", "--save=out", "get", "--number", 1, "--select", "title", "--agent").json["bytes"] == 7
    assert out.read_text() == "Issue 1"


def test_a_failed_save_leaves_the_old_file_whole(skiff, tracker):
    out = skiff.write("work/out", "old")
    skiff("call", "@t", "get", "--number", 99, "--save", "out", status=1)
    skiff("call", "@t", "get", "--number", 1, "--select", "length(number)", "--save", "out", status=1)
    assert (
        "no field titel"
        in skiff("call", "@t", "get", "--number", 1, "--select", "titel", "--save", "out", status=1).err
    )
    skiff("call", "@t", "remove", "--number", 1, "--save", "out", status=1)
    for size in (5000, 20_000_000):  # held whole, and streamed
        headers = {"Content-Type": "image/png", "Content-Length": size}
        tracker.before = lambda request, headers=headers: (200, headers, iter([b"x" * 1000]))
        skiff("call", "@t", "picture", "--save", "out", status=1)
    assert (out.read_text(), [path.name for path in skiff.cwd.iterdir()]) == ("old", ["out"])
