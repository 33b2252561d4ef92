"""Finding the authorization server of an API, which need not publish what an MCP server must."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from mcp.client.oauth import (
    AuthorizationServerMetadata,
    Challenge,
    Discovery,
    OAuthError,
    OAuthSteps,
    ServerSettings,
    StepContext,
)

from skiff.base.errors import UsageError
from skiff.base.json_types import Json, JsonObject
from skiff.base.urls import origin

_LOOPBACK = ("127.0.0.1", "::1", "localhost")
# Swagger 2's names for the two flows, and OpenAPI 3's.
_FLOWS = {"accessCode": "authorizationCode", "application": "clientCredentials"}
_GRANTS = {"authorizationCode": "authorization_code", "clientCredentials": "client_credentials"}


def _flows(schemes: Sequence[Json]) -> dict[str, JsonObject]:
    """The usable flows of the security schemes, by grant type. The first of a kind wins."""
    found: dict[str, JsonObject] = {}
    for scheme in schemes:
        flows = scheme.get("flows") or {_FLOWS.get(str(scheme.get("flow"))): scheme}
        for name, flow in flows.items() if isinstance(flows, dict) else ():
            if name in _GRANTS and isinstance(flow, dict) and flow.get("tokenUrl"):
                found.setdefault(_GRANTS[name], flow)
    return found


def _endpoint(api: str, named: object) -> str:
    """The absolute form of a URL in a spec, if credentials may go there."""
    try:
        url = urljoin(api, str(named))
        origin(url)
    except (ValueError, UsageError):
        raise OAuthError("The spec's OAuth endpoint is not a valid URL", reason="unsafe_url") from None
    is_allowed = urlsplit(api).hostname in _LOOPBACK if urlsplit(url).hostname in _LOOPBACK else url[:6] == "https:"
    if not is_allowed:
        raise OAuthError(
            f"The spec's OAuth endpoint at {origin(url)} is not a public HTTPS address", reason="unsafe_url"
        )
    return url


class ApiSteps(OAuthSteps):
    """The API's own metadata if it has any, else its spec's. An empty `resource` means that none is to be sent."""

    def __init__(self, base: str, schemes: Sequence[Json], *, prefer_grant: str) -> None:
        self._base = base
        self._schemes = [scheme for scheme in schemes if isinstance(scheme, dict)]
        self._prefer_grant = prefer_grant

    async def discover(self, ctx: StepContext, /) -> Discovery:
        # Given no address for the metadata, the SDK would ask for one by POSTing an MCP request to the API.
        path = urlsplit(ctx.server_url).path.rstrip("/")
        metadata = f"{origin(ctx.server_url)}/.well-known/oauth-protected-resource{path}"
        ctx = replace(ctx, challenge=Challenge(server_url=ctx.server_url, params={"resource_metadata": metadata}))
        try:
            return await super().discover(replace(ctx, settings=ServerSettings()))
        except OAuthError as error:
            if declared := await self.declared(ctx):
                return declared
            if error.reason == "metadata_not_found":
                message = "The API publishes no OAuth metadata, and no spec gives its endpoints"
                raise OAuthError(message, reason=error.reason) from None
            raise

    async def declared(self, ctx: StepContext) -> Discovery | None:
        if flows := _flows(self._schemes):
            flow = flows.get(self._prefer_grant) or next(iter(flows.values()))
            token, page = _endpoint(self._base, flow["tokenUrl"]), flow.get("authorizationUrl")
            server = {
                "issuer": "{0.scheme}://{0.netloc}".format(urlsplit(token)),
                "token_endpoint": token,
                "authorization_endpoint": _endpoint(self._base, page) if page else None,
                "grant_types_supported": list(flows),
            }
            scopes = tuple(map(str, flow["scopes"])) if isinstance(flow.get("scopes"), dict) else ()
            metadata = AuthorizationServerMetadata.model_validate(server)
            return Discovery(authorization_server=metadata, resource="", scopes=scopes)
        for scheme in self._schemes:
            if scheme.get("openIdConnectUrl"):
                issuer = _endpoint(self._base, scheme["openIdConnectUrl"]).partition("/.well-known/")[0]
                found = await issuer_metadata(ctx, issuer)
                return Discovery(authorization_server=found, resource="", scopes=("openid",))
        return None


async def issuer_metadata(ctx: StepContext, issuer: str) -> AuthorizationServerMetadata:
    """The checked metadata of an authorization server that is known by name."""
    # As above, the challenge spares the server an MCP request.
    challenge = Challenge(server_url=issuer, params={"resource_metadata": "none"})
    settings = ServerSettings(issuer=issuer, resource="urn:unused")
    asking = StepContext(
        server_url=issuer, settings=settings, challenge=challenge, http_client_factory=ctx.http_client_factory
    )
    return (await OAuthSteps().discover(asking)).authorization_server
