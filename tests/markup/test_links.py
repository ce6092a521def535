import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.markup.links import _resolved, absolute, clean_link

ORIGINS = st.sampled_from(
    [
        "",
        "",
        "https://a.example",
        "http://127.0.0.1:8080",
        "http://a.example:80",
        "https://A.example:99999",
        "//b",
        "http://0x7f.1",
        "http://xn--a.example",
    ]
)
PATHS = st.lists(
    st.sampled_from(["/", "/", "/news", "7", ".", "..", "-_~", "?", "a=1", "&", "#", " ", "é"]), max_size=7
)


@settings(max_examples=300, derandomize=True)
@given(ORIGINS, PATHS, ORIGINS, PATHS)
def test_the_short_way_for_plain_links_gives_what_the_long_way_gives(origin, path, base_origin, base_path):
    href, base = origin + "".join(path), base_origin + "".join(base_path)
    assert absolute(href, base) == _resolved(href, base)


@pytest.mark.parametrize(
    ("encoding", "word", "query"),
    [
        ("windows-1252", "été", "%E9t%E9"),
        ("shift_jis", "ソ", "%83%5C"),
        ("utf-16", "é", "%C3%A9"),
        ("windows-1252", "ソ", "%E3%82%BD"),
    ],
)
def test_only_the_query_keeps_the_pages_encoding_and_only_where_that_can_hold_it(encoding, word, query):
    link = clean_link(f"/é?tag={word}#é", "https://a.example/", (), encoding)
    assert link == f"https://a.example/%C3%A9?tag={query}#%C3%A9"
