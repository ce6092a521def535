import re
from urllib.parse import urlencode

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.errors import UsageError
from feedspiders.fetch.secrets import Secrets
from feedspiders.importers.file_kinds import translate_file
from feedspiders.importers.translation import make_valid
from feedspiders.limits import MB, Limits
from feedspiders.site import parse_site
from tests.importers.samples import (
    URL,
    backup,
    backup_files,
    channel,
    channels,
    feed_row,
    html2rss,
    opml,
    outline,
    write_database,
)

TITLED = [
    '<?xml version="1.0" encoding="UTF-8"?>\n' + opml(outline("Café")),
    channels(channel(metadata="<title>Café</title>")),
    html2rss(channel="title: Café"),
    f"name: Café\nurl: {URL}\nfilter:\n  - css: p\n",
    backup_files({"title": "Café"}, layout="old")["url-watches.json"],
]
SAVED_AS = [
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    lambda text: f"\n \n{text}\n\n".encode("utf-8-sig"),
]


@pytest.mark.parametrize("text", TITLED)
@pytest.mark.parametrize("save", SAVED_AS)
def test_files_read_the_same_however_they_were_saved(mover, text, save):
    assert mover.whole(save(text))["title"] == "Café"


def tenfold(first, step):
    return first + "".join(step(level) for level in range(1, 10))


ALIASES = tenfold("a0: &a0 [x]\n", lambda n: f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n")
ENTITIES = tenfold('<!ENTITY a0 "x">', lambda n: f'<!ENTITY a{n} "{f"&a{n - 1};" * 10}">')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("[1, 2]", "no known kind"),
        ("<rss/>", "<rss>"),
        (b"\x89PNG\0\xff", "not text"),
        (b"SQLite format 3\0" + b"x" * 200, "damaged"),
        (opml(), "without subscriptions"),
        (opml('<outline xmlUrl="/?a=1&b=2"/>'), "&amp;"),
        ("channel:\n  url: a\n title: b", "line 3"),
        ("channel: !!python/object/apply:print [1]", "python/object"),
        (ALIASES + html2rss(), "aliases written out"),
        ("channel:\n\turl: a", "not tabs"),
        ("```yaml\nchannel:\n  url: a\n```", "``` lines"),
        ("channel:\n  url:\xa0a\n  title: b", "no-break spaces"),
        ("channel: &a [*a]", "inside what it names"),
        pytest.param("- " * 100_000, "levels deep", id="nested"),
        (f"<!DOCTYPE opml [{ENTITIES}]>" + opml('<outline text="&a9;"/>'), "XML"),
    ],
)
def test_a_broken_file_is_named_with_its_cause(mover, content, cause):
    with pytest.raises(UsageError, match=r"town\.yml: .*" + re.escape(cause)):
        mover.take(content)
    assert not mover.home.sites_file.exists()


def test_an_entity_never_reads_a_file(mover, tmp_path):
    (tmp_path / "private").write_text("private words")
    doctype = f'<!DOCTYPE x:channels [<!ENTITY leak SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    with pytest.raises(UsageError, match="leak"):
        mover.take(channels(channel(metadata="<title>&leak;</title>")).replace("?>", "?>" + doctype))


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "big").write_text(opml(outline()) + " " * MB)
    with pytest.raises(UsageError, match="FEEDSPIDERS_MAX_FILE_MB"):
        translate_file(tmp_path / "big", Limits(file_mb=1))


