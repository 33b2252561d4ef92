"""`--save`: a result in a file of the caller's, which is replaced whole or not at all."""

import os
from collections.abc import Iterable

from skiff.base import files
from skiff.base.errors import UsageError


def check_destination(path: str) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        raise UsageError(f"--save: there is no folder {folder}")
    if os.path.exists(path) and not os.path.isfile(path):
        raise UsageError(f"--save needs a file, and {path} is none", "--raw prints the same bytes")
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise UsageError(f"--save: {path} cannot be written")


def save(path: str, chunks: Iterable[bytes]) -> int:
    """The file's size. One that exists keeps its permissions."""
    mode = os.stat(path).st_mode & 0o777 if os.path.exists(path) else None
    files.write_atomically(path, chunks, mode=0o666 if mode is None else mode)
    if mode is not None:
        os.chmod(path, mode)  # which the umask may have narrowed
    return os.path.getsize(path)
