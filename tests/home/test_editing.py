import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.errors import DefinitionError
from feedspiders.home.editing import editing_sites
from feedspiders.site.definitions import Definitions
from feedspiders.site.json_text import JsonObject, decode
from feedspiders.store.paths import Home

SITE = {"url": "https://town.example/"}
FILE = """{
    // Hand-made
    "defaults": {"limit": 5},
    "sites": {
        "one": {"url": "https://one.example/a//b",  "itemSelector": "li" /* }, */}, // first
        "two": {"url": "https://two.example/"} // last
    }
}
"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / "sites.json").write_text(FILE)
    return Home(tmp_path)


def test_adding_and_removing_leave_the_rest_as_it_was(home):
    with editing_sites(home) as editor:
        editor.add({"new": SITE})
    added = ', // last\n        "new": {\n            "url": "https://town.example/"\n        }'
    assert home.sites_file.read_text() == FILE.replace(" // last", added)
    with editing_sites(home) as editor:
        editor.remove("new")
    assert home.sites_file.read_text() == FILE


def test_an_update_keeps_spellings_and_comments_and_cancels_defaults(home):
    with editing_sites(home) as editor:
        editor.update("one", {"item_selector": "div", "limit": None, "title": None})
    text = home.sites_file.read_text()
    assert '"itemSelector": "div", /* }, */' in text and "title" not in text
    assert Definitions.read(home.sites_file).site("one").limit is None


def test_a_windows_file_keeps_its_line_ends_and_becomes_utf8(home):
    home.sites_file.write_bytes(FILE.replace("\n", "\r\n").encode("utf-16"))
    with editing_sites(home) as editor:
        editor.add({"new": SITE | {"title": "Bodø"}})
    text = home.sites_file.read_bytes().decode()
    assert "Bodø" in text and text.count("\n") == text.count("\r\n")


@pytest.mark.parametrize("sites", [{"one": SITE}, {"fine": SITE, "bad": {"url": "nowhere"}}, {"../up": SITE}])
def test_a_wrong_addition_changes_nothing(home, sites):
    with pytest.raises(DefinitionError), editing_sites(home) as editor:
        editor.add(sites)
    assert home.sites_file.read_text() == FILE


@pytest.mark.parametrize("text", [None, "{}", '{"sites": null}', '{"defaults": {}, // end\n}'])
def test_the_first_site_can_be_added(tmp_path, text):
    home = Home(tmp_path)
    if text:
        home.sites_file.write_text(text)
    with editing_sites(home) as editor:
        editor.add({"town": SITE})
    assert Definitions.read(home.sites_file).written == {"town": SITE}


def test_edits_at_once_lose_none(home):
    def add(name):
        with editing_sites(home) as editor:
            editor.add({name: SITE})

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, "abcdef"))
    assert set(Definitions.read(home.sites_file).names) == {"one", "two", *"abcdef"}


GAPS = st.sampled_from(["", " ", "\n  ", '/* ",} */', '// a, "b"}\n', "\r\n"])
VALUES = st.sampled_from([1, "//", '"/*', "\\", [], {"a": [1, {"b": ",}"}]}, None])


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from("abc"), VALUES), st.booleans(), st.sampled_from("abcd"), st.data())
def test_any_layout_survives_any_edit(members, trailing_comma, key, data):
    def gap():
        return data.draw(GAPS)

    pairs = [f'{gap()}"{name}":{gap()}{json.dumps(value)}{gap()}' for name, value in members.items()]
    text = f"{gap()}{{{','.join(pairs)}{',' * (trailing_comma and bool(pairs))}{gap()}}}{gap()}"
    changed = JsonObject(text).holding(members | {key: {"new": True}})
    assert decode(changed, "text") == members | {key: {"new": True}}
    assert changed.count("*/") == text.count("*/") and changed.count("// a") == text.count("// a")
    gone = {key, *data.draw(st.sets(st.sampled_from("abc")))}
    kept = {name: value for name, value in members.items() if name not in gone}
    shortened = JsonObject(changed).holding(kept)
    assert decode(shortened, "text") == kept


def test_many_sites_go_at_once_and_leave_plain_json(tmp_path):
    home = Home(tmp_path)
    home.sites_file.write_text(json.dumps({"sites": dict.fromkeys("abcde", SITE)}, indent=2))
    with editing_sites(home) as editor:
        for name in "ade":
            editor.remove(name)
        editor.update("b", {"enabled": False})
    assert home.sites_file.read_text() == json.dumps({"sites": {"b": SITE | {"enabled": False}, "c": SITE}}, indent=2)
