import os
from unittest import mock
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.errors import DefinitionError
from feedspiders.fetch.secrets import Secrets
from feedspiders.site import parse_site


def secrets_with(value, **keys):
    with mock.patch.dict(os.environ, V=value):
        return Secrets(parse_site("town", {"url": "https://town.example/", **keys}))


@pytest.mark.parametrize(
    ("body", "value", "sent"),
    [
        ("a=1&b=${V}", "x&y=z é", b"a=1&b=x%26y%3Dz+%C3%A9"),
        ("b=${V}", "x+y", b"b=x%2By"),
        ("b=${V}", "100%", b"b=100%25"),
        ("b=${V}", "x%26y", b"b=x%26y"),
        ("${V}", "a=1&b=x y", b"a=1&b=x y"),
        ("a=1&${V}", "b=2&c=3", b"a=1&b=2&c=3"),
        ('{"b": "c=${V}"}', "x y", b'{"b": "c=x y"}'),
    ],
)
def test_a_variable_is_encoded_where_it_is_a_value_of_a_form(body, value, sent):
    assert secrets_with(value, body=body).body == sent


def test_a_body_of_another_type_is_no_form():
    assert secrets_with("x y", body='<a b="${V}"/>', headers={"Content-Type": "text/xml"}).body == b'<a b="x y"/>'


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0%"), min_size=1).map(str.strip).filter(bool))
def test_any_value_arrives_as_it_is(value):
    assert parse_qsl(secrets_with(value, body="a=${V}&b=2").body.decode()) == [("a", value), ("b", "2")]


@pytest.mark.parametrize(
    ("value", "in_message", "in_page"),
    [("k3y-of-mine", "REDACTED", "REDACTED"), ("lighthouse", "REDACTED", "lighthouse"), ("en-1", "en-1", "en-1")],
)
def test_which_values_are_hidden_where(value, in_message, in_page):
    secrets = secrets_with(value, headers={"X-Key": "${V}"})
    assert (secrets.hide(value), secrets.hide_in_page(value)) == (in_message, in_page)


def test_a_short_login_value_is_hidden_as_a_word_only():
    secrets = secrets_with("kim", login={"url": "https://town.example/in", "fields": {"u": "${V}", "stay": "1"}})
    assert secrets.hide("kim skims page 1") == "REDACTED skims page 1"


def test_a_socks_proxy_is_refused_by_name():
    with pytest.raises(DefinitionError, match="SOCKS"):
        secrets_with("socks5://127.0.0.1:1080", proxy="${V}")


def test_a_socks_proxy_in_the_definition_is_refused_by_name():
    with pytest.raises(DefinitionError, match="SOCKS proxy"):
        secrets_with("", proxy="socks5://127.0.0.1:1080")
