import json
import subprocess
import sys

import pytest

from support.command import ROOT


@pytest.fixture
def baked(skiff):
    skiff("bake", "create", "rep", "--mcp-stdio", f"'{sys.executable}' '{ROOT}/tests/servers/reporter.py'")
    return skiff


def run(skiff, *command):
    return subprocess.run(command, env=skiff.env, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def test_the_wrapper_passes_on_arguments_and_status_through_the_link_that_upgrades_keep(baked):
    link = baked.home / "my bin" / "skiff"
    link.parent.mkdir()
    link.symlink_to(baked.binary)
    result = baked("bake", "install", "rep", env={"PATH": link.parent})
    wrapper = baked.home / ".local" / "bin" / "rep"
    assert "is not on PATH" in result.err
    assert json.loads(run(baked, wrapper, "--dry-run", "--json", "read", "--args", '{"a": "b $c"}').stdout)
    assert run(baked, wrapper, "no such tool").returncode == 2

    link.unlink()
    baked.write("my bin/skiff", '#!/bin/sh\nprintf "%s|" upgraded "$@"\n').chmod(0o755)
    assert run(baked, wrapper, "a b", "").stdout == "upgraded|@rep|a b||"


def test_only_its_own_file_is_replaced_unless_forced(baked):
    theirs = baked.write("theirs", "mine")
    folder = baked.home / "bin"
    folder.mkdir()
    (folder / "rep").symlink_to(theirs)
    install = ["bake", "install", "@rep", "--dir", folder]
    assert "--force" in baked(*install, status=2).err
    baked(*install, "--force")
    assert theirs.read_text() == "mine"
    assert baked(*install, env={"PATH": folder}).err == ""


def test_it_hides_no_other_command_unless_forced(baked):
    baked.write("usr/rep", "#!/bin/sh\n").chmod(0o755)
    env = {"PATH": f"{baked.home}/.local/bin:{baked.home}/usr"}
    assert "is a command already" in baked("bake", "install", "rep", env=env, status=2).err
    assert "did you mean @rep" in baked("bake", "install", "repp", status=2).err
