"""Streams for a command line that skiff runs for itself, or for an MCP caller."""

from __future__ import annotations

from skiff.base import errors, jsonio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Streams


class Buffers:
    """Keeps what is written. There is no stdin, no terminal and no file to read."""

    terminal = False
    interactive = False

    def __init__(self, watched: Streams | None = None) -> None:
        self.out = bytearray()
        self.err = bytearray()
        self.cancelled = False
        self._watched = watched

    def write(self, data: bytes) -> None:
        self.check_present()
        self.out += data

    def write_error(self, data: bytes) -> None:
        self.err += data

    def read_stdin(self) -> bytes:
        raise errors.UsageError("there is no stdin here")

    def read_file(self, path: str) -> bytes:
        raise errors.UsageError("local files cannot be read from here")

    def ask(self, prompt: str, hidden: bool) -> str:
        raise errors.InputNeededError("there is no terminal to ask on")

    def check_present(self) -> None:
        if self.cancelled:
            raise errors.CancelledError
        if self._watched:
            self._watched.check_present()

    def error(self, status: int) -> errors.SkiffError:
        """The error that a command run with --json ended with."""
        reported = jsonio.loads(bytes(self.err).splitlines()[-1])["error"]
        error = errors.SkiffError(reported["message"], reported.get("hint", ""))
        error.kind, error.status = reported["kind"], status
        return error
