"""Building the single file: launcher.c with a folder build inside it."""

import hashlib
import json
import os
import sys
import tempfile
import zlib
from pathlib import Path

import targets

from build import BUILD, ROOT, made_once, run

_GLIBC = ".".join(map(str, targets.GLIBC))
_TRIPLES = {
    "linux-x86_64-glibc": f"x86_64-linux-gnu.{_GLIBC}",
    "linux-arm64-glibc": f"aarch64-linux-gnu.{_GLIBC}",
    "linux-x86_64-musl": "x86_64-linux-musl",
    "linux-arm64-musl": "aarch64-linux-musl",
    "macos-arm64": "aarch64-macos.11.0",
    "macos-x86_64": "x86_64-macos.11.0",
}
# The payload is part of the program, not appended to it, so that a signature covers it.
_HEADER = """
#define BUNDLE {bundle}
static const struct entry entries[] = {{ {entries} }};
extern const unsigned char payload[] __asm__("skiff_payload") __attribute__((visibility("hidden")));
#ifdef __APPLE__
__asm__(".const\\nskiff_payload: .incbin \\"{file}\\"\\n.text");
#else
__asm__(".pushsection .rodata\\nskiff_payload: .incbin \\"{file}\\"\\n.popsection");
#endif
"""


def _compiler():
    pins = ROOT / "packaging" / "requirements-release.txt"

    def create(folder):
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin" / "python", "-m", "pip", "install", "--quiet", "--requirement", pins)

    folder = made_once(BUILD / f"zig-{hashlib.sha256(pins.read_bytes()).hexdigest()[:12]}", create)
    return [folder / "bin" / "python", "-m", "ziglang", "cc"]


def _write_payload(folder, version, work):
    payload, rows = bytearray(), []
    for path in sorted(path for path in folder.rglob("*") if path.is_symlink() or path.is_file()):
        content = os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
        packed = zlib.compress(content, 9)
        rows.append((str(path.relative_to(folder)), path.lstat().st_mode, len(content), len(payload), len(packed)))
        payload += packed
    bundle = f"skiff-{version}-{hashlib.sha256(repr(rows).encode() + payload).hexdigest()[:16]}"
    entries = ",\n".join(f"{{{json.dumps(f'{bundle}/{name}')}, {', '.join(map(str, rest))}}}" for name, *rest in rows)
    (work / bundle).write_bytes(payload)
    (work / "payload.h").write_text(_HEADER.format(bundle=json.dumps(bundle), entries=entries, file=work / bundle))


def write(folder, version, target, destination):
    with tempfile.TemporaryDirectory() as work:
        _write_payload(folder, version, Path(work))
        options = ["-target", _TRIPLES[target], "-O2", "-s", "-Wall", "-Wextra", "-Werror", "-I", work]
        options += {"musl": ["-dynamic"], "glibc": ["-ldl"]}.get(target.rpartition("-")[2], ["-Wl,-headerpad,1000"])
        env = os.environ | {"ZIG_GLOBAL_CACHE_DIR": str(BUILD / "zig-cache"), "ZIG_LOCAL_CACHE_DIR": work}
        run(*_compiler(), ROOT / "packaging" / "launcher.c", *options, "-o", destination, env=env)
    if sys.platform == "darwin":
        identity = os.environ.get("SKIFF_CODESIGN_IDENTITY")
        run(
            "codesign",
            "--force",
            "--sign",
            *([identity, "--timestamp", "--options=runtime"] if identity else "-"),
            destination,
        )
    return destination
