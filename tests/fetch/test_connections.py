"""The download handler against servers as they are: sloppy, old, or behind a proxy."""

import socket
import ssl
import threading
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request

from feedspiders.errors import CrawlError
from feedspiders.fetch import connections
from tests.support.website import Website


@contextmanager
def raw_server(*pieces):
    """Answers one request with these bytes. Gives its URL, and a list that the request is put in."""
    requests = []

    def answer():
        with listener.accept()[0] as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            requests.append(connection.recv(65536))
            for piece in pieces:
                connection.sendall(piece)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/", requests


@pytest.mark.parametrize(
    "lines",
    [
        b"stray words\r\n",
        b"Content-Length: 4\r\n",
        b"X-Spaced : 1\r\nBad Name: 2\r\n",
        b"X-Folded: 1\r\n 2\r\n",
        b"X-Bare: 1\n",
        b"X-Null: a\0b\r\n",
        b"".join(b"X-%d: 1\r\n" % n for n in range(300)),
    ],
    ids=["no colon", "length twice", "spaces", "folded", "bare line feed", "null", "many"],
)
def test_sloppy_headers_are_read(client, lines):
    with raw_server(b"HTT", b"P/1.1 200 OK\r\nContent-Length: 4\r\n", lines, b"\r\ntext") as (url, _):
        assert client.get(url).response.body == b"text"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\nContent-Length: 5\r\n\r\ntext", "headers that cannot be read"),
        (b"SSH-2.0-OpenSSH_9.2\r\n", "did not answer in HTTP"),
    ],
)
def test_an_answer_that_cannot_be_read_is_named(client, answer, cause):
    with raw_server(answer) as (url, _), pytest.raises(CrawlError, match=cause):
        client.get(url)


@given(st.lists(st.binary(max_size=12) | st.sampled_from([b"A: 1", b" b", b"Content-Length: 1"]), max_size=6))
def test_tidied_headers_stay_as_they_are(lines):
    tidy = connections.tidy_head(b"\r\n".join([b"HTTP/1.1 200 OK", *lines]))
    assert tidy.count(b"\r\n\r\n") == 1 and connections.tidy_head(tidy).split() == tidy.split()


def test_many_articles_share_one_handshake(client, tls):
    with Website(tls=tls, keep_alive=True) as secure:
        fetcher = client.fetcher(secure.origin, verify_tls=False)
        for number in range(20):
            client.run(fetcher.get(secure.serve(f"/{number}", "text")))
        assert len(secure.connections) == 1


def test_one_sites_open_connection_is_no_way_past_anothers_guard(client, neighbour):
    with Website(keep_alive=True) as inside:
        client.get(url := inside.serve("/", "text"))
        with pytest.raises(CrawlError, match="allow_private_hosts"):
            client.run(client.fetcher(neighbour.origin).get(url))
        assert len(inside.calls) == 1


def test_an_unchecked_connection_is_not_reused_by_a_site_that_checks(client, tls):
    with Website(tls=tls, keep_alive=True) as secure:
        client.get(url := secure.serve("/"), verify_tls=False)
        with pytest.raises(CrawlError, match="not trusted"):
            client.get(url)


def test_idle_connections_are_limited(client, monkeypatch):
    monkeypatch.setattr(connections, "_IDLE_SERVERS", 2)
    with ExitStack() as stack:
        sites = [stack.enter_context(Website(keep_alive=True)) for _ in range(5)]
        for site in sites:
            client.get(site.serve("/"))
        far_ports = {one.raddr.port for one in psutil.Process().net_connections() if one.raddr}
        assert [site.port in far_ports for site in sites] == [False, False, False, True, True]


@pytest.fixture
def old_server(tls):
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    tls.set_ciphers("ECDHE-ECDSA-AES128-SHA")
    with Website(tls=tls) as site:
        yield site.serve("/", "text")


def test_old_ciphers_are_named(client, old_server):
    with pytest.raises(CrawlError, match=r"cipher.*verify_tls"):
        client.get(old_server)


def test_old_ciphers_are_accepted_without_verify_tls(client, old_server):
    assert client.get(old_server, verify_tls=False).page.text == "text"


def test_all_proxy_is_used(client, website, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", website.origin)
    website.serve("/", "text")
    assert client.get("http://town.invalid/").page.text == "text"


@pytest.mark.parametrize(("offset", "answerer"), [(0, "site"), (1, "proxy")])
def test_no_proxy_may_name_a_port(client, website, neighbour, monkeypatch, offset, answerer):
    monkeypatch.setenv("HTTP_PROXY", neighbour.serve("/", "proxy"))
    monkeypatch.setenv("NO_PROXY", f"other.invalid, 127.0.0.1:{website.port + offset}")
    assert client.get(website.serve("/", "site")).page.text == answerer


def test_a_socks_proxy_in_the_environment_is_refused_by_name(client, website, neighbour, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", neighbour.origin.replace("http", "socks5"))
    with pytest.raises(CrawlError, match="ALL_PROXY names a SOCKS proxy"):
        client.get(website.serve("/"))


def test_a_spiders_proxy_password_goes_to_the_proxy(client):
    with raw_server(b"HTTP/1.1 407 No\r\n\r\n") as (proxy, requests), pytest.raises(CrawlError, match="407"):
        request = Request("https://town.invalid/", headers={"Proxy-Authorization": "Basic a"}, meta={"proxy": proxy})
        client.run(client.fetcher(request.url).send(request))
    assert b"Proxy-Authorization: Basic a" in requests[0]
