"""A loopback server that sends whatever bytes it is told to, and the ways in which it can spoil an answer.

server = Misbehaving(lambda request: spoiled(rng, "cut", 200, "application/json", b"[1]"))
"""

import contextlib
import gzip
import http.client
import itertools
import socketserver
import threading
import zlib

from support.loopback import Request

CLOSE = object()
STALL = 600.0


class _Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # clients hang up on purpose
            while line := self.rfile.readline():
                method, target, _ = line.decode().split(" ")
                headers = http.client.parse_headers(self.rfile)
                body = self.rfile.read(int(headers.get("Content-Length", 0)))
                request = Request(method, target, headers, body, self.client_address[1])
                self.server.requests.append(request)
                for step in self.server.respond(request):
                    if isinstance(step, bytes):
                        self.wfile.write(step)
                    elif step is CLOSE or self.server.closing.wait(step):
                        return


class Misbehaving(socketserver.ThreadingTCPServer):
    """`respond(request)` gives steps: bytes to send, seconds to wait, or CLOSE. Without CLOSE it reads on."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def head(status, *lines):
    return "\r\n".join([f"HTTP/1.1 {status} Status", *lines, "", ""]).encode()


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def answer(status, content_type, body, *lines, framing="length"):
    """The bytes of an honest answer. With the framing "close", CLOSE must follow them."""
    lines = (f"Content-Type: {content_type}", *lines)
    if framing == "chunked":
        pieces = [chunk(body[start : start + 37]) for start in range(0, len(body), 37)]
        return head(status, *lines, "Transfer-Encoding: chunked") + b"".join(pieces) + chunk(b"")
    return head(status, *lines, f"Content-Length: {len(body)}" if framing == "length" else "Connection: close") + body


def trickle(data, seconds):
    for at in range(len(data)):
        yield from (data[at : at + 1], seconds)


_CODINGS = [
    ((), bytes),
    ((), bytes),
    (("Content-Encoding: gzip",), gzip.compress),
    (("Content-Encoding: gzip",), lambda body: gzip.compress(body[:9]) + gzip.compress(body[9:])),
    (("Content-Encoding: deflate",), zlib.compress),
    (("Content-Encoding: deflate",), lambda body: zlib.compress(body, wbits=-15)),
]
_INTERIM = [head(100), head(102), head(103, "Link: </a.css>; rel=preload")]

HARMLESS = ("honest", "interim", "split", "second answer", "hang up after")  # the call must succeed
BROKEN = ("cut", "cut packed", "long length", "short length", "two lengths", "bad length", "odd coding", "switch")
SLOW = ("stall", "trickle", "endless interim")  # only a timeout ends the call
FAULTS = HARMLESS + BROKEN + SLOW


def spoiled(rng, fault, status, content_type, body, *, decoy=b'{"decoy":true}'):
    """The steps of an answer with one of FAULTS, in a framing and a coding that `rng` picks.

    `decoy` is the body of a second answer that nobody asked for.
    """
    lines, pack = rng.choice(_CODINGS[2:] if fault == "cut packed" else _CODINGS)
    packed, framing = pack(body), rng.choice(["length", "chunked", "close"])
    end = [CLOSE] if framing == "close" else []
    whole = answer(status, content_type, packed, *lines, framing=framing)
    at = rng.randrange(rng.choice([0, whole.index(b"\r\n\r\n")]), len(whole))

    def declaring(*lengths):
        return head(status, f"Content-Type: {content_type}", *lines, *(f"Content-Length: {n}" for n in lengths))

    match fault:
        case "honest":
            return [whole, *end]
        case "interim":
            return [*rng.choices(_INTERIM, k=rng.randint(1, 4)), rng.choice([0, 0.05]), whole, *end]
        case "split":
            return [whole[:at], 0.05, whole[at:], *end]
        case "second answer":
            return [answer(status, content_type, packed, *lines) + answer(200, content_type, decoy)]
        case "hang up after":
            return [whole, CLOSE]
        case "cut":
            return [whole[:at], CLOSE]
        case "cut packed":
            return [
                answer(status, content_type, packed[: rng.randrange(1, len(packed))], *lines, framing=framing),
                *end,
            ]
        case "long length":
            return [declaring(len(packed) + rng.randint(1, 50)) + packed, CLOSE]
        case "short length":
            return [declaring(rng.randrange(len(packed))) + packed]
        case "two lengths":
            return [declaring(rng.randrange(len(packed)), len(packed)) + packed]
        case "bad length":
            return [declaring(rng.choice(["-1", "ten", "1e3", "+5", ""])) + packed, CLOSE]
        case "odd coding":
            coding = rng.choice(["Content-Encoding: compress", "Content-Encoding: gzip, br", "Transfer-Encoding: lzw"])
            return [answer(status, content_type, body[::-1], coding, framing="close"), CLOSE]
        case "switch":
            return [head(101, "Upgrade: websocket", "Connection: upgrade"), whole, *end]
        case "stall":
            return [whole[:at], STALL]
        case "trickle":
            return itertools.chain([whole[:at]], trickle(whole[at:], 0.3), end)
        case "endless interim":
            return itertools.cycle([rng.choice(_INTERIM), 0.05])
    raise ValueError(fault)
