import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.base.context import Context
from skiff.cli.completion import bash
from skiff.cli.completion.candidates import candidates
from skiff.commands.input import Input
from skiff.commands.registry import CAPABILITIES


def complete(skiff, words):
    ctx = Context(str(skiff.cwd), skiff.env, None)
    try:
        found = candidates(ctx, Input({"words": words})).content
    finally:
        ctx.resources.close()
    return list(found["candidates"]) if found["kind"] == "words" else "files"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("b", ["bake", "bench"]),
        ("_", []),
        ("@", ["@lazy", "@tracker"]),
        ("bake i", ["import", "install"]),
        ("bake show ", ["lazy", "tracker"]),
        ("bake show lazy ", []),
        ("bake create ", []),
        ("bake import --from c", ["claude-code", "claude-desktop", "cursor", "codex"]),
        ("bake import --path ", "files"),
        ("bake update tracker --exclude up", ["upload_photo"]),
        ("auth login ", ["@lazy", "@tracker"]),
        ("completion ", ["bash", "zsh", "fish"]),
        ("query x --kind=s", ["--kind=skill"]),
        ("query x --top 3 --to", ["--toon"]),
        ("query x --source t", ["tracker"]),
        ("load p", ["pdf-forms"]),
        ("load @tracker issues/", ["issues/list", "issues/create"]),
        ("--spec=my", "files"),
        ("--session-l", ["--session-list"]),
        ("@tracker --timeout 5 issues/c", ["issues/create"]),
        ("@tracker issues-c", ["issues-create"]),
        ("@tracker --des", ["--describe"]),
        ("@tracker --describe u", ["upload_photo"]),
        ("@tracker --list --detail b", ["brief"]),
        ("@tracker issues/list ", ["--state", "--per_page", "--tags", "--draft"]),
        ("@tracker issues/list --state open --tags bug --draft -", ["--per_page", "--tags"]),
        ("@tracker issues-list --per-", ["--per-page"]),
        ("@tracker issues/list --no", ["--no-draft"]),
        ("@tracker issues/list --dry", ["--dry-run"]),
        ("@tracker issues/list --draft f", ["false"]),
        ("@tracker issues/list --tags ", ["bug", "docs"]),
        ("@tracker issues/list --state t", []),
        ("@tracker issues/list --per-page ", []),
        ("@tracker issues/create --label.", ["--label.color"]),
        ("@tracker issues/create --label.color=r", ["--label.color=red"]),
        ("@tracker upload_photo --photo ", "files"),
        ("@lazy ", []),
        ("@nobody tool --", []),
    ],
)
def test_candidates(stocked, line, expected):
    assert complete(stocked, line.split(" ")) == expected


@pytest.mark.parametrize("capability", [each for each in CAPABILITIES if not each.hidden], ids=lambda each: each.name)
def test_every_option_of_every_command_is_offered(stocked, capability):
    chooser = capability.own[0] if capability.name.startswith("-") else None
    words = [] if capability.name == "SOURCE" else capability.name.split() + ["x"] * bool(chooser and chooser.value)
    offered = complete(stocked, [*words, "@tracker", "--"] if capability.source else [*words, "--"])
    wanted = {f"--{name}" for name, each in capability.options.items() if each is not chooser}
    assert wanted - {"--session"} <= set(offered)


def test_a_server_is_never_asked(skiff, serve):
    server = serve()
    assert skiff("__complete", "--", "--mcp", server.url, "").out == "words\n"
    assert server.requests == []


def test_sessions(skiff):
    skiff.write("work/api.json", {"openapi": "3.0.3", "paths": {"/a": {"get": {}}}})
    skiff.use_sessions()("--spec", "api.json", "--session-start", "warm")
    assert skiff("__complete", "--json", "--", "--session-stop", "w").json["candidates"].keys() == {"warm"}


WORDS = ["@tracker", "issues/list", "load", "bake", "update", "--state", "--spec", "--mcp-stdio", "--session", "--env"]


@given(st.lists(st.sampled_from([*WORDS, "--", "-", "", "--describe", "--spec=", "--label.x.", "'", "\0"]), min_size=1))
def test_any_line_gets_an_answer(stocked, words):
    found = complete(stocked, words)
    assert found == "files" or all(each.startswith(words[-1]) for each in found)


@given(st.text(alphabet="ab @:=$`\\'\"*;é", min_size=1), st.sampled_from(["", "'", '"']))
def test_what_bash_inserts_reads_back_as_the_candidate(candidate, quote):
    line = f"skiff --x={quote}"
    (inserted,) = bash.replacements(line, "", [f"--x={candidate}"])
    line += inserted if inserted.endswith(quote) else inserted + quote
    assert bash.split(line) == (["skiff", f"--x={candidate}"], "")
    if quote != '"':  # where shlex departs from the shell
        assert shlex.split(line) == ["skiff", f"--x={candidate}"]
