import json
import zipfile

import pytest

from feedspiders.errors import UsageError
from feedspiders.fetch.secrets import Secrets
from feedspiders.importers.file_kinds import translate_file
from feedspiders.limits import MB, Limits
from feedspiders.site import parse_site
from feedspiders.site.secrets import expand
from tests.importers.samples import URL, backup, backup_files, zipped
from tests.support.pages import html

BROWSER = {"fetch_backend": "html_webdriver"}
NTFY = "ntfys://ntfy.example/"


@pytest.fixture(params=["new", "old"])
def layout(request):
    return request.param


def without_the_usual(keys):
    usual = {"url": URL, "source": "text", "interval": "3h", "watch_selector": ["body"]}
    return {key: value for key, value in keys.items() if usual.get(key, ()) != value}


def step(operation, selector="", value=""):
    return {"operation": operation, "selector": selector, "optional_value": value}


def hours(**days):
    closed = dict.fromkeys(("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"))
    week = {
        day: {"enabled": bool(start), "start_time": start or "00:00", "duration": {"hours": "8", "minutes": "00"}}
        for day, start in (closed | days).items()
    }
    return {"time_schedule_limit": {"enabled": True, "timezone": "Europe/Oslo", **week}}


@pytest.mark.parametrize(
    ("watch", "keys"),
    [
        ({"title": None, "body": None, "headers": [], "proxy": None}, {}),
        ({"paused": True, "page_title": "Quay"}, {"enabled": False, "title": "Quay"}),
        ({"css_filter": "#a", "tag": "one, two"}, {"watch_selector": ["#a"], "tags": ["one", "two"]}),
        ({"include_filters": ["xpath1://p", "xpath:(//a)[1]", " "]}, {"watch_selector": ["//p", "(//a)[1]"]}),
        ({"include_filters": ["json:$.a[*]['b c'][0]"]}, {"watch_selector": ['json:a[]."b c"[0]']}),
        ({"include_filters": ["jq:.[] | .name"]}, {"watch_selector": ["json:[].name"]}),
        ({"ignore_text": ["now", "/a+/", "/b/i", "/C/m"]}, {"ignore": ["now", "/a+/", "/b/", "/(?-i:C)/"]}),
        ({"time_between_check": {"hours": 1, "minutes": "30", "days": ""}}, {"interval": "90m"}),
        ({"time_between_check": {"hours": 1}, "time_between_check_use_default": True}, {}),
        (hours(monday="09:00", friday="09:00"), {"schedule": "0 9-16/3 * * 1,5", "timezone": "Europe/Oslo"}),
        (hours(monday="09:00", friday="10:00"), {}),
        ({"method": "POST", "body": "a=1", "headers": {"x-key": 7}}, {"body": "a=1", "headers": {"X-Key": "7"}}),
        ({"url": URL + "{% now 'utc', '%Y/%m' %}"}, {"url": URL + "{date:%Y/%m}"}),
        ({"filter_text_added": False, "filter_text_replaced": False}, {"changes": ["removed"]}),
        (dict.fromkeys(("filter_text_added", "filter_text_removed", "filter_text_replaced"), False), {}),
        ({"notification_urls": [NTFY + "a", "post://hook.example/", "# off"]}, {"notify": [NTFY + "a"]}),
        ({"notification_urls": [NTFY + "a"], "notification_muted": True}, {"notify": None}),
        ({"browser_steps": [step("Execute JS")], "webdriver_js_execute_code": "go()"}, {}),
        (
            {**BROWSER, "browser_steps": [step("Goto site"), step("Click element", "#ok"), step("Scroll down")]},
            {"dynamic": True, "click": ["#ok"], "scroll": 1},
        ),
        (
            {"include_filters": [".price"], "conditions": [{"field": "extracted_number", "operator": "<", "value": 5}]},
            {"watch_selector": [".price"], "below": {"price": 5}},
        ),
    ],
)
def test_what_means_the_same_is_carried_over(mover, layout, watch, keys):
    assert without_the_usual(mover.whole(backup(watch, layout=layout))) == keys


@pytest.mark.parametrize(
    ("watch", "cause"),
    [
        ({"url": "source:" + URL}, "markup"),
        ({"url": URL + "{{ 7 * 7 }}"}, "template"),
        ({"headers": {"X-Key": "{{ hush }}"}}, "template"),
        ({"method": "PUT", "body": "hush"}, "PUT"),
        ({"processor": "image_ssim_diff"}, "image_ssim_diff"),
        ({"include_filters": ["jq:.a | select(.b)"]}, "JMESPath"),
        ({"include_filters": ["//p[matches(., 'a')]"]}, "matches()"),
        ({"include_filters": ["p[["]}, "not valid CSS"),
        ({"ignore_text": ["/a.b/s"]}, "across lines"),
        ({"extract_text": ["/v(\\d+)/"]}, "extract_text"),
        ({"conditions": [{"field": "word_count", "operator": "<", "value": "5"}]}, "word_count"),
        ({"proxy": "gone"}, "proxy"),
        ({**BROWSER, "browser_steps": [step("Enter text in field", "#word", "hush")]}, "login"),
        ({**BROWSER, "webdriver_js_execute_code": "hush()"}, "never run"),
    ],
)
def test_what_would_watch_something_else_is_paused_and_named_without_its_secret(mover, watch, cause):
    missing = mover.missing(backup(watch))
    assert cause in missing and "hush" not in missing


