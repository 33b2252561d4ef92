"""HTTP responses as pages: Link headers, and where credentials may follow them."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qsl

from skiff.base.context import Context
from skiff.base.errors import UsageError
from skiff.base.http.request import Credentials, Request
from skiff.base.http.sending import follow
from skiff.base.http.wire import Response
from skiff.base.json_types import JsonObject
from skiff.base.text import encode
from skiff.operations.operation import Operation
from skiff.output.reply import Reply, Text
from skiff.output.spans import whole
from skiff.sources.api import media
from skiff.sources.connection import Paging
from skiff.sources.paging.mention import GLANCE_BYTES, mention_more
from skiff.sources.paging.page import Page, Step


class Builder(NamedTuple):
    """What a request was made from, and how to make it with other arguments."""

    operation: Operation
    arguments: JsonObject
    build: Callable[[JsonObject], Request]


def next_link(header: str) -> str:
    """The address of a Link header's `rel="next"`."""
    for address, parameters in re.findall(r'<([^<>]*)>((?:[^,"<]|"(?:[^"\\]|\\.)*"?)*)', header) if header else ():
        for name, value in re.findall(r';\s*([\w*-]+)\s*=\s*("(?:[^"\\]|\\.)*"?|[^;]*)', parameters):
            if name.lower() == "rel" and "next" in value.strip("\"' ").lower().split():
                return str(address).strip()
    return ""


def _asked(request: Request) -> dict[str, str]:
    asked = dict(parse_qsl(request.url.partition("?")[2]))
    if request.body and len(request.body) <= GLANCE_BYTES and (sent := whole(request.body)):  # a search by POST
        asked |= {name: span.data().decode("utf-8", "replace").strip('"') for name, span in sent.members().items()}
    return asked


def _absolute(request: Request, link: str) -> str:
    try:
        return request.following(link).url
    except UsageError:
        return link  # refused when its turn comes, so that the pages before it are kept


class HttpPages:
    def __init__(
        self,
        ctx: Context,
        request: Request,
        credentials: Credentials,
        exchange: Callable[[Request], tuple[Response, Reply]],
        builder: Builder | None,
    ) -> None:
        self._ctx, self._credentials, self._exchange, self._builder = ctx, credentials, exchange, builder
        self._request = self._last = request
        self._operation = builder.operation if builder else None
        self._arguments = builder.arguments if builder else {}
        self._asked = {} if builder else _asked(request)

    def first(self) -> Reply:
        page = self._fetch(Step(self._arguments))
        if not page.reply.error:
            may_repeat = self._request.resendable
            mention_more(self._ctx, self._operation, self._arguments, page, may_repeat=may_repeat, asked=self._asked)
        return page.reply

    def all(self, paging: Paging) -> Reply:
        from skiff.sources.paging.pages import paginate
        from skiff.sources.paging.stepping import Stepper

        stepper = Stepper(self._operation, self._arguments, may_repeat=self._request.resendable, asked=self._asked)
        return paginate(self._ctx, paging, stepper, self._fetch)

    def _linked(self, url: str) -> Request:
        following, credentials = follow(self._last, url), self._credentials
        if credentials.origin and {following.origin, self._last.origin} != {self._request.origin}:
            if credentials:
                self._ctx.note(f"credentials do not follow a link between origins, so {following.origin} gets none")
            credentials.origin = ""
        return following

    def _fetch(self, step: Step) -> Page:
        if step.url:
            request = self._linked(step.url)
        elif self._builder and step.arguments != self._arguments:
            request = self._builder.build(step.arguments)
        else:
            request = self._request
        response, reply = self._exchange(request)
        answered = self._last = response.request
        data = b"" if reply.content is None else None
        if isinstance(reply.content, Text) and not media.is_line_stream(response):
            data = reply.content.utf8()
        link = next_link(response.headers.get("link", "")) if response.status < 300 else ""
        told = Step(step.arguments, _absolute(answered, link)) if link else None

        def locate(address: str) -> str:
            return _absolute(answered, encode(address).decode("latin-1"))  # as a header would have it

        return Page(reply, data, response.headers, told, locate, response.status, (request.url, answered.url))
