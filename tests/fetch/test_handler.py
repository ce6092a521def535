"""Real crawls against real servers on loopback."""

import gzip
import socket
import socketserver
import threading
from contextlib import suppress
from itertools import pairwise

import pytest

from tests.support.pages import STORY, html, stories, story
from tests.support.website import Website
from tests.support.workspace import unused_port

SECRET = "k7/secret+value"


def messages(workspace):
    output = workspace.scrapy_crawl().output
    return {line.split()[3].rstrip(":"): line for line in output.splitlines()}


def test_each_kind_of_failure_is_named_and_stops_no_other_site(workspace, website):
    workspace.env["FEEDSPIDERS_MAX_PAGE_MB"] = "1"
    large = stories("A", below=" " * 2**21)
    urls = {
        "stalled": website.serve("/stalled", wait=20),
        "closed": f"http://127.0.0.1:{unused_port()}/",
        "large": website.serve("/large", large),
        "bomb": website.serve("/bomb", gzip.compress(large.encode()), Content_Encoding="gzip"),
        "archive": website.serve("/archive", gzip.compress(large.encode())),
        "garbled": website.serve("/garbled", "plain", Content_Encoding="gzip"),
        "cut": website.serve("/cut", stories("A"), Content_Length="9999"),
        "fine": website.serve("/fine", gzip.compress(stories("A").encode()), Content_Encoding="gzip"),
    }
    workspace.write_sites(**{name: {"url": url, "timeout": 3, **STORY} for name, url in urls.items()})
    said = messages(workspace)
    assert "timed out after 3 s" in said["stalled"] and "Connection refused" in said["closed"]
    assert all("limit of 1 MB; raise FEEDSPIDERS_MAX_PAGE_MB" in said[name] for name in ("large", "bomb", "archive"))
    assert "cannot be read" in said["garbled"] and "broke before" in said["cut"]
    assert list(said)[-1] == "stalled" and workspace.titles("fine") == ["A"]


def test_requests_to_one_host_keep_their_distance_and_say_who_asks(workspace, website):
    sites = {name: {"url": website.serve(f"/{name}", stories("A")), "delay": "400ms", **STORY} for name in "ab"}
    workspace.write_sites(**sites)
    workspace.scrapy_crawl()
    assert sorted(website.paths) == ["/a", "/b", "/robots.txt"]
    assert all(later.time - earlier.time > 0.2 for earlier, later in pairwise(website.calls))
    assert all(call.headers["user-agent"].startswith("feedspiders/") for call in website.calls)


def test_tls_is_verified_unless_a_site_says_otherwise(workspace, tmp_path, authority, tls):
    with Website(tls=tls) as secure:
        site = {"url": secure.serve("/", stories("A")), **STORY}
        lax = site | {"verify_tls": False}
        workspace.write_sites(
            strict=site, lax=lax, browser=site | {"dynamic": True, "robots": False}, both=lax | {"dynamic": True}
        )
        said = messages(workspace)
        assert "verify_tls" in said["strict"] and "verify_tls" in said["browser"]
        assert workspace.titles("lax") == workspace.titles("both") == ["A"]
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        workspace.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
        assert workspace.scrapy_crawl("-a", "site=strict").returncode == 0


def test_a_page_reaches_no_other_private_address_unless_allowed(workspace, website, neighbour):
    website.serve("/", stories("Elsewhere"))
    by_name = f"http://localhost:{website.port}/"
    workspace.write_sites(
        redirect={"url": neighbour.serve("/redirect", status=302, Location=by_name), **STORY},
        article={
            "url": neighbour.serve("/list", stories(story("A", website.origin + "/"))),
            "full_text": True,
            **STORY,
        },
    )
    said = messages(workspace)
    assert "failed" in said["redirect"] and "partial" in said["article"]
    assert all("allow_private_hosts" in line for line in said.values()) and not website.calls
    workspace.write_sites(town={"url": neighbour.origin + "/redirect", "allow_private_hosts": by_name, **STORY})
    workspace.scrapy_crawl()
    assert workspace.titles() == ["Elsewhere"]


