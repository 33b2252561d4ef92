"""A caller for commands that run in the test's own process."""

from skiff.base.context import Context
from skiff.cli import dispatch
from skiff.cli.line import Line
from skiff.mcp_server.caller import HostCaller


class Buffers(HostCaller):
    """Keeps what is printed, and notes as a shell shows them."""

    def __init__(self):
        super().__init__()
        self.out = bytearray()
        self.err = bytearray()

    def write(self, data):
        self.out += data

    def write_error(self, data):
        self.err += data

    def expect_error(self):
        pass

    def note(self, message):
        self.err += f"skiff: {message}\n".encode(errors="backslashreplace")


def run_line(argv, cwd, env, buffers):
    """The exit status."""
    return dispatch.run(Line(list(argv)), Context(str(cwd), env, buffers), buffers)
