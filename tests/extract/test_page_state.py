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
from feedspiders.extract.page_state import read_state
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


@pytest.mark.parametrize("order", [1, -1])
def test_one_name_for_a_value_and_for_a_function(order):
    scripts = "".join([f"<script>var meta = {JSON}</script>", f"<script>meta({JSON})</script>"][::order])
    assert read_state(page(scripts)).document == {"meta": DATA, "meta()": [DATA]}
    assert read_state(page(scripts), "meta()").document["meta()"] == [DATA]


# Each framework's spelling of the same values must read back as those values.


class Map(dict):
    pass


class Bare(dict):
    """An object without a prototype."""


class Later(list):
    """A promise of this array."""


TEXTS = st.text("ab é\n\"'\\()$<", max_size=6) | st.sampled_from(["new Map(", "Set", "P1:"])
KEYS = st.text("abé ", min_size=1, max_size=3)
VALUES = st.recursive(
    TEXTS | st.integers(-5, 5) | st.booleans() | st.none(),
    lambda inner: st.one_of(
        *(st.lists(inner, max_size=3).map(kind) for kind in (list, Later)),
        *(st.dictionaries(KEYS, inner, max_size=3).map(kind) for kind in (dict, Map, Bare)),
    ),
    max_leaves=12,
)


def each_value(test):
    return seed(1)(settings(max_examples=60, deadline=None, database=None)(given(value=VALUES)(test)))


def script_text(value):
    return json.dumps(value).replace("<", "\\u003c")


def flatten(value, table, pack):
    at = len(table)
    table.append(value)
    if isinstance(value, dict | list):
        table[at] = pack(value, lambda inner: flatten(inner, table, pack), at)
    return at


@each_value
def test_nuxt_gives_back_any_value(value):
    def pack(value, place, _):
        if isinstance(value, list):
            return [place(member) for member in value]
        if type(value) is dict:
            return {key: place(member) for key, member in value.items()}
        kind, name = ("Map", place) if isinstance(value, Map) else ("null", str)
        return [kind, *(part for key, member in value.items() for part in (name(key), place(member)))]

    flatten({"the whole of what the page was given": value}, table := [], pack)
    found = state(script_text(table), 'id="__NUXT_DATA__" type="application/json"')
    assert list(found["__NUXT_DATA__"].values()) == [value]


@each_value
def test_react_router_gives_back_any_value(value):
    table, promises, lines = [], [(None, {"data": value})], []

    def pack(value, place, at):
        if isinstance(value, Later):
            promises.append((at, list(value)))
            return ["P", at]
        if isinstance(value, list):
            return [place(member) for member in value]
        if isinstance(value, Map):
            return ["M", *(place(part) for pair in value.items() for part in pair)]
        members = {f"_{place(key)}": place(member) for key, member in value.items()}
        return ["N", members] if isinstance(value, Bare) else members

    for number, promised in promises:
        start = flatten(promised, table, pack)
        lines.append(f"P{number}:" * (number is not None) + json.dumps(table[start:]) + "\n")
    scripts = (f"<script>context.streamController.enqueue({script_text(line)});</script>" for line in lines)
    assert read_state(page("".join(scripts))).document == {"__reactRouterContext": {"data": value}}


@pytest.mark.parametrize("settling", ["{id: %d, data: %s, error: void 0}", "%d, () => [%s]"])
@each_value
def test_sveltekit_gives_back_any_value(settling, value):
    promises = []

    def code(value):
        if isinstance(value, Later):
            promises.append(list(value))
            return f"__sveltekit_1x.defer({len(promises)})"
        if isinstance(value, Map):
            return f"new Map({code([list(pair) for pair in value.items()])})"
        if isinstance(value, dict):
            members = [f"{script_text(key)}:{code(member)}" for key, member in value.items()]
            return "{" + ",".join(["__proto__:null"] * isinstance(value, Bare) + members) + "}"
        return f"[{','.join(map(code, value))}]" if isinstance(value, list) else script_text(value)

    html = f"<script>kit.start(app, element, {{node_ids: [0], data: [{{data: {code(value)}}}]}})</script>"
    for number, promised in enumerate(promises, 1):
        html += f"<script>__sveltekit_1x.resolve({settling % (number, code(promised))})</script>"
    assert read_state(page(html)).document == {"sveltekit": [{"data": value}]}


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(VALUES, st.binary(max_size=20), st.integers(0, 60))
def test_flight_gives_back_any_value_beside_binary_rows(value, blob, cut):
    rows = []

    def row(value):
        rows.append(json.dumps(value))
        return f"{len(rows) + 1:x}"

    def model(value):
        if isinstance(value, Later):
            return "$@" + row(model(list(value)))
        if isinstance(value, Map):
            return "$Q" + row([[key, model(member)] for key, member in value.items()])
        if isinstance(value, dict):
            return {key: model(member) for key, member in value.items()}
        if isinstance(value, list):
            return [model(member) for member in value]
        return "$" + value if isinstance(value, str) and value.startswith("$") else value

    row(["$", "$L99", None, {"data": model(value), "file": "$1"}])
    stream = b"1:o%x,%s" % (len(blob), blob) + "".join(f"{n:x}:{text}\n" for n, text in enumerate(rows, 2)).encode()
    chunks = ([3, b64encode(part).decode()] for part in (stream[:cut], stream[cut:]))
    found = read_state(page("".join(f"<script>self.__next_f.push({json.dumps(one)})</script>" for one in chunks)))
    assert {"data": value, "file": None} in found.document["__next_f"]


PACKED = st.recursive(
    st.integers(-2, 6) | st.sampled_from(["Map", "M", "null", "N", "P", "Set", "Date", "$", "$0", "$Q0", "$1:0"]),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from(["_0", "_1", "a"]), inner, max_size=2),
    max_leaves=15,
)


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(PACKED, PACKED)
def test_no_packed_table_makes_the_reader_fail(one, other):
    first, second = json.dumps(one), json.dumps(other)
    lines, rows = json.dumps(f"{first}\nP1:{second}\n"), json.dumps(f"0:{first}\n1:{second}\n")
    found = read_state(
        page(
            f'<script id="__NUXT_DATA__" type="application/json">{first:40}</script>'
            f"<script>streamController.enqueue({lines})</script><script>self.__next_f.push([1,{rows}])</script>"
            f"""<astro-island props='{{"a": {first:40}}}'></astro-island>"""
        )
    )
    assert len(found.document) + len(found.refusals) == 4
