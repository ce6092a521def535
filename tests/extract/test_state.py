import json
from base64 import b64encode
from html import escape
from urllib.parse import quote

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from feedspiders.errors import CrawlError, LimitError
from feedspiders.extract.json_list import read_json
from feedspiders.extract.page import Page
from feedspiders.extract.state import read_state
from feedspiders.limits import Limits

POSTS = [{"title": "It's the première", "id": 1}, {"title": 'A "second" one', "id": 2}]
DATA = {"posts": POSTS}
JSON = json.dumps(DATA)


def page(body, **limits):
    return Page("https://town.example/", f"<html><body>{body}</body></html>", limits=Limits(**limits))


def state(script, attributes=""):
    return read_state(page(f"<script {attributes}>{script}</script>")).document


@pytest.mark.parametrize(
    "value",
    [
        JSON,
        """{posts: [{title: 'It\\'s the premi\\xe8re', id: 1}, /* ] */ {title: `A "second" one`, id: 2,}]}""",
        f"JSON.parse({json.dumps(JSON)})",
        json.dumps(b64encode(JSON.encode()).decode()),
        f'JSON.parse(decodeURIComponent("{quote(JSON)}"))',
        """(function(a,b,c){b.title=c;b.id=2;return {posts:[{title:"It's the première",id:a},b]}}"""
        """(1,{},'A "second" one'))""",
    ],
    ids=["json", "literal", "parsed string", "base64", "percent-encoded", "call"],
)
def test_a_value_that_is_assigned(value):
    assert state(f"var a = {{}}; window.__STATE__ = {value}; start()") == {"__STATE__": DATA}


@pytest.mark.parametrize("target", ["var store", "const store", 'window["store"]', "self.store"])
def test_the_name_is_the_key(target):
    assert state(f"{target} = {JSON}") == {"store": DATA}


def test_words_of_javascript_are_values_and_not_text():
    found = state('window.store = {a: undefined, b: void 0, c: !0, d: new Date(1772355600000), e: "undefined"}')
    assert found["store"] == {"a": None, "b": None, "c": True, "d": 1772355600000, "e": "undefined"}


def test_json_that_is_handed_to_a_function():
    assert state(f"board.start({JSON})") == {"board.start": [DATA]}


def test_a_json_script():
    assert state(JSON, 'id="__NEXT_DATA__" type="application/json"') == {"__NEXT_DATA__": DATA}


def test_json_in_an_attribute():
    assert read_state(page(f'<div data-page="{escape(JSON)}"></div>')).document == {"data-page": [DATA]}


def test_an_astro_island():
    props = {"posts": [1, [[0, {key: [0, value] for key, value in post.items()}] for post in POSTS]]}
    assert read_state(page(f'<astro-island props="{escape(json.dumps(props))}">')).document == {"props": [DATA]}


def test_nuxt_3():
    table = [["ShallowReactive", 1], {"posts": 2, "user": -1}, [3], {"title": 4, "at": 5}, "A", ["Date", "2026-03-01"]]
    found = state(json.dumps(table), 'id="__NUXT_DATA__" type="application/json"')
    assert found == {"__NUXT_DATA__": {"posts": [{"title": "A", "at": "2026-03-01"}], "user": None}}


def test_react_router():
    table = json.dumps([{"_1": 2}, "posts", [3], {"_4": 5}, "title", "A"]) + "\n"
    found = state(f"window.__reactRouterContext.streamController.enqueue({json.dumps(table)});")
    assert found == {"__reactRouterContext": {"posts": [{"title": "A"}]}}


def test_sveltekit():
    data = '[null, {type: "data", data: {n: 1}}, (function(a){a.n=2;return {data:a}}({}))]'
    found = state(f"kit.start(app, element, {{node_ids: [0, 2], data: {data}, form: null}})")
    assert found == {"sveltekit": [None, {"type": "data", "data": {"n": 1}}, {"data": {"n": 2}}]}


def test_next_app_router():
    post = {"text": "$a", "at": "$D2026-03-01", "price": "$$5", "none": "$undefined", "tags": "$b:0"}
    tree = ["$", "div", None, {"className": "x", "children": [["$", "$L1", None, {"posts": [post]}]]}]
    stream = f'1:I[47,[],""]\n:HL["/a.css"]\na:T4,é\nx5:{json.dumps(tree)}\nb:[["t"]]\n'
    scripts = (f"<script>self.__next_f.push({json.dumps([1, part])})</script>" for part in (stream[:50], stream[50:]))
    found = read_state(page("".join(scripts))).document["__next_f"][0]
    assert found == {"posts": [{"text": "é\nx", "at": "2026-03-01", "price": "$5", "none": None, "tags": ["t"]}]}


def test_selectors_read_the_state_by_its_key():
    listing = read_json(page(f"<script>window.store = {JSON}</script>"), "store.posts", {})
    assert [row.values["title"] for row in listing.rows] == [[post["title"]] for post in POSTS]


def test_broken_state_is_named():
    with pytest.raises(CrawlError, match=r"the state __STATE__ on \S+ cannot be read"):
        read_json(page(f"<script>window.__STATE__ = {JSON[:-5]}</script>"), "__STATE__.posts", {})


def test_broken_state_leaves_the_other_containers_whole():
    found = read_state(page(f"<script>window.__A__ = {JSON[:-5]}</script><script>window.__B__ = {JSON}</script>"))
    assert found.document == {"__B__": DATA}


@pytest.mark.parametrize("opening", ["[", "{a:"])
def test_deep_state_is_refused(opening):
    deep = opening * 50_000 + "1" + ("]" if opening == "[" else "}") * 50_000
    with pytest.raises(LimitError, match="FEEDSPIDERS_MAX_NESTING"):
        read_json(page(f"<script>window.store = {deep}</script>"), "store", {})


def test_data_that_would_swell_in_memory_is_refused():
    with pytest.raises(LimitError, match="FEEDSPIDERS_MAX_PAGE_MB"):
        read_json(page(f"<script>window.store = {[{}] * 100_000}</script>", page_mb=1), "store", {})


PIECES = [
    "window.__A__=",
    "(function(a){",
    "return ",
    "a.b=",
    "a",
    "JSON.parse(",
    "node_ids:[0],data:",
    "new Date(",
    *"[]{}()\"'`\\,:;1/*",
]
PIECES += ['self.__next_f.push([1,"', "1:", "T", "$", "\\u{110000}", "eyJ", 'streamController.enqueue("[', " " * 40]


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_script_makes_the_reader_fail(pieces):
    assert isinstance(state("window.__A__=" + "".join(pieces) + " " * 40), dict)
