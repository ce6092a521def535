import pytest

from feedspiders.markup.links import clean_link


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


@pytest.mark.parametrize("name", ["pk_id", "mtm_item", "hsa_no", "vero_code", "aclid", "id"])
def test_an_argument_that_only_looks_like_tracking_stays(name):
    link = clean_link(f"/view?{name}=41&pk_campaign=spring&utm_source=mail&gclid=1&fbclid=2", "https://a.example/")
    assert link == f"https://a.example/view?{name}=41"
