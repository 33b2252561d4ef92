#!/usr/bin/env python3
"""A small public-style API on loopback: 60 requests a minute for each caller, and an optional X-API-Key.

Usage: server.py [PORT]

It prints its URL, serves its spec at /openapi.json and accepts the key `harbour-demo-key`.
PORT is any free one unless given.
"""

import json
import math
import sys
import threading
import time
from collections import defaultdict, deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

KEY = "harbour-demo-key"
LIMIT, WINDOW_SECONDS = 60, 60
PAGE_SIZE = 5
KINDS = ("dinghy", "ketch", "sloop")
NAMES = "Albatross Bittern Curlew Dunlin Egret Fulmar Gannet Heron Ibis Jaeger Kittiwake Loon"
SPEC = json.loads(Path(__file__).with_name("openapi.json").read_text())

boats = [{"id": at + 1, "name": name, "kind": KINDS[at % 3]} for at, name in enumerate(NAMES.split())]
recent = defaultdict(deque)  # for each caller, when its requests of the last minute came
lock = threading.Lock()


def problem(status, message, headers=None):
    return status, {"message": message}, headers or {}


def list_boats(query):
    page = query.get("page", "1")
    if not page.isdecimal() or int(page) < 1:
        return problem(400, "page is a number from 1")
    found = [boat for boat in boats if query.get("kind") in (None, boat["kind"])]
    end = int(page) * PAGE_SIZE
    link = f'</boats?{urlencode(query | {"page": int(page) + 1})}>; rel="next"'
    return 200, found[end - PAGE_SIZE : end], {"Link": link} if end < len(found) else {}


def register_boat(body):
    try:
        boat = json.loads(body)
    except ValueError:
        return problem(400, "the body is not JSON")
    if not isinstance(boat, dict) or not isinstance(boat.get("name"), str) or boat.get("kind") not in KINDS:
        return problem(422, f"a boat needs a name and a kind: {', '.join(KINDS)}")
    boats.append({"id": len(boats) + 1, "name": boat["name"], "kind": boat["kind"]})
    return 201, boats[-1], {}


def answer(method, target, key, address, body):
    """The status, the JSON value and the headers."""
    url = urlsplit(target)
    if (method, url.path) == ("GET", "/openapi.json"):
        return 200, SPEC, {}
    if key not in (None, KEY):
        return problem(401, "unknown API key")
    times, now = recent[key or address], time.monotonic()
    while times and now - times[0] >= WINDOW_SECONDS:
        times.popleft()
    if len(times) >= LIMIT:
        wait = math.ceil(times[0] + WINDOW_SECONDS - now)
        return problem(429, f"the limit is {LIMIT} requests a minute", {"Retry-After": str(wait)})
    times.append(now)

    match method, url.path.split("/")[1:]:
        case "GET", ["quota"]:
            return 200, {"authenticated": bool(key), "limit": LIMIT, "remaining": LIMIT - len(times)}, {}
        case "GET", ["boats"]:
            return list_boats(dict(parse_qsl(url.query)))
        case "POST", ["boats"]:
            return register_boat(body) if key else problem(401, "registering a boat needs an API key")
        case "GET", ["boats", wanted]:
            found = [boat for boat in boats if str(boat["id"]) == wanted]
            return (200, found[0], {}) if found else problem(404, "no such boat")
    return problem(404, "no such operation")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with lock:
            key = self.headers.get("X-API-Key")
            status, value, headers = answer(self.command, self.path, key, self.client_address[0], body)
        data = json.dumps(value).encode()
        self.send_response(status)
        for name, text in (headers | {"Content-Type": "application/json", "Content-Length": len(data)}).items():
            self.send_header(name, str(text))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *_):
        """Only the URL is printed, for scripts to read."""


def main(port="0"):
    if not port.isdecimal():
        sys.exit(__doc__)
    with ThreadingHTTPServer(("127.0.0.1", int(port)), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            pass


if __name__ == "__main__":
    main(*sys.argv[1:2])