def test_secrets_go_to_the_own_host_only_and_are_written_nowhere(workspace, website, neighbour):
    workspace.env["TOKEN"] = SECRET
    access = {"headers": {"X-Key": "${TOKEN}"}, "cookies": {"id": "${TOKEN}"}, "allow_private_hosts": neighbour.host}
    away = neighbour.serve("/", stories(story(f"Hello {SECRET}", "/a")))
    workspace.write_sites(
        town={"url": website.serve("/", status=307, Location=away), "body": "key=${TOKEN}", **access, **STORY},
        echo={"url": website.serve("/echo", status=302, Location=f"/missing?key={SECRET}"), **access, **STORY},
        unset={"url": website.origin, "headers": {"X-Key": "${NOT_SET}"}},
    )
    done = workspace.scrapy_crawl("-L", "DEBUG")
    (own,) = website.calls_to("/")
    assert (own.headers["x-key"], own.headers["cookie"], own.body) == (
        SECRET,
        f"id={SECRET}",
        b"key=k7%2Fsecret%2Bvalue",
    )
    assert neighbour.calls and "secret" not in repr(neighbour.calls)
    assert done.returncode == 2 and "NOT_SET is not set" in done.output and "k7/" not in done.output
    assert not [path for path in workspace.root.rglob("*") if path.is_file() and b"k7/" in path.read_bytes()]


def test_a_proxy_carries_plain_and_browser_requests(workspace, website):
    website.serve("/", stories("A"))
    website.serve("/away", status=302, Location="http://127.0.0.3/")
    website.serve("/empty", html(""))
    workspace.env["LOGIN"] = "kim:pass"
    site = {"url": "http://town.invalid/", "proxy": f"http://${{LOGIN}}@127.0.0.1:{website.port}", **STORY}
    workspace.write_sites(plain=site, browser=site | {"dynamic": True}, away=site | {"url": "http://town.invalid/away"})
    assert "allow_private_hosts" in messages(workspace)["away"]
    assert workspace.titles("plain") == workspace.titles("browser") == ["A"]
    assert {call.headers["proxy-authorization"] for call in website.calls} == {"Basic a2ltOnBhc3M="}


@pytest.fixture
def tunnelling_proxy(tls):
    """Gives the address of a proxy that lets kim through to one secure website, and that website."""

    def copy(source, sink):
        with suppress(OSError):
            while chunk := source.recv(65536):
                sink.sendall(chunk)
            sink.shutdown(socket.SHUT_WR)

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            if b"Basic a2ltOnBhc3M=" not in self.request.recv(65536):
                self.request.sendall(b"HTTP/1.1 407 Who are you\r\n\r\n")
                return
            with socket.create_connection((secure.host, secure.port)) as far:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=copy, args=(far, self.request), daemon=True).start()
                copy(self.request, far)

    with Website(tls=tls) as secure, socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}", secure
        server.shutdown()


def test_https_goes_through_a_proxy_that_alone_gets_its_password(workspace, authority, tunnelling_proxy):
    address, secure = tunnelling_proxy
    authority.cert_pem.write_to_path(workspace.root / "ca.pem")
    workspace.env["SSL_CERT_FILE"] = str(workspace.root / "ca.pem")
    site = {"url": secure.serve("/", stories("A")), "proxy": f"http://kim:pass@{address}", "robots": False, **STORY}
    browser = site | {"dynamic": True}
    workspace.write_sites(plain=site, browser=browser, stranger=browser | {"proxy": f"http://{address}"})
    assert "the proxy answered 407" in messages(workspace)["stranger"]
    assert workspace.titles("plain") == workspace.titles("browser") == ["A"]
    assert not any("proxy-authorization" in call.headers for call in secure.calls)
