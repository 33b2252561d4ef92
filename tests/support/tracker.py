"""A small issue tracker on loopback, saved as @t."""

import re
from urllib.parse import parse_qsl, urlsplit

INTEGER, STRING = {"type": "integer"}, {"type": "string"}
NUMBER = [{"name": "number", "in": "path", "required": True, "schema": INTEGER}]
PICTURE = bytes(range(256)) * 40


def _body(schema, media="application/json"):
    return {"requestBody": {"required": True, "content": {media: {"schema": schema}}}}


_EDIT = {"properties": {"state": {"enum": ["open", "closed"]}, "body": STRING, "labels": {"type": "array"}}}
PATHS = {
    "/issues": {"get": {"operationId": "list", "parameters": [{"name": "head", "in": "query", "schema": STRING}]}},
    "/issues/{number}": {
        "parameters": NUMBER,
        "get": {"operationId": "get"},
        "patch": {"operationId": "edit", **_body(_EDIT)},
        "delete": {"operationId": "remove"},
    },
    "/bulk": {"post": {"operationId": "bulk", **_body({"type": "array", "items": {"type": "object"}})}},
    "/picture": {
        "get": {"operationId": "picture"},
        "put": {"operationId": "upload", **_body(STRING | {"format": "binary"}, "application/octet-stream")},
    },
}


def issue(number):
    user = {"id": number % 3, "login": f"user{number % 3}", "url": f"https://example.com/users/{number % 3}"}
    words = " ".join(f"word{number * step % 97}" for step in range(60))
    return {"number": number, "title": f"Issue {number}", "state": "open", "user": user, "body": words, "due": None}


class Tracker:
    """`before(request)` may answer in its place."""

    def __init__(self, skiff, serve):
        self.issues = {number: issue(number) for number in range(1, 41)}
        self.before = lambda request: False
        server = serve(self._respond)
        self.requests = server.requests
        spec = {"openapi": "3.1.0", "servers": [{"url": server.url}], "paths": PATHS}
        skiff("bake", "create", "t", "--spec", skiff.write("tracker.json", spec))

    @property
    def closed(self):
        return [number for number, each in self.issues.items() if each["state"] == "closed"]

    def _respond(self, request):
        if (answer := self.before(request)) is not False:
            return answer
        url = urlsplit(request.target)
        if url.path == "/issues":
            return dict(parse_qsl(url.query)) or list(self.issues.values())
        if url.path == "/picture" and request.method == "GET":
            return 200, {"Content-Type": "image/png"}, PICTURE
        if not (found := re.fullmatch(r"/issues/(\d+)", url.path)):
            return {"bytes": len(request.body)}
        if (number := int(found[1])) not in self.issues:
            return 404, {}, {"message": "no such issue"}
        if request.method == "DELETE":
            return 204, {}, b""
        self.issues[number] |= request.json if request.body else {}
        return self.issues[number]
