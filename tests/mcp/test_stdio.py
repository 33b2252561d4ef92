import signal

import pytest

from support.command import server_command
from support.processes import eventually, is_running, on_terminal


def test_a_server_that_exits_at_start_is_reported_without_its_secret(skiff, log):
    failed = skiff(
        "--mcp-stdio", log.command("dies"), "--env", "TOKEN=env:T", "--list", env={"T": "hunter22"}, status=1
    )
    assert "exited with status 1\n  missing key; the token is ***" in failed.err


def test_a_server_that_exits_in_a_call_is_not_called_again(skiff, log):
    failed = skiff("--mcp-stdio", log.command("children"), "crash", status=1)
    assert "exited with status 7\n  out of cheese" in failed.err
    assert log.lines("tools/call") == ["tools/call crash"]
    assert not any(map(is_running, log.pids()))


@pytest.mark.parametrize(
    ("command", "said"), [("no-such-program", "no such command"), ("a 'b", "cannot split"), ("", "empty")]
)
def test_a_wrong_command(skiff, command, said):
    assert said in skiff("--mcp-stdio", command, "--list", status=2).err


@pytest.mark.parametrize("probe", ["ignore", "exit"])
def test_an_older_server_is_probed_once(skiff, log, probe):
    for _ in range(2):
        assert skiff("--mcp-stdio", log.command(f"probe={probe}"), "echo", "--text", "x").json == {"text": "x"}
    assert len(log.lines("server/discover")) == 1


def test_noise_and_malformed_tools_cost_nothing_else(skiff, log):
    listed = skiff("--mcp-stdio", log.command("noisy", "malformed"), "--list", "--compact")
    assert listed.out.splitlines()[:3] == ["echo", "untyped", "edit_file"]
    assert "skipped the tool odd" in listed.err
    assert "Listening..." in (skiff.cache / "logs" / "_unsaved.log").read_text()


def test_all_pages_are_read_and_a_cursor_that_repeats_ends_the_list(skiff, log):
    names = skiff("--mcp-stdio", log.command("tools=50", "page=10", "cycle"), "--list", "--compact", "--json").json
    assert (len(names), names[-1]) == (64, "widget_49")


def test_discovery_is_served_from_the_index_until_it_expires(skiff, log):
    source = ("--mcp-stdio", log.command())
    for arguments in (["--list"], ["--search", "edit"], ["--describe", "echo"], ["--include", "e*", "--list"]):
        skiff(*source, *arguments)
    assert len(log.lines("start")) == 1
    skiff(*source, "--cache-ttl", 0, "--list")
    assert len(log.lines("start")) == 2


def test_a_server_gets_what_programs_need_and_what_it_is_given(skiff, log):
    env = {"OTHER_TOKEN": "private", "PASSED": "on", "SOURCE": "ref", "HTTPS_PROXY": "p", "LD_LIBRARY_PATH": "/opt/lib"}
    given = ["--env", "A=b=c", "--env", "PASSED", "--env", "R=env:SOURCE"]
    seen = skiff("--mcp-stdio", log.command(), *given, "about", env=env).json["env"]
    assert [seen[name] for name in ("A", "PASSED", "R", "HTTPS_PROXY", "LD_LIBRARY_PATH")] == [
        "b=c",
        "on",
        "ref",
        "p",
        "/opt/lib",
    ]
    assert "OTHER_TOKEN" not in seen
    seen = skiff("--mcp-stdio", log.command(), "--inherit-env", "about", env={"OTHER_TOKEN": "private"}).json["env"]
    assert seen["OTHER_TOKEN"] == "private"
    assert not [name for name in seen if name.startswith(("_PYI", "PYINSTALLER", "LD_LIBRARY"))]


def test_a_stubborn_server_and_its_children_end(skiff, log):
    skiff("--mcp-stdio", log.command("stubborn"), "echo")
    assert len(log.pids()) == 2
    assert not any(map(is_running, log.pids()))


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_or_killed_caller_leaves_nothing(skiff, log, number, status):
    with skiff.start("--mcp-stdio", log.command("stubborn"), "sleep", "--seconds", 60) as caller:
        eventually(lambda: log.lines("tools/call"))
        caller.send_signal(number)
        assert caller.wait(30) == status
    eventually(lambda: not any(map(is_running, log.pids())))
    assert bool(log.lines("notifications/cancelled")) == (number == signal.SIGINT)


def test_the_stateless_era_and_its_questions(skiff):
    source = ("--mcp-stdio", server_command("modern"))
    assert skiff(*source, "era").out == "2026-07-28\n"
    assert '"Who?" (name: str)' in skiff(*source, "ask", status=1).err
    status, screen = on_terminal(skiff, *source, "ask", dialogue=[("[Y/n]", "y"), ("name", "Ada")])
    assert (status, screen.splitlines()[-1]) == (0, "hello Ada")
