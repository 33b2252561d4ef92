"""Handing a command line to a live session. The front door uses this, so it stays bare.

The session never holds the caller's streams: this end reads and writes them on its behalf.
"""

from __future__ import annotations

import _socket
import marshal
import time

from skiff.base import places
from skiff.sessions import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Streams

_QUICK_SECONDS = 0.5  # that the front door waits for a session, not knowing the command's timeout
_USUAL_SECONDS = 120  # that a command has, until its session says otherwise
_GRACE_SECONDS = 2  # for a session to report its own timeout


def sessions_are_off(env: dict[str, str]) -> bool:
    return env.get("SKIFF_SESSION", "").lower() in ("off", "0", "false", "no")


def _session_name(argv: list[str], env: dict[str, str]) -> str | None:
    """A guess at the line's source that needs no parser; the session checks it before it accepts."""
    for word, following in zip(argv, [*argv[1:], ""], strict=True):
        if word == "--session" or word.startswith("--session="):
            return (word[10:] or following).removeprefix("@")
        if word.startswith("@"):
            return None if sessions_are_off(env) else word[1:]
    return None


def _answer(peer: _socket.socket, streams: Streams, kind: int, question: bytes) -> None:
    from skiff.base.errors import SkiffError

    try:
        if kind == wire.ASK:
            answer = marshal.dumps(streams.ask(*marshal.loads(question)), 4)
        else:
            answer = streams.read_stdin() if kind == wire.STDIN else streams.read_file(marshal.loads(question))
    except SkiffError as error:
        wire.send(peer, wire.REFUSAL, marshal.dumps((type(error).__name__, error.message, error.hint), 4))
    else:
        wire.send(peer, wire.ANSWER, answer)


def _next_frame(peer: _socket.socket, streams: Streams, end: float) -> tuple[int, bytes]:
    end = max(end, time.monotonic()) + _GRACE_SECONDS
    while time.monotonic() < end:
        peer.settimeout(0.25)
        try:
            peer.recv(1, _socket.MSG_PEEK)
        except TimeoutError:
            streams.check_present()
        else:
            peer.settimeout(max(end - time.monotonic(), _GRACE_SECONDS))
            return wire.receive(peer)
    raise TimeoutError


def _relay(peer: _socket.socket, streams: Streams, ending: bytes, began: float) -> int:
    end = began + _USUAL_SECONDS
    while True:
        try:
            kind, data = _next_frame(peer, streams, end)
            if kind in (wire.STDIN, wire.FILE, wire.ASK):
                _answer(peer, streams, kind, data)
        except (ConnectionError, TimeoutError):
            streams.write_error(ending)
            return 1
        if kind == wire.EXIT:
            return data[0]
        if kind == wire.LIMIT:
            end = time.monotonic() + marshal.loads(data)
        elif kind == wire.ERR:
            streams.write_error(data)
        elif kind == wire.OUT:
            try:
                streams.write(data)
            except BrokenPipeError:  # the reader has all that it wanted
                return 0
            except OSError as error:
                streams.write_error(
                    f"error: the command ran, but its result cannot be written: {error.strerror}\n".encode()
                )
                return 1


def run_at(
    path: str,
    argv: list[str],
    cwd: str,
    env: dict[str, str],
    streams: Streams,
    remote: bool,
    began: float,
    patience: float,
) -> int | None:
    """The exit status; None if no session at `path` accepted the line, which then has provably not run."""
    if not places.is_private(path.rpartition("/")[0]):
        return None
    try:
        peer = _socket.socket(_socket.AF_UNIX)
    except OSError:
        return None
    try:
        try:
            peer.settimeout(patience)  # a stopped process still accepts connections
            peer.connect(path)
            command = argv, cwd, env, streams.terminal, streams.interactive, remote, began
            wire.send(peer, wire.COMMAND, marshal.dumps(command, 4))
            _, ending = wire.receive(peer)
            wire.send(peer, wire.ANSWER)
        except OSError:
            return None
        return _relay(peer, streams, ending, began)
    finally:
        peer.close()


def hand_over(argv: list[str], cwd: str, env: dict[str, str], streams: Streams, began: float) -> int | None:
    name = _session_name(argv, env)
    if not name or "--no-session" in argv:
        return None
    return run_at(wire.address(env, cwd, name), argv, cwd, env, streams, False, began, _QUICK_SECONDS)


def is_listening(path: str) -> bool:
    """Raises OSError where sockets are denied."""
    peer = _socket.socket(_socket.AF_UNIX)
    try:
        peer.settimeout(0)
        peer.connect(path)
    except (FileNotFoundError, ConnectionRefusedError):
        return False
    except BlockingIOError:  # its queue is full
        pass
    finally:
        peer.close()
    return True
