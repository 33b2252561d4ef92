import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import gates
import pytest

from support.command import server_command


def test_everything_that_loads_late_is_in_the_bundle(frozen):
    assert frozen("__selftest").out.endswith("ok oauth\n")


@pytest.mark.parametrize("locale", ["C", "POSIX", "en_US.ISO-8859-1", "ja_JP.eucJP"])
def test_text_is_utf8_in_any_locale(frozen, locale):
    frozen.add_skill("forms", "Formulare ausfüllen 表单", root="größe")
    env = {"LC_ALL": locale, "SKIFF_SKILLS_PATH": frozen.home / "größe"}
    assert "ausfüllen 表单" in frozen("query", "ausfüllen", env=env).out


def test_pythons_variables_are_ignored(frozen):
    planted = frozen.write("lib/brotli.py", "raise SystemExit(9)").parent
    frozen.write("lib/encodings/__init__.py", "raise SystemExit(9)")
    env = {"PYTHONPATH": planted, "PYTHONHOME": "/nowhere", "PYTHONUTF8": 0, "PYTHONVERBOSE": 1, "PYTHONOPTIMIZE": 2}
    assert frozen("__selftest", env=env | {"PYTHONIOENCODING": "utf-16"}, cwd=planted).err == ""


@pytest.mark.parametrize("sessions", ["off", "on"])
@pytest.mark.parametrize("library_path", [None, "/opt/mine"])
def test_a_child_sees_the_callers_environment(frozen, sessions, library_path):
    seen = frozen.home / "seen"
    script = frozen.write("server", f"#!/bin/sh\nenv >{seen}\nexec {server_command('plain')}\n")
    script.chmod(0o755)
    frozen("bake", "create", "plain", "--mcp-stdio", script, "--inherit-env")
    seen.unlink()
    env = {"LD_LIBRARY_PATH": library_path, "VIRTUAL_ENV": "/opt/venv", "SKIFF_SESSION": sessions}
    frozen("@plain", "count", env=env)
    child = dict(line.split("=", 1) for line in seen.read_text().splitlines())
    assert child.get("LD_LIBRARY_PATH") == library_path
    assert child["VIRTUAL_ENV"] == "/opt/venv"
    assert not [name for name in child if "PYI" in name or name.endswith("_ORIG")]


def test_a_session_keeps_working_when_its_folder_is_deleted(frozen, built, tmp_path):
    """Homebrew removes the old version as it upgrades."""
    new = shutil.copytree(built, tmp_path / "new", symlinks=True)
    # A caller reaches only the sessions of its own build, which it knows by the program's inode.
    old = shutil.copytree(new, tmp_path / "old", symlinks=True, copy_function=os.link)
    frozen.use_sessions().binary = old / "skiff"
    frozen("bake", "create", "plain", "--mcp-stdio", server_command("plain"))
    first = frozen("@plain", "count").out
    frozen.binary = new / "skiff"
    shutil.rmtree(old)
    assert frozen("@plain", "count").out != first
    assert frozen("@plain", "--toon", "--select", "{a: text}", "echo", "--text", "late").out.strip() == "a: late"


def test_a_closed_stdin_is_not_taken_for_the_archive(frozen):
    line = ["sh", "-c", '"$0" --mcp-stdio "$1" --stdin echo <&-', frozen.binary, server_command("plain")]
    done = subprocess.run(line, env=frozen.env, capture_output=True, text=True)
    assert done.returncode in (1, 2)
    assert "codec" not in done.stderr


def test_openssl_does_not_look_in_the_builds_folders(built):
    prefix = Path((built.parent / "python.txt").read_text().strip()).parents[1]
    for library in built.glob("_internal/libcrypto*"):
        assert os.fsencode(prefix / "ssl") not in library.read_bytes()


def test_the_archive_holds_the_licences(archive):
    with tarfile.open(archive) as files:
        assert {"skiff/skiff", "skiff/LICENSE"} <= set(files.getnames())
        notices = files.extractfile("skiff/THIRD-PARTY-LICENSES.txt").read().decode()
    for title in ("Python 3", "mcp ", "pydantic_core ", "urllib3 ", "PyYAML ", "pyinstaller ", "openssl\n"):
        assert f"=\n{title}" in notices


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and a C compiler")
def test_the_glibc_check_sees_a_library_that_needs_a_newer_one(tmp_path):
    source = b"int getrandom(void *, long, int); int draw(void *to) { return getrandom(to, 1, 0); }"
    subprocess.run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", tmp_path / "new.so"], input=source, check=True)
    assert gates.newest_glibc(tmp_path) == ((2, 25), "new.so")
