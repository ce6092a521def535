import json
import re

import jsonschema
import pytest

from feedspiders.errors import DefinitionError, UsageError
from feedspiders.limits import Limits
from feedspiders.site import parse_site
from feedspiders.site.definitions import Definitions
from feedspiders.site.schema import sites_schema
from tests.support.workspace import PROJECT

URL = "https://town.example/"


@pytest.fixture
def read(tmp_path):
    def read(content, limits=None):
        path = tmp_path / "sites.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Definitions.read(path, limits)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_as_people_save_it(read, encoding):
    text = f'{{ // mine\r\n"sites": {{"town": {{"URL": " {URL} ", /* ok */'
    text += ' "title": "Bodø", "maxPages": "2", "robots": "False",},},}'
    site = read(text.encode(encoding)).site("town")
    assert (site.url, site.title, site.max_pages, site.robots) == ((URL,), "Bodø", 2, False)


@pytest.mark.parametrize(
    ("written", "seconds"),
    [(90, 90), ("90", 90), ("1.5h", 5400), ("1h30m", 5400), ("2 Days", 172800), ("45 min", 2700)],
)
def test_durations(written, seconds):
    assert parse_site("town", {"url": URL, "interval": written}).interval == seconds


@pytest.mark.parametrize("unset", [None, "", "  "])
def test_null_or_nothing_cancels_a_default(unset):
    site = parse_site("town", {"url": URL, "limit": unset}, {"limit": 5, "interval": "2h"})
    assert (site.limit, site.interval) == (None, 7200)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"sites": {\n"a": {}\n"b": {}}}', "line 2, column 8: a comma is missing"),
        ("{“sites”: {}}", "straight double quotes"),
        ('{"sites": {"a": {"title": "Bodø"}}}'.encode("cp1252"), "save the file as UTF-8"),
        ('{"sites": {"a": {"patterns": {"title": "\\d"}}}}', "backslash twice"),
        ("", "the file is empty"),
        ("[]", "is not an object"),
        ('{"site": {}}', 'did you mean "sites"'),
        ('{"sites": {}, "sites": {}}', '"sites" is there twice'),
        ("[" * 100_000, "sites.json"),
    ],
)
def test_a_broken_file_is_explained(read, content, cause):
    with pytest.raises(UsageError, match=re.escape(cause)):
        read(content)


def test_a_file_past_the_limit_is_refused(read):
    with pytest.raises(UsageError, match="1 MB; raise FEEDSPIDERS_MAX_FILE_MB"):
        read(" " * 2**20 + "{}", Limits(file_mb=1))


@pytest.mark.parametrize(
    ("keys", "key", "cause"),
    [
        ({"item_selecter": "a"}, "item_selecter", 'did you mean "item_selector"'),
        ({"itemSelector": "a", "item_selector": "b"}, "item_selector", "repeats"),
        ({"url": "town.example"}, "url", "https://town.example"),
        ({"url": "https://kim:hunter2@town.example"}, "url", "would be published"),
        ({"url": None}, "url", "is required"),
        ({"interval": 0}, "interval", "longer than 0"),
        ({"retention": "-1d"}, "retention", "not a duration"),
        ({"limit": "many"}, "limit", "whole number"),
        ({"timezone": "Europe/Olso"}, "timezone", "Europe/Oslo"),
        ({"encoding": "base64"}, "encoding", "not an encoding"),
        ({"dynamic": "maybe"}, "dynamic", "auto"),
        ({"link_selector": "//a["}, "link_selector", "not valid XPath"),
        ({"source": "json", "item_selector": "a..b"}, "item_selector", "JMESPath"),
        ({"templates": {"title": "{titel}"}}, "templates.title", 'did you mean "title"'),
        ({"fields": {"geo:lat": "i"}}, "fields.geo:lat", "namespaces"),
        ({"exclude": ["/(/"]}, "exclude", "regular expression"),
        ({"exclude": ["/\bgo\b/"]}, "exclude", "backspace"),
        ({"channel": {"skipHours": [24]}}, "channel.skipHours", "23"),
        ({"channel": {"copyrite": "x"}}, "channel", 'did you mean "copyright"'),
        ({"url": None, "merge": ["a"], "reverse": True}, "reverse", "no effect on a merged feed"),
        ({"item_selector": "div.md:flex"}, "item_selector", "[class~="),
        ({"merge": ["a"]}, "merge", 'no "url"'),
    ],
)
def test_a_wrong_key_is_named_with_its_cause(keys, key, cause):
    with pytest.raises(DefinitionError, match='site "town"') as raised:
        parse_site("town", {"url": URL} | keys)
    assert cause in raised.value.problems[key]


def test_a_wrong_site_spoils_no_other(read):
    site = json.dumps({"url": URL})
    sites, errors = read(
        f'{{"sites": {{"good": {site}, "twin": {site}, "twin": {site}, "keys": {{"url": "{URL}", "url": "{URL}"}},'
        f'"a/b": {site}, "loop": {{"merge": ["good", "loop"]}}, "lost": {{"merge": "god"}}, "text": "{URL}"}}}}'
    ).validate()
    assert [site.name for site in sites] == ["good"]
    assert [error.site for error in errors] == ["twin", "keys", "a/b", "loop", "lost", "text"]


def test_the_shipped_sites_fit_the_shipped_schema():
    schema = json.loads((PROJECT / "sites.schema.json").read_text())
    assert schema == sites_schema(), "run `feedspiders init` in the checkout to write it again"
    assert Definitions.read(PROJECT / "sites.json").validate()[1] == []
    validator = jsonschema.Draft202012Validator(schema)
    validator.validate(json.loads((PROJECT / "sites.json").read_text()))
    validator.validate(
        {"sites": {"a": {"url": [URL], "itemSelector": "li", "limit": None, "include": "x", "delay": "2s"}}}
    )
    for wrong in ({"url": URL, "titel": "x"}, {"title": "x"}, {"url": URL, "source": "rss"}):
        assert not validator.is_valid({"sites": {"a": wrong}})


def site(**keys):
    return parse_site("s", {"url": "https://example.org/", **keys})


@pytest.mark.parametrize(
    ("keys", "wrong"),
    [
        ({"changes": ["dropped"]}, "changes"),
        ({"min_change": "lots"}, "min_change"),
        ({"min_change": 0}, "min_change"),
        ({"min_change": "-5%"}, "min_change"),
        ({"appears": ["/(/"]}, "appears"),
        ({"item_selector": "li", "appears": ["open"]}, "appears"),
        ({"source": "product", "disappears": ["open"]}, "disappears"),
        ({"source": "product", "changes": ["added"]}, "changes"),
        ({"source": "text", "changes": ["drop"]}, "changes"),
        ({"source": "text", "min_change": 5}, "min_change"),
        ({"item_selector": "li", "changes": ["drop"]}, "changes"),
        ({"changes": ["restock"], "min_change": "5%"}, "min_change"),
        ({"watch_selector": "json:a["}, "watch_selector"),
    ],
)
def test_a_wrong_trigger_is_named(keys, wrong):
    with pytest.raises(DefinitionError) as caught:
        site(**keys)
    assert list(caught.value.problems) == [wrong]


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ({"appears": "open"}, "text"),
        ({"changes": "Drop", "min_change": "2,5 %"}, "product"),
        ({"watch_selector": ".price", "min_change": 5}, "text"),
        ({"watch_fields": "price", "changes": "drop"}, "auto"),
    ],
)
def test_a_trigger_implies_its_source(keys, kind):
    assert site(**keys).kind == kind
