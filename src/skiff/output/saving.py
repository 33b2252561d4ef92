"""`--save`: a result in a file of the caller's, which is replaced whole or not at all."""

import os
from collections.abc import Iterable

from skiff.base import files
from skiff.base.context import Context
from skiff.base.errors import SkiffError, UsageError
from skiff.output import values
from skiff.output.options import OutputOptions
from skiff.output.reply import Batch, Reply, Stream


def check_destination(path: str) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        raise UsageError(f"--save: there is no folder {folder}")
    if os.path.exists(path) and not os.path.isfile(path):
        raise UsageError(f"--save needs a file, and {path} is none", "--raw prints the same bytes")
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise UsageError(f"--save: {path} cannot be written")


def refusal(ctx: Context, reply: Reply, options: OutputOptions) -> SkiffError | None:
    """Why what would be written is not worth the old file."""
    if (reply.envelope or {}).get("status") in (204, 304) and not options.wants_envelope:
        return SkiffError("the command ran, but gave no content")
    if "select" in options and not (
        options.wants_envelope or isinstance(reply, Batch) or isinstance(reply.content, Stream)
    ):
        from skiff.output.slips import slip_in  # which loads jmespath

        if slip_in(options.text("select"), values.plain(ctx, reply.content)):
            return SkiffError("the command ran, but --select does not fit its result")
    return None


def save(path: str, chunks: Iterable[bytes]) -> int:
    """The file's size. One that exists keeps its permissions."""
    mode = os.stat(path).st_mode & 0o777 if os.path.exists(path) else None
    files.write_atomically(path, chunks, mode=0o666 if mode is None else mode)
    if mode is not None:
        os.chmod(path, mode)  # which the umask may have narrowed
    return os.path.getsize(path)
