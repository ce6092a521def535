import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request
from scrapy.http import Response

from feedspiders.fetch.addresses import Reach
from feedspiders.fetch.cookies import Cookies

PAGE = "http://www.town.example/club/login"


def sent(*lines, to=PAGE, set_by=PAGE, **headers):
    """The Cookie header for `to`, once `set_by` has answered with these Set-Cookie lines."""
    cookies = Cookies({}, Reach((), (), (), None), holds_login=False)
    cookies.take_from(Response(set_by, headers={"Set-Cookie": list(lines), **headers}), Request(set_by))
    cookies.add_to(request := Request(to))
    return (request.headers.get("Cookie") or b"").decode(errors="backslashreplace")


@pytest.mark.parametrize(
    "attributes",
    [
        "domain=",
        "Domain",
        "Max-Age=3600.0",
        "Max-Age=",
        "Max-Age=" + "9" * 400,
        "Expires=Session",
        "Expires=-1",
        "Expires=Fri, 31 Feb 2099 00:00:00 GMT",
        "expires=Friday, 31-December-9999 23:59:59 UTC",
        "Expires=Thu, 01 Jan 1970 00:00:00 GMT; Max-Age=60",
        "Version=1",
        "Version=x; Port=81; Comment",
        "Path",
        "Path=club",
        "Path=/other; Path=/",
        "Domain=.TOWN.example",
        " ;; SameSite=Lax ; HTTPOnly ;",
    ],
)
def test_a_sloppy_attribute_does_not_cost_the_cookie(attributes):
    assert sent(f"id=7; {attributes}") == "id=7"


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "shift_jis"])
def test_a_cookie_goes_back_byte_for_byte(encoding):
    pair = "user=K§m°".encode(encoding)
    assert sent(pair) == pair.decode(errors="backslashreplace")


@pytest.mark.parametrize(
    "pair", ['id="a b"', 'id={"a":1,"b":[2]}', "id=a=b==", "a[b]=1", "id=", "path=1", "bare", "id=é"]
)
def test_a_value_goes_back_as_it_came(pair):
    assert sent(f"{pair}; Path=/") == pair


@pytest.mark.parametrize(
    "attributes",
    ["Max-Age=0", "Max-Age=-1", "Expires=Thu, 01-Jan-70 00:00:01 GMT", "Expires=Sun Nov  6 08:49:37 1994"],
)
def test_an_end_in_the_past_deletes_it(attributes):
    assert sent("id=7", "b=2", f"id=gone; {attributes}") == "b=2"


def test_an_end_counts_by_the_servers_clock():
    slow = time.time() - 86400
    assert sent(f"id=7; Expires={formatdate(slow + 600, usegmt=True)}", Date=formatdate(slow, usegmt=True)) == "id=7"


@pytest.mark.parametrize(
    ("line", "to", "goes"),
    [
        ("id=7", "http://www.town.example/club/news", True),
        ("id=7", "http://www.town.example/clubs", False),
        ("id=7", "http://a.www.town.example/club/", False),
        ("id=7; Domain=town.example", "http://town.example/club", True),
        ("id=7; Domain=town.example", "http://newtown.example/club", False),
        ("id=7; Domain=port.example", "http://port.example/club", False),
        ("id=7; Domain=example", "http://port.example/club", False),
        ("id=7; Secure", PAGE, False),
        ("id=7; Secure", PAGE.replace("http", "https"), True),
    ],
)
def test_where_a_cookie_goes(line, to, goes):
    assert bool(sent(line, to=to)) == goes


def test_nobody_sets_a_cookie_for_a_public_suffix():
    assert not sent("id=7; Domain=co.uk", set_by="http://town.co.uk/", to="http://port.co.uk/")


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_a_host_may_name_itself(host):
    assert sent(f"id=7; Domain={host}", set_by=f"http://{host}/", to=f"http://{host}:81/a") == "id=7"


def test_the_longer_path_comes_first():
    assert sent("id=wide; Path=/", "id=narrow; Path=/club") == "id=narrow; id=wide"


@given(st.lists(st.binary(max_size=8) | st.sampled_from([b";", b"=", b"expires=", b"max-age=", b"domain=", b"1 jan"])))
def test_no_header_breaks_the_next_request(pieces):
    assert "\n" not in sent(b"".join(pieces))
