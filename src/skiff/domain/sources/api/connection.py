"""The base of the OpenAPI and GraphQL connections. urllib3 is imported only once something is sent.

A subclass builds a `Request` without credentials and hands it over:

    def fetch(...):    document = self.fetch_spec(ctx, source, state.get("validators") if held else None)
                       ...; self.pin(ctx, source, server)
    def preview(...):  return self.show(ctx, source, request, server, schemes)
    def call(...):     return self.send(ctx, source, request, server, schemes, call.options)

`server` is the API's own absolute URL: the spec's top-level server, not an operation's. `--base-url` is allowed for
here, so it may be left empty when there is one; `access.base_url(source)` gives that option's value.
`schemes` are the security scheme objects that the operation accepts, best first.
"""

from __future__ import annotations

import re

from skiff.base import limits
from skiff.base.context import Resources
from skiff.base.errors import AuthError, SourceError, UsageError
from skiff.base.http_request import Credentials, Request
from skiff.base.text import one_line
from skiff.base.urls import origin
from skiff.domain.output.reply import Reply, Text
from skiff.domain.sources.api import access, replies
from skiff.domain.sources.api.access import Access
from skiff.domain.sources.connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from skiff.base.context import Args, Context
    from skiff.base.http import Response
    from skiff.domain.sources.api.access import Scheme
    from skiff.domain.sources.source import Source

_SPEC_TYPES = "application/json, application/yaml;q=0.9, */*;q=0.8"
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Document:
    """A fetched spec, or a file that one refers to."""

    def __init__(self, response: Response, private: bool = False) -> None:
        self.data = replies.as_utf8(response, response.body or b"")
        # Where it came from after redirects, as the base for relative addresses. It has no login or query to leak.
        self.url = response.request.url.partition("?")[0]
        # Plain data for Catalog.state, to pass to the next `fetch_spec`.
        self.validators = {ask: response.headers[name] for name, ask in _VALIDATORS.items() if name in response.headers}
        self.private = private  # it took the API's credentials; for Catalog.private


def next_link(header: str) -> str:
    """The address of a Link header's `rel="next"`."""
    for address, parameters in re.findall(r'<([^<>]*)>((?:[^,"<]|"(?:[^"\\]|\\.)*"?)*)', header) if header else ():
        for name, value in re.findall(r';\s*([\w*-]+)\s*=\s*("(?:[^"\\]|\\.)*"?|[^;]*)', parameters):
            if name.lower() == "rel" and "next" in value.strip("\"' ").lower().split():
                return str(address).strip()
    return ""


def _read_spec(response: Response) -> None:
    response.read(limits.SPEC_BYTES, "the spec")


