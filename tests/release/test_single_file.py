import os
import shutil
import subprocess
import time

import pytest
import single_file
import targets

from skiff import __version__
from support.command import server_command

VERSION = f"skiff {__version__}\n"


@pytest.fixture
def alone(skiff, single, tmp_path):
    skiff.binary = shutil.copy(single, tmp_path / "skiff")
    (tmp_path / "tmp").mkdir()
    skiff.env["TMPDIR"] = str(tmp_path / "tmp")
    return skiff


def unpacked(skiff):
    return {path: path.stat().st_ino for path in skiff.cache.glob("bundles/skiff-*/**/*") if path.is_file()}


def test_concurrent_first_runs_unpack_once(alone):
    runs = [alone.start("--version") for _ in range(20)]
    assert {run.communicate() for run in runs} == {(VERSION.encode(), b"")}
    first = unpacked(alone)
    alone("__selftest")
    assert unpacked(alone) == first
    assert len(list(alone.cache.glob("bundles/*"))) == 2  # the bundle and the lock
    assert alone.cache.stat().st_mode & 0o077 == 0


def test_deleted_and_cut_files_are_unpacked_again(alone):
    alone("--version")
    next(alone.cache.glob("bundles/*/_internal/modules.bin")).write_bytes(b"")
    shutil.rmtree(next(alone.cache.glob("bundles/*/_internal/encodings")))
    assert alone("--version").out == VERSION


def test_versions_unused_for_a_week_are_removed(alone):
    for name, days in (("skiff-old", 8), ("skiff-recent", 6)):
        os.utime(alone.write(f".cache/skiff/bundles/{name}/file", "").parent, (time.time() - days * 86400,) * 2)
    alone("--version")
    assert [(alone.cache / "bundles" / name).exists() for name in ("skiff-old", "skiff-recent")] == [False, True]


def test_a_folder_that_others_can_write_is_passed_over(alone, tmp_path):
    alone("--version")
    next(alone.cache.glob("bundles/*/skiff")).unlink()
    (alone.cache / "bundles").chmod(0o777)
    assert alone("--version").out == VERSION
    assert not list(alone.cache.glob("bundles/*/skiff"))
    assert list(tmp_path.glob("tmp/skiff-bundles-*/*/skiff"))


def test_a_wrapper_names_the_file_and_not_what_it_unpacked(alone):
    alone("bake", "create", "plain", "--mcp-stdio", server_command("plain"))
    alone("bake", "install", "plain")
    assert f"exec {alone.binary} @plain" in (alone.home / ".local" / "bin" / "plain").read_text()


def with_mounts(skiff, **options):
    """Run `skiff --version` from /mnt, with fresh home, /tmp, /var/tmp and /dev/shm mounted as told."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a mount namespace")
    places = {"home": "/mnt/home", "tmp": "/tmp", "var": "/var/tmp", "shm": "/dev/shm"}
    mounts = [f"mount -t tmpfs -o mode=1777,{options[name]} none {place}" for name, place in places.items()]
    steps = [
        "mount -t tmpfs none /mnt",
        'cp "$0" /mnt/skiff',
        "mkdir /mnt/home",
        "cd /",
        *mounts,
        "/mnt/skiff --version",
    ]
    script = " && ".join([*steps, f"find {' '.join(places.values())} -name 'modules.bin'"])
    env = {"PATH": os.environ["PATH"], "HOME": places["home"]}
    return subprocess.run(
        ["unshare", "--mount", "sh", "-c", script, skiff.binary], env=env, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("options", "used"),
    [
        ({"home": "rw", "tmp": "noexec", "var": "noexec", "shm": "noexec"}, "/mnt/home/"),
        ({"home": "ro", "tmp": "noexec", "var": "rw", "shm": "noexec"}, "/var/tmp/"),
        ({"home": "noexec", "tmp": "noexec", "var": "ro", "shm": "rw"}, "/dev/shm/"),
        ({"home": "size=5m", "tmp": "rw", "var": "ro", "shm": "rw"}, "/tmp/"),
    ],
)
def test_it_finds_a_place_where_it_can_write_and_run(alone, options, used):
    done = with_mounts(alone, **options)
    version, only_copy = done.stdout.splitlines(keepends=True)
    assert version == VERSION
    assert only_copy[: len(used)] == used


def test_it_says_why_when_there_is_no_such_place(alone):
    done = with_mounts(alone, home="ro", tmp="noexec", var="ro", shm="noexec")
    assert done.returncode == 1
    assert "/tmp/skiff-bundles-0: Permission denied" in done.stderr
    assert "SKIFF_CACHE_DIR" in done.stderr


@pytest.mark.parametrize("target", targets.PLATFORMS)
def test_the_launcher_compiles_for_every_target(target, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "skiff").write_text("program")
    (tmp_path / "folder" / "link").symlink_to("skiff")
    start = single_file.write(tmp_path / "folder", "1", target, tmp_path / "single").read_bytes()[:4]
    assert start == (b"\xcf\xfa\xed\xfe" if target.startswith("macos") else b"\x7fELF")