def test_tags_and_settings_hand_their_options_down(mover, layout):
    tags = {
        "t1": {"title": "Legal", "ignore_text": ["reviewed"], "notification_urls": [NTFY + "legal"]},
        "t2": {"title": "Town", "url_match_pattern": "*town.*", "subtractive_selectors": [".ad"]},
        "t3": {"title": "Other", "url_match_pattern": "port", "ignore_text": ["all"]},
    }
    application = {"global_ignore_text": ["today"], "notification_urls": [NTFY + "all"]}
    requests = {"proxy": "ui-0mine", "extra_proxies": [{"proxy_name": "mine", "proxy_url": "http://proxy.example"}]}
    settings, files = {"application": application, "requests": requests}, {"w0/headers.txt": "# no: 1\nX-A: b\r\n"}
    content = backup({"tags": ["t1"], "ignore_text": ["own"]}, layout=layout, tags=tags, settings=settings, files=files)
    assert without_the_usual(mover.whole(content)) == {
        "tags": ["Legal", "Town"],
        "ignore": ["own", "reviewed", "today"],
        "remove_selector": [".ad"],
        "notify": [NTFY + "legal"],
        "proxy": "http://proxy.example",
        "headers": {"X-A": "b"},
    }


@pytest.mark.parametrize(("mode", "topic", "interval"), [("off", "all", "3h"), ("default", "tag", "2d")])
def test_a_tags_mode_decides_what_it_hands_down(mover, mode, topic, interval):
    tag = {"notification_urls": [NTFY + "tag"], "time_between_check": {"days": 2}}
    tag |= dict.fromkeys(("notification_group_mode", "time_between_check_group_mode"), mode)
    settings = {"application": {"notification_urls": [NTFY + "all"]}}
    keys = mover.whole(backup({"tags": ["t"]}, tags={"t": tag}, settings=settings))
    assert (keys["notify"], keys["interval"]) == ([NTFY + topic], interval)


def test_a_trigger_tests_the_whole_page(mover):
    def page(banner, text):
        return html(f"<header><nav><a href='/a'>{banner}</a></nav></header><main><h1>Concert</h1><p>{text}</p></main>")

    content = backup({"trigger_text": ["tickets available"]})
    assert mover.counts(
        content, page("Soon", "In May"), page("Soon", "In June"), page("Tickets available", "In June")
    ) == [0, 1]


@pytest.mark.parametrize(
    ("watch", "texts", "counts"),
    [
        ({"trigger_text": ["tickets"]}, ["None", "Tickets for May", "Tickets for June", "None"], [1, 1, 0]),
        ({"text_should_not_be_present": ["closed"]}, ["Red", "Green", "Closed", "Green"], [1, 0, 1]),
        ({"text_should_not_be_present": ["sold out", "soon"]}, ["Sold out", "Soon", "Buy"], [0, 1]),
    ],
)
def test_every_change_is_told_while_the_triggers_allow_it(mover, watch, texts, counts):
    assert mover.counts(backup(watch), *(html(f"<h1>Gala</h1><p>{text}</p>") for text in texts)) == counts


@pytest.mark.parametrize(
    "document",
    [
        html(f"<main><h1>Quay</h1><p>{'The office serves all boats. ' * 20}</p></main><footer>Release VALUE</footer>"),
        '{"release": "VALUE"}',
        '<?xml version="1.0"?><release name="VALUE"/>',
    ],
)
def test_without_a_filter_all_of_any_document_is_watched(mover, document):
    assert mover.counts(backup({}), *(document.replace("VALUE", value) for value in ("Elm", "Elm", "Oak"))) == [0, 1]


@pytest.mark.parametrize("key", ["trigger_text", "extract_lines_containing"])
@pytest.mark.parametrize("words", ['"in-stock": true', '"in-stock":true,'])
def test_words_that_quote_a_json_key_still_match(mover, key, words):
    documents = (json.dumps({"bell": {"in-stock": state, "n": n}}) for n, state in enumerate((False, False, True)))
    assert mover.counts(backup({key: [words]}), *documents) == [0, 1]


