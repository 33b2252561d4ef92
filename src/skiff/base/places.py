"""Where skiff keeps things, as a function of a caller's environment. The front door uses this, so it stays bare."""

from __future__ import annotations

import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_LONGEST_RUNTIME_BASE = 54  # leaves room for the rest within the 104 bytes that a socket's path may have


def home(env: Mapping[str, str]) -> str:
    if env.get("HOME"):
        return env["HOME"]
    import pwd

    try:
        return pwd.getpwuid(posix.getuid()).pw_dir
    except KeyError:  # a container's user may have no entry
        return "/"


def _folder(env: Mapping[str, str], cwd: str, own: str, xdg: str, default: str) -> str:
    if chosen := env.get(own):
        if chosen.startswith("~/"):
            return home(env) + chosen[1:]
        return chosen if chosen.startswith("/") else f"{cwd}/{chosen}"
    base = env.get(xdg, "")
    return f"{base if base.startswith('/') else f'{home(env)}/{default}'}/skiff"


def config_dir(env: Mapping[str, str], cwd: str) -> str:
    return _folder(env, cwd, "SKIFF_CONFIG_DIR", "XDG_CONFIG_HOME", ".config")


def cache_dir(env: Mapping[str, str], cwd: str) -> str:
    return _folder(env, cwd, "SKIFF_CACHE_DIR", "XDG_CACHE_HOME", ".cache")


def runtime_dir(env: Mapping[str, str]) -> str:
    bases = (env.get("XDG_RUNTIME_DIR", ""), env.get("TMPDIR", ""), "/tmp")
    base = next(
        base
        for base in bases
        if base == "/tmp"
        or (base.startswith("/") and base.isascii() and len(base) <= _LONGEST_RUNTIME_BASE and posix.access(base, 2))
    )
    return f"{base.rstrip('/')}/skiff-{posix.getuid()}"


def is_private(folder: str) -> bool:
    """Whether the folder is this user's alone, so that whatever listens in it is too."""
    try:
        status = posix.lstat(folder)
    except OSError:
        return False
    return status.st_uid == posix.getuid() and status.st_mode & 0o170077 == 0o040000


def sessions_are_off(env: Mapping[str, str]) -> bool:
    return env.get("SKIFF_SESSION", "").lower() in ("off", "0", "false", "no")
