"""One caller of a session, from its command line to its exit status."""

from __future__ import annotations

import marshal
import os
import socket
import struct
import sys
from typing import Any

from skiff.base import errors, jsonio
from skiff.base.context import Context, Resources
from skiff.base.deadline import Deadline
from skiff.cli import dispatch
from skiff.cli.parsing import Line
from skiff.sessions import wire

_HANDSHAKE_SECONDS = 30
_FRAME_BYTES = 1 << 20


class SocketStreams:
    def __init__(self, peer: socket.socket, terminal: bool, interactive: bool) -> None:
        self._peer = peer
        self.terminal = terminal
        self.interactive = interactive

    def _send(self, kind: int, data: bytes) -> None:
        try:
            wire.send(self._peer, kind, data)
        except OSError:
            raise errors.CancelledError from None

    def write(self, data: bytes) -> None:
        for start in range(0, len(data), _FRAME_BYTES):
            self._send(wire.OUT, data[start : start + _FRAME_BYTES])

    def write_error(self, data: bytes) -> None:
        self._send(wire.ERR, data)

    def allow(self, seconds: float) -> None:
        self._send(wire.LIMIT, marshal.dumps(seconds, 4))

    def _question(self, kind: int, question: Any) -> bytes:
        self._send(kind, marshal.dumps(question, 4))
        try:
            kind, answer = wire.receive(self._peer)
        except OSError:
            raise errors.CancelledError from None
        if kind == wire.REFUSAL:
            name, message, hint = marshal.loads(answer)
            raise getattr(errors, name)(message, hint)
        return answer

    def read_stdin(self) -> bytes:
        return self._question(wire.STDIN, None)

    def read_file(self, path: str) -> bytes:
        return self._question(wire.FILE, path)

    def ask(self, prompt: str, hidden: bool) -> str:
        return str(marshal.loads(self._question(wire.ASK, (prompt, hidden))))

    def check_present(self) -> None:
        try:
            self._peer.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:  # a caller that is still there sends nothing unasked
            return
        except OSError:
            pass
        raise errors.CancelledError


def _user_of(peer: socket.socket) -> int:
    if sys.platform == "linux":
        credentials = peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)  # pid, uid, gid
    else:
        credentials = peer.getsockopt(0, socket.LOCAL_PEERCRED, 76)  # version, uid, groups
    return int(struct.unpack_from("II", credentials)[1])


def _is_for_this_session(argv: list[str], session: dict[str, Any]) -> bool:
    try:
        line = Line(argv)
        capability = line.capability()
    except errors.UsageError:
        return False
    options, name = dict(line.options), str(session["name"])
    if not capability or not capability.source or "session-start" in options:
        return False
    if "session" in options:
        return str(options["session"]).removeprefix("@") == name
    return line.saved == name and "given" not in session and "no-session" not in options


def _should_it_die(argv: list[str], env: dict[str, str], name: str) -> bytes:
    error = {"kind": "connection", "message": f"the session {name} ended or stopped during the command"}
    error["hint"] = f"a call may have run, so check before you repeat it; skiff --session-stop {name} ends what is left"
    if dispatch.is_agent(env) or not {"--json", "--agent"}.isdisjoint(argv):
        return f"{jsonio.dumps({'error': error})}\n".encode()
    return f"{dispatch.error_text(error['message'], error['hint'])}\n".encode()


def attend(peer: socket.socket, session: dict[str, Any], connections: Resources) -> None:
    """Hanging up before ACCEPTED tells the caller to run the line itself."""
    try:
        if _user_of(peer) != os.getuid():
            return
        peer.settimeout(_HANDSHAKE_SECONDS)
        argv, cwd, env, terminal, interactive, remote, began = marshal.loads(wire.receive(peer)[1])
        if not _is_for_this_session(argv, session):
            return
        wire.send(peer, wire.ACCEPTED, _should_it_die(argv, env, session["name"]))
        wire.receive(peer)
        peer.settimeout(None)
        streams = SocketStreams(peer, terminal, interactive)
        deadline = Deadline(began, streams.allow)
        ctx = Context(cwd, env, streams, connections=connections, remote=remote, session=session, deadline=deadline)
        status = dispatch.run(argv, ctx)
        wire.send(peer, wire.EXIT, bytes([status]))
    except (OSError, ValueError, EOFError, TypeError, errors.CancelledError):
        pass  # the caller has gone, or was no skiff