def test_a_json_filter_on_a_web_page_reads_its_structured_data(mover):
    def page(price, text):
        things = ({"@type": "WebSite"}, {"@type": "Product", "offers": {"price": price}})
        return html(text + "".join(f'<script type="application/ld+json">{json.dumps(one)}</script>' for one in things))

    content = backup({"include_filters": ["json:$.offers.price"]})
    assert mover.counts(content, page(5, "<p>Bell</p>"), page(5, "<p>Brass</p>"), page(6, "<p>Brass</p>")) == [0, 1]


def test_only_the_lines_that_it_kept_are_watched(mover):
    pages = [html(f"<p>Vegetarian: {one}</p><p>Fish: {two}</p>") for one, two in ("ab", "ac", "dc")]
    assert mover.counts(backup({"extract_lines_containing": ["vegetarian:"]}), *pages) == [0, 1]


def test_a_price_is_told_outside_its_range(mover, layout):
    def shop(price):
        offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
        data = {"@context": "https://schema.org", "@type": "Product", "name": "Bell", "offers": offer}
        return html(f'<h1>Bell</h1><script type="application/ld+json">{json.dumps(data)}</script>')

    watch = {"processor": "restock_diff", "restock_settings": {"price_change_min": 400, "price_change_max": 600}}
    assert mover.counts(backup(watch, layout=layout), *map(shop, (500, 450, 350, 400, 650))) == [0, 1, 0, 1]


def test_no_text_of_a_backup_reads_the_environment(mover, monkeypatch):
    monkeypatch.setenv("KEY", "from the environment")
    watch = {"url": URL + "?a=${KEY}", "method": "POST", "body": "a=$${KEY}", "headers": {"A": "${KEY}"}}
    site = parse_site("town", mover.whole(backup(watch | {"notification_urls": ["json://hook.example/${KEY}"]})))
    secrets = Secrets(site)
    assert (secrets.headers, secrets.body, expand(site.notify[0])) == (
        {"A": "${KEY}"},
        b"a=$${KEY}",
        "json://hook.example/${KEY}",
    )
    assert secrets.reveal(site.url[0]) == URL + "?a=%24%7BKEY}"


def test_watches_of_one_page_are_sites_of_their_own_and_come_in_once(mover):
    mover.offline.write_sites(**{"town-example": {"url": URL}})
    content = backup({}, {"include_filters": ["jq:.a + 1"]}, {"notification_urls": [NTFY + "a"]})
    assert [arrival.is_new for arrival in mover.take(content)] == [True] * 3
    assert [arrival.is_new for arrival in mover.take(content)] == [False] * 3


def test_a_watch_that_cannot_be_read_is_named_and_costs_no_other(mover):
    files = backup_files({}, {"url": "file:///notes"}, {"paused": "maybe"}, {}) | {"w3/watch.json": "{"}
    (mover.home.root / "backup").write_bytes(zipped(files))
    found = translate_file(mover.home.root / "backup", Limits())
    assert len(found.sites) == 1 and [f"w{n}" in cause for n, cause in enumerate(found.skipped, 1)] == [True] * 3


def test_the_new_layout_goes_before_an_old_file_that_was_left(mover):
    stale = backup_files({"title": "Old"}, layout="old")
    assert mover.whole(zipped(backup_files({"title": "New"}) | stale))["title"] == "New"


def test_a_repacked_backup_a_data_folder_and_the_old_file_alone_are_taken(mover, layout, tmp_path):
    files = backup_files({"title": "Café"}, layout=layout)
    assert mover.whole(zipped({f"backup\\{name}": text for name, text in files.items()}))["title"] == "Café"
    for name, text in files.items():
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).write_text(text, "utf-16")
    for name in ("data", *["data/url-watches.json"] * (layout == "old")):
        assert [(arrival.name, arrival.is_new) for arrival in mover.take(None, name)] == [("cafe", False)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: backup({})[:-30], "damaged zip"),
        (lambda: zipped({"notes.txt": ""}), "no changedetection.io backup"),
        (lambda: zipped({"url-watches.json": "[" * 100_000}), "nested too deeply"),
        (lambda: zipped({"url-watches.json": "[]"}), "keys and values"),
        (lambda: zipped({"url-watches.json": " " * 21 * MB}), "FEEDSPIDERS_MAX_FILE_MB"),
        (lambda: zipped(backup_files() | {f"{n}/watch.json": " " * MB for n in range(21)}), "FEEDSPIDERS_MAX_FILE_MB"),
        (lambda: zipped(backup_files({}), zipfile.ZIP_BZIP2), "unpack it"),
        (lambda: backup(), "without a watch"),
    ],
)
def test_a_bad_archive_is_refused_and_changes_nothing(mover, content, cause):
    with pytest.raises(UsageError, match=cause):
        mover.take(content())
    assert not mover.home.sites_file.exists()


def test_snapshots_are_not_unpacked(mover):
    assert mover.whole(backup({}, files={"w0/1700000000.txt": " " * 21 * MB}))["url"] == URL
