import select
import socket
import socketserver
import threading

import pytest

from skiff.base.errors import ConfigError, ConnectError, SourceError, UsageError
from skiff.base.http import trust
from skiff.base.http.proxy import proxy_for


class Tunnel(socketserver.BaseRequestHandler):
    """A proxy that leads every CONNECT to the one server of its test."""

    def handle(self):
        client = self.server.tls.wrap_socket(self.request, server_side=True) if self.server.tls else self.request
        head = b""
        while not head.endswith(b"\r\n\r\n") and (byte := client.recv(1)):
            head += byte
        self.server.heads.append(head.decode())
        with client, socket.create_connection(self.server.destination) as server:
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                (server if ready is client else client).sendall(data)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_https_goes_through_a_tunnel(api, serve, tls, scheme):
    server = serve(tls=tls.server)
    with socketserver.TCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.destination, proxy.heads, proxy.tls = server.server_address, [], scheme == "https" and tls.server
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        address = f"{scheme}://me:p%40ss@127.0.0.1:{proxy.server_address[1]}"
        api.ctx.env |= {"HTTPS_PROXY": address, "SSL_CERT_FILE": tls.file}
        assert [api.send(server.url + "/x").content.data for _ in range(2)] == [b'{"ok": true}'] * 2
    (head,) = proxy.heads
    assert head.startswith(f"CONNECT 127.0.0.1:{server.server_port} ") and "Basic bWU6cEBzcw==" in head
    assert server.requests[0].target == "/x" and "Proxy-Authorization" not in server.requests[0].headers
    assert server.requests[0].headers["Host"] == f"127.0.0.1:{server.server_port}"


def test_each_caller_has_its_own_proxy(api, serve):
    server, proxy = serve(lambda _: "direct"), serve(lambda _: "proxied")
    assert api.send(server.url).content.data == b"direct"
    api.ctx.env["http_proxy"] = proxy.url.replace("http://", "me:pw@")
    assert api.send(server.url + "/a?b=[1]").content.data == b"proxied"
    assert proxy.requests[0].target == server.url + "/a?b=[1]"
    assert proxy.requests[0].headers["Host"] == server.url.removeprefix("http://")
    assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic bWU6cHc="
    api.ctx.env["NO_PROXY"] = "127.0.0.0/8"
    assert api.send(server.url).content.data == b"direct"


@pytest.mark.parametrize(
    ("entry", "host", "is_exempt"),
    [
        ("*", "a.test", True),
        ("b.test, A.test", "api.a.test", True),
        (".a.test", "a.test", True),
        ("*.a.test", "api.a.test", True),
        ("a.test", "data.test", False),
        ("a.test:443", "a.test", True),
        ("a.test:80", "a.test", False),
        ("::1", "[::1]", True),
        ("[::1]:443", "[::1]", True),
        ("127.0.0.0/8", "a.test", False),
    ],
)
def test_no_proxy(entry, host, is_exempt):
    assert (proxy_for({"ALL_PROXY": "proxy.test:1", "no_proxy": entry}, f"https://{host}:443") == "") == is_exempt


def test_a_socks_proxy_is_refused_rather_than_bypassed():
    with pytest.raises(UsageError, match="ALL_PROXY"):
        proxy_for({"ALL_PROXY": "socks5://proxy.test"}, "https://a.test:443")


def test_one_callers_trust_is_not_anothers(api, serve, tls):
    server = serve(tls=tls.server)
    api.ctx.env["SSL_CERT_FILE"] = tls.file
    assert not api.send(server.url).error
    del api.ctx.env["SSL_CERT_FILE"]
    with pytest.raises(ConnectError, match="certificate") as raised:
        api.send(server.url)
    assert "SSL_CERT_FILE" in raised.value.hint
    assert len(server.requests) == 1


def test_the_certificate_must_name_the_host(api, serve, tls):
    api.ctx.env["SSL_CERT_FILE"] = tls.file
    with pytest.raises(ConnectError, match="mismatch"):
        api.send(serve(tls=tls.server).url.replace("127.0.0.1", "localhost"))


def test_the_systems_bundle_is_found_wherever_it_is(api, serve, tls, monkeypatch):
    monkeypatch.setattr(trust, "_SYSTEM_BUNDLES", ("/no/such/bundle.crt", tls.file))
    monkeypatch.setattr(trust.sys, "platform", "linux")
    assert not api.send(serve(tls=tls.server).url).error


def test_a_bad_certificate_file_stops_https_only(api, serve, tls):
    api.ctx.env["SSL_CERT_FILE"] = "missing.pem"
    assert not api.send(serve().url).error
    with pytest.raises(ConfigError, match=r"missing\.pem"):
        api.send(serve(tls=tls.server).url)


def test_https_is_not_redirected_to_http(api, serve, tls):
    plain = serve()
    api.ctx.env["SSL_CERT_FILE"] = tls.file
    with pytest.raises(SourceError, match="not encrypted"):
        api.send(serve(lambda _: (302, {"Location": plain.url}, ""), tls.server).url)
    assert plain.requests == []


def test_the_command_verifies_and_keeps_its_connection_in_a_session(skiff, serve, tls):
    server = serve(lambda _: {"data": {"ping": 1}}, tls.server)
    schema = skiff.write("schema.graphql", "type Query { ping: Int }")
    skiff.use_sessions()("bake", "create", "api", "--graphql", server.url, "--schema", schema)
    assert [skiff("@api", "ping", env={"SSL_CERT_FILE": tls.file}).out for _ in range(2)] == ["1\n"] * 2
    assert "certificate" in skiff("@api", "ping", status=1).err
    first, second = server.requests
    assert first.port == second.port
