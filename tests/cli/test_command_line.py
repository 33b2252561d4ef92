import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.base.context import Context
from skiff.base.errors import UsageError
from skiff.cli import grammar, parsing
from skiff.cli.line import Line
from skiff.commands.registry import BY_NAME, OPTIONS
from support.callers import Buffers, run_line


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return str(tmp_path_factory.mktemp("home"))


def parsed(home, *argv):
    line = Line(list(argv))
    parsing.check_options(line)
    if (command := parsing.command_of(line)) is None:
        raise parsing.unknown_command(line)
    return command.name, parsing.input_of(Context(home, {"HOME": home}, Buffers()), line, command).plain()


@pytest.mark.parametrize(
    ("argv", "name", "args"),
    [
        (["--json", "query", "a", "b", "--top=2"], "query", {"text": ["a", "b"], "top": 2, "json": True}),
        (["query", "--", "--top"], "query", {"text": ["--top"]}),
        (["query", "-v flag meaning"], "query", {"text": ["-v flag meaning"]}),
        (["load", "@gh", "t"], "load", {"name": "@gh", "tool": ["t"]}),
        (["@gh", "--list", "--json", "--json"], "--list", {"saved": "gh", "list": True, "json": True}),
        (
            ["read", "gh", "--json", "call", "--n"],
            "read",
            {"saved": "gh", "json": True, "tool": "call", "flags": ["--n"]},
        ),
        (["@gh", "read"], "SOURCE", {"saved": "gh", "tool": "read"}),
        (["--search", "@x", "@gh"], "--search", {"saved": "gh", "search": "@x"}),
        (["--spec", "s", "query", "--top", "-1"], "SOURCE", {"spec": "s", "tool": "query", "flags": ["--top", "-1"]}),
        (
            ["--mcp-stdio", "a --b", "--env", "A=1", "--env=B", "--timeout", "0.5", "--list"],
            "--list",
            {"mcp-stdio": "a --b", "env": ["A=1", "B"], "timeout": 0.5, "list": True},
        ),
    ],
)
def test_a_line_gives_the_same_input_from_docopt_and_from_memory(home, argv, name, args):
    for _ in range(2):
        grammar._known.clear()
        assert parsed(home, *argv) == (name, args)


@pytest.mark.parametrize(
    ("argv", "said"),
    [
        (["qeury", "x"], "did you mean query?"),
        (["bake"], "bake needs one of: create"),
        (["query"], "query needs TEXT"),
        (["list", "extra"], "too many words"),
        (["query", "x", "--to", "1"], "unknown option --to"),
        (["--mcp-stdio", "x", "--inh", "--list"], "unknown option --inh"),
        (["query", "x", "--top", "0"], "--top takes a whole number from 1"),
        (["query", "x", "--top", "1", "--top", "2"], "--top is given twice"),
        (["query", "x", "--kind", "tools"], "--kind takes skill, tool"),
        (["query", "x", "--base-url", "u"], "--base-url does not apply to query"),
        (["query", "x", "--json=1"], "--json takes no value"),
        (["--spec", "--list"], "--spec needs a value"),
        (["--list"], "give one source"),
        (["@x"], "nothing to do"),
        (["@x", "--list"], "no saved source is named @x"),
        (["@x", "--list", "--describe", "t"], "not both"),
        (["--mcp", "http://a", "--spec", "b", "--list"], "give one source"),
        (["--mcp", "localhost:3000?k=sesame", "--list"], "is not a valid http or https URL"),
        (["--spec", "missing.json", "--list"], "no such file"),
        (["--mcp-stdio", "x", "--base-url", "http://a", "--list"], "--base-url is for --spec sources"),
        (["--mcp", "http://a", "--auth-header", "Authorization:Bearer sesame", "--list"], "not the secret itself"),
        (["--mcp", "http://a", "--auth-header", "X:stored:sesame", "--list"], "not the secret itself"),
        (["--mcp", "http://a", "--oauth-client-secret", "sesame", "--list"], "not the secret itself"),
        (["--mcp", "http://a", "--auth-headr=X:sesame", "--list"], "did you mean --auth-header"),
        (["--mcp", "http://a", "--auth-header", "X:env:UNSET", "--list"], "UNSET is not set"),
    ],
)
def test_a_wrong_line_gets_a_short_error_that_echoes_no_secret(home, argv, said):
    text, data = Buffers(), Buffers()
    assert run_line(argv, home, {"HOME": home}, text) == 2
    assert run_line(argv, home, {"HOME": home, "SKIFF_AGENT": "1"}, data) == 2
    assert (text.out, said in text.err.decode(), b"sesame" in text.err) == (b"", True, False), text.err
    assert json.loads(data.err)["error"]["message"] in text.err.decode()


def test_help_and_version(skiff):
    assert skiff("--version").out.startswith("skiff 0.")
    assert "bake create NAME SOURCE" in skiff().out
    assert "--kind skill|tool" in skiff("query", "--help").out
    assert "--max-pages" in skiff("call", "--help").out


def test_a_damaged_or_unwritable_cache_does_not_stop_parsing(skiff):
    skiff.write(".cache/skiff/shapes", b"\xff\0junk")
    assert skiff("bake", "list", "--json").json == []
    assert skiff("bake", "list", "--json", env={"SKIFF_CACHE_DIR": "/dev/null/x"}).json == []


WORDS = st.sampled_from([*" ".join(BY_NAME).split(), *(f"--{name}" for name in OPTIONS), "@a", "--", "1"])


@given(st.lists(WORDS | st.text(max_size=4), max_size=6))
def test_any_line_parses_or_is_refused(home, argv):
    try:
        name, args = parsed(home, *argv)
    except UsageError as error:
        assert error.message
    else:
        assert args.keys() <= {"saved", "flags", *(parameter.name for parameter in BY_NAME[name].parameters)}