class ApiConnection(Connection):
    pin = staticmethod(access.pin)

    def __init__(self) -> None:
        self._held = Resources()

    def close(self) -> None:
        self._held.close()

    def _send(
        self,
        ctx: Context,
        source: Source,
        request: Request,
        credentials: Credentials,
        receive: Callable[[Response], object],
    ) -> Response:
        from skiff.base import http

        return http.send(ctx, self._held.get("pool", http.Pool), request, credentials, source.timeout or 120, receive)

    def exchange(
        self,
        ctx: Context,
        source: Source,
        request: Request,
        granted: Access,
        receive: Callable[[Response], object] = replies.receive,
    ) -> Response:
        """Send a request with its credentials; once more with a new OAuth token if the API rejects the first."""
        if granted.has_oauth and granted.token is None:
            granted.log_in()
        response = self._send(ctx, source, request, granted.credentials, receive)
        # After a redirect, the 401 is not this request's: it may be a write that ran.
        is_own = response.request is request or (request.resendable and response.request.origin == request.origin)
        if response.status == 401 and granted.has_oauth and is_own and request.origin == granted.credentials.origin:
            response.close()
            granted.log_in()
            response = self._send(ctx, source, request, granted.credentials, receive)
        return response

    def authorise(
        self, ctx: Context, source: Source, request: Request, server: str, schemes: Sequence[Scheme] = ()
    ) -> Access:
        """The credentials that a request may have. Says so if it must go without some."""
        self.pin(ctx, source, server or request.url)
        granted = Access(ctx, source, request, server, schemes)
        if granted.withheld:
            ctx.note(granted.withheld)
        return granted

    def _spec_credentials(self, ctx: Context, source: Source) -> Credentials:
        credentials = Credentials(origin(source.target) if "://" in source.target else "")
        access.add_login(ctx, credentials, source.target)
        access.add_headers(ctx, credentials, source.headers(source.settings.get("spec-header", [])))
        return credentials

    def _document(self, ctx: Context, source: Source, response: Response, private: bool = False) -> Document:
        if response.status < 300:
            return Document(response, private)
        error = replies.failure(source, response).error
        assert error
        message = f"cannot fetch {response.request.url} ({one_line(ctx.redact(error.message), 300)})"
        if response.status in (401, 403):
            raise AuthError(message, "give the spec's host its credentials with --spec-header NAME:env:VAR")
        raise SourceError(message, error.hint or "check the address")

    def fetch_spec(self, ctx: Context, source: Source, validators: dict[str, str] | None = None) -> Document | None:
        """The source's remote spec; None if `validators`, from the last Document, show that it is unchanged.

        That says nothing of the files it refers to, so a spec in several files should pass none.
        """
        request = Request("GET", source.target, {"Accept": _SPEC_TYPES, **(validators or {})})
        own = self._spec_credentials(ctx, source)
        response, private = self._send(ctx, source, request, own, _read_spec), False
        base = access.base_url(source)
        if response.status in (401, 403) and response.request.origin == request.origin == origin(base or request.url):
            # The spec's security schemes are not known yet, but the challenge may name one.
            word = response.headers.get("www-authenticate", "").partition(" ")[0].lower()
            schemes = [{"type": "http", "scheme": word}] if word in ("bearer", "basic") else []
            granted = Access(ctx, source, request, request.url, schemes)
            if granted.withheld:
                ctx.note(granted.withheld)
            access.add_headers(ctx, granted.credentials, own.headers)
            if granted.has_oauth or granted.credentials.headers != own.headers:
                response.close()
                response, private = self.exchange(ctx, source, request, granted, _read_spec), True
        if response.status == 304 and validators:
            response.close()
            return None
        return self._document(ctx, source, response, private)

    def fetch_reference(self, ctx: Context, source: Source, url: str) -> Document:
        """An external `$ref`. It gets no API credentials, and `--spec-header` only at the spec's origin."""
        request = Request("GET", url, {"Accept": _SPEC_TYPES})
        response = self._send(ctx, source, request, self._spec_credentials(ctx, source), _read_spec)
        return self._document(ctx, source, response)

    def show(
        self, ctx: Context, source: Source, request: Request, server: str, schemes: Sequence[Scheme] = ()
    ) -> Reply:
        """What `send` would send, with secrets masked: `{method, url, headers, body?}`."""
        from skiff.domain.sources.api.preview import preview

        return preview(source, request, self.authorise(ctx, source, request, server, schemes))

    def send(
        self, ctx: Context, source: Source, request: Request, server: str, schemes: Sequence[Scheme], options: Args
    ) -> Reply:
        """Make a call, following its Link headers under `--paginate`. A 4xx or 5xx is a Reply with an error."""
        granted = self.authorise(ctx, source, request, server, schemes)
        response = self.exchange(ctx, source, request, granted)
        reply = replies.reply(source, response, raw="raw" in options)
        link = "" if reply.error else next_link(response.headers.get("link", ""))
        if not link:
            return reply
        if not (request.resendable and isinstance(reply.content, Text)):
            ctx.note("there are more pages, which --paginate cannot follow for this call; --envelope shows the link")
            return reply
        if "paginate" not in options and "max-pages" not in options:
            ctx.note("there are more pages; put --paginate before the tool's name to get them")
            return reply
        from skiff.base.http import follow
        from skiff.domain.sources.api.pages import paginate

        def mark(page: Response) -> str:
            """The next page's absolute address; none if that is the first page again."""
            link = next_link(page.headers.get("link", "")) if page.status < 300 else ""
            try:
                url = link and page.request.following(link).url
            except UsageError:
                return link  # refused when its turn comes, so that the pages before it are kept
            return "" if url == request.url else url

        def fetch(url: str) -> tuple[Reply, str]:
            nonlocal response
            following = follow(response.request, url)
            if granted.credentials.origin and {following.origin, response.request.origin} != {request.origin}:
                if granted.credentials:
                    ctx.note(f"credentials do not follow a link between origins, so {following.origin} gets none")
                granted.credentials.origin = ""
            response = self.exchange(ctx, source, following, granted)
            return replies.reply(source, response), mark(response)

        return paginate(ctx, options, (reply, mark(response)), fetch)
