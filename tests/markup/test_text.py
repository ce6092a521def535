from hypothesis import given
from hypothesis import strategies as st

from feedspiders.history.identity.links import key_of_thread, key_without_placement
from feedspiders.history.identity.titles import plain
from feedspiders.markup.links import link_key
from feedspiders.markup.text import that_could_give


def texts_of(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=6).map("".join)


links = st.builds(
    "{}{}{}{}".format,
    st.sampled_from(["http://a.example", "https://WWW.A.example:443", "https://m.b.example"]),
    texts_of("/", "/t", "/12", "/3", "/page", "/Fähre", "/F%C3%A4hre", "/%31%32", "-a-b", "/index.html"),
    st.just("") | texts_of("id=7&", "ref=hero&", "page=2&", "q=a+b&", "q=a%20b&", "p=19&").map("?{}".format),
    st.sampled_from(["", "#reply3", "#p19", "#top"]),
)
titles = texts_of("Straße", "STRASSE", "İzmir", "ΟΔΟΣ", "οδος", "港", "C++", "20%", " ", " – ", "!", "7")


def assert_none_is_lost(key, new, stored):
    wanted = {key(text) for text in new} - {None}
    assert {text for text in stored if key(text) in wanted} <= set(that_could_give(wanted, stored, str))


@given(st.lists(links, max_size=3), st.lists(links, max_size=30))
def test_no_link_with_a_wanted_key_is_ruled_out(new, stored):
    for key in (link_key, key_without_placement, key_of_thread):
        assert_none_is_lost(key, new, [*new, *stored])


@given(st.lists(titles, max_size=3), st.lists(titles, max_size=30))
def test_no_title_with_a_wanted_key_is_ruled_out(new, stored):
    assert_none_is_lost(plain, new, [*new, *stored])


def test_a_link_without_the_words_of_a_key_is_ruled_out():
    stored = [f"https://www.a.example/news/{number}/" for number in range(100, 200)]
    assert that_could_give(["a.example/news/150"], stored, str) == ["https://www.a.example/news/150/"]
    assert that_could_give(["a.example/news/200", "a.example/jobs/150"], stored, str) == []
