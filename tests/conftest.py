import tempfile

import pytest
from hypothesis import settings

from support.command import Skiff
from support.loopback import Loopback
from support.processes import ServerLog

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "skiff" in item.fixturenames:
            item.add_marker(pytest.mark.cli)


@pytest.fixture
def skiff(tmp_path):
    """The command, in an empty home folder, with sessions off until `use_sessions()`."""
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        command = Skiff(tmp_path / "home", runtime)
        yield command
        command.stop_sessions()


@pytest.fixture
def serve():
    """`serve(respond)` starts a recording HTTP server that lasts for the test."""
    servers = []

    def start(respond=None, tls=None, port=0):
        servers.append(Loopback(respond, tls, port))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def log(tmp_path):
    """`log.command(quirk, ...)` runs servers/plain.py, and `log.lines()` is what it was sent."""
    return ServerLog(tmp_path / "server.log")