@pytest.fixture(scope="module")
def try_file(tmp_path_factory):
    """Checks that the content gives a clear error, or sites that are valid and read no variable."""
    path = tmp_path_factory.mktemp("fuzz") / "file"

    def attempt(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        try:
            sites = translate_file(path, Limits()).sites
        except UsageError as error:
            assert str(error).startswith(f"{path}: ")
            return
        for site in (member for entry in sites for member in entry.family()):
            make_valid(site)
            valid = parse_site("town", site.keys)
            assert not (valid.enabled and site.missing)
            try:
                Secrets(valid)
            except UsageError as error:
                assert "environment" not in str(error)

    return attempt


PIECES = [
    *"ab1 /.:,>+*|^$()[]{}'\"\\@&%-=é\n",
    "${UNSET}",
    "%{self}",
    "%<a>s",
    ":first",
    ":gt(",
    "array",
    "object",
    URL,
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
STEP_NAMES = st.sampled_from(["gsub", "substring", "template", "markdown_to_html", "parse_time", "parse_uri"])
STEPS = st.fixed_dictionaries(
    {"name": STEP_NAMES},
    optional=dict.fromkeys(("string", "pattern"), TEXTS)
    | dict.fromkeys(("start", "end"), st.integers(-3, 3))
    | {"replacement": st.sampled_from(["", r"\1", "x"])},
)
SELECTORS = st.fixed_dictionaries(
    {"extractor": st.sampled_from(["text", "html", "href", "attribute", "static"])},
    optional={
        "selector": st.just("a") | TEXTS,
        "attribute": TEXTS,
        "static": TEXTS,
        "post_process": st.lists(STEPS, max_size=3),
    },
)
NAMES = st.sampled_from(["title", "url", "description", "published_at", "enclosure", "a", "date"])
FRSS_NAMES = st.sampled_from(
    [
        *(kind + name for kind in ("xPathItem", "jsonItem") for name in ("", "Title", "Content", "TimeFormat")),
        *(f"CURLOPT_{name}" for name in ("COOKIE", "HTTPHEADER", "POSTFIELDS", "PROXY")),
        *("xPathToJson", "cssFullContent", "cssContentFilter", "filtersActionRead", "ttl", "unicityCriteria"),
    ]
)


@given(st.dictionaries(NAMES, SELECTORS, max_size=4), st.lists(NAMES, max_size=2), TEXTS, st.booleans())
def test_any_html2rss_selectors_give_a_site_or_a_clear_error(try_file, named, names, text, is_json):
    selectors = {"items": {"selector": text}, "categories": names, "guid": names, **named}
    try_file(yaml.dump({"channel": {"url": URL, "json": is_json}, "headers": {"A": text}, "selectors": selectors}))


@given(TEXTS, st.just(URL) | TEXTS, st.dictionaries(FRSS_NAMES, TEXTS, max_size=5))
def test_any_opml_entry_gives_a_site_or_a_clear_error(try_file, title, url, settings):
    try_file(opml(outline(title, url, **settings)))


WATCH_TEXTS = st.sampled_from(["url", "title", "body", "method", "proxy", "link_to_open", "tag", "processor"])
WATCH_LISTS = st.sampled_from(["include_filters", "ignore_text", "extract_text", "trigger_text", "notification_urls"])
PREFIXED = st.builds(str.__add__, st.sampled_from(["", "json:", "xpath:", "/", "json://"]), TEXTS)


@given(st.dictionaries(WATCH_TEXTS, TEXTS, max_size=3), st.dictionaries(WATCH_LISTS, st.lists(PREFIXED, max_size=2)))
def test_any_watch_gives_a_site_or_a_clear_error(try_file, texts, lists):
    try_file(backup({"method": "POST", "headers": {"A": texts.get("body", "")}, **texts, **lists}))


FILTER_NAMES = st.sampled_from(["css", "xpath", "element-by-id", "grep", "grepi", "jq", "html2text", "re.findall"])
OPTIONS = st.dictionaries(st.sampled_from(["selector", "path", "exclude", "skip", "maxitems"]), TEXTS, max_size=3)


@given(st.lists(st.dictionaries(FILTER_NAMES, TEXTS | OPTIONS, max_size=1), max_size=3), TEXTS | OPTIONS)
def test_any_urlwatch_job_gives_a_site_or_a_clear_error(try_file, filters, data):
    try_file(yaml.dump({"url": URL, "filter": filters, "diff_filter": filters, "data": data}))


BRIDGES = st.sampled_from(["CssSelector", "CssSelectorComplex", "XPath", "Filter", "FeedMerge"])
PARAMETERS = st.sampled_from(
    ["url", "url_selector", "content_cleanup", "url_pattern", "filter", "item", "cookie", "feed_2"]
)


@given(BRIDGES, st.dictionaries(PARAMETERS, TEXTS, max_size=4))
def test_any_bridge_gives_sites_or_a_clear_error(try_file, name, parameters):
    required = dict.fromkeys(("home_page", "url", "feed_1"), URL) | {"target_title": "on"}
    required |= dict.fromkeys(("url_selector", "entry_element_selector", "item"), "a")
    try_file(f"{URL}?{urlencode({'action': 'display', 'bridge': name, **required, **parameters})}")


@given(TEXTS)
def test_any_xpath2rss_path_gives_a_site_or_a_clear_error(try_file, path):
    try_file(channels(channel(items=path)))


@pytest.fixture(scope="module")
def sound_files(tmp_path_factory):
    database = tmp_path_factory.mktemp("fuzz") / "feeds.db"
    write_database(database, feed_row())
    return [database.read_bytes(), backup({}), *(text.encode() for text in TITLED)]


@settings(max_examples=200)
@given(st.data())
def test_a_damaged_file_gives_sites_or_a_clear_error(try_file, sound_files, data):
    content = data.draw(st.sampled_from(sound_files))
    start = data.draw(st.sampled_from([place for place, byte in enumerate(content) if byte]))
    damage = data.draw(st.binary(max_size=3) | TEXTS.map(str.encode))
    try_file(content[:start] + damage + content[start + max(len(damage), 1) :])
