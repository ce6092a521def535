import pytest

from benchmarks.pdf import pdf_of
from feedspiders.extract.page import Page
from feedspiders.site import parse_site
from feedspiders.store.histories import read_history
from feedspiders.watch.document_text import watched_text
from feedspiders.watch.log import reading_digest
from feedspiders.watch.text import TextLog, after_reading
from tests.support.offline import DAY


def notice(text, beside=""):
    return f"<html><head><title>Office</title></head><body><nav>{beside}</nav><main>{text}</main></body></html>"


@pytest.fixture
def watched(offline):
    offline.detect(source="text")
    offline.crawl(notice("<p>We close at six.</p>"))
    return offline


def titles(offline):
    return [entry.title for entry in offline.entries]


def test_the_first_item_holds_the_text(watched):
    (entry,) = watched.entries
    assert (entry.title, entry.description) == ("Office", "<p>We close at six.</p>")


def test_a_change_is_an_item_that_links_to_the_page(watched):
    watched.crawl(notice("<p>We close at four.</p>"))
    newest = watched.entries[0]
    assert (newest.title, newest.link) == ("Office: We close at “six” → “four”", "https://town.example/")
    assert "[<del>six</del> → <ins>four</ins>]" in newest.description


def test_a_new_menu_is_no_change(watched):
    watched.crawl(notice("<div>We close <b>at six</b>.</div>", "Sale"))
    assert len(watched.entries) == 1


def test_each_return_to_an_earlier_text_is_a_change(watched):
    for hour in ("four", "six", "four"):
        watched.crawl(notice(f"<p>We close at {hour}.</p>"))
    assert len(set(watched.guids)) == 4


def test_the_last_twenty_stay_whatever_retention_says(watched):
    for hour in range(25):
        watched.crawl(notice(f"<p>We close at {hour}.</p>"), after=DAY if hour < 10 else 60, retention="1h")
    assert len(watched.entries) == 20 and titles(watched)[0].endswith("“23” → “24”")


def test_the_store_levels_off(watched):
    counts = []
    for hour in range(26):
        watched.crawl(notice(f"<p>We close at {hour}.</p>"))
        counts.append(len(read_history(watched.home, "town").known))
    assert counts[-1] == counts[-5]


def test_a_wall_is_named_and_is_no_change(watched):
    assert "maintenance" in watched.crawl(notice("<h1>Down for maintenance</h1>")).message
    watched.crawl(notice("<p>We close at six.</p>"))
    assert len(watched.entries) == 1


@pytest.mark.parametrize(
    "keys", [{"watch_selector": "nav"}, {"ignore": ["close"]}, {"remove_selector": "p"}, {"title": "Hours"}]
)
def test_an_edit_of_the_definition_is_no_change(offline, keys):
    offline.detect(source="text")
    offline.crawl(notice("<h1>Hours</h1><p>We close at six.</p>", "Home"))
    before = offline.guids
    assert offline.crawl(**keys).outcome == "ok" and offline.guids == before


@pytest.mark.parametrize(("hour", "items"), [("six", 1), ("four", 2)])
def test_after_an_upgrade_only_new_words_are_a_change(hour, items):
    site = parse_site("town", {"url": "https://town.example/", "source": "text"})
    stored = TextLog([{"guid": ["a"]}], reading_digest(site), lines=["We close at six.", "Home"], rest=["Hours"])
    page = Page(site.url[0], notice(f'<h2>Hours</h2><p>We close at <a href="a.pdf">{hour}</a>.</p>', "Home"))
    assert len(after_reading(stored, watched_text(page, site), page, site).announced) == items


@pytest.mark.parametrize(
    ("reader", "page"),
    [
        ("eccaf3c0e1232dd9", Page("https://town.example/", "", body=pdf_of(["Fee 19"]))),
        ("712b9362665a17cb", Page("https://town.example/", "Fee 19")),
    ],
    ids=["pdf", "plain text"],
)
def test_a_new_way_to_read_web_pages_costs_no_change_of_a_file(reader, page):
    site = parse_site("town", {"url": page.url, "source": "text"})
    stored = TextLog([{"guid": ["a"]}], reading_digest(site), reader, lines=["Fee 12"])
    assert len(after_reading(stored, watched_text(page, site), page, site).announced) == 2


def test_a_selector_that_matches_overrules_a_wall(offline):
    offline.detect(watch_selector="#next")
    assert offline.crawl(notice('<h1>Maintenance</h1><p id="next">On 4 May</p>')).outcome == "ok"


@pytest.mark.parametrize("keys", [{"source": "text"}, {"watch_selector": "#state"}, {"watch_selector": "iframe"}])
def test_a_frame_is_part_of_the_text_and_its_failure_is_no_change(offline, keys):
    offline.detect(**keys)
    for state in ("open", "shut"):
        offline.web.serve("/inner", notice(f'<p id="state">The lock is {state}.</p>'))
        offline.crawl(notice('<h1>Lock</h1><iframe src="/inner"></iframe>'))
    assert titles(offline)[0] == "Office: The lock is “open” → “shut”"
    offline.web.serve("/inner", "", status=500)
    assert (offline.crawl().outcome, len(offline.entries)) == ("partial", 2)


def test_a_change_is_not_lost_to_an_edit_of_ignore(watched):
    watched.crawl(notice("<p>We close at four.</p><p>Checked at 10:00</p>"), ignore=["/^checked/"])
    assert titles(watched)[0] == "Office: We close at “six” → “four”"


def test_a_selector_without_a_match_leaves_the_site_empty(watched):
    record = watched.crawl(watch_selector="#hours")
    assert record.outcome == "empty" and "#hours" in record.message and len(watched.entries) == 1


def test_with_allow_empty_an_element_may_come_and_go(offline):
    offline.detect(watch_selector=".alert", allow_empty=True)
    for text in ("", '<p class="alert">Flood</p>', ""):
        offline.crawl(notice(f"<p>Hours</p>{text}"))
    assert titles(offline)[:2] == ["Office: removed “Flood”", "Office: added “Flood”"]


def test_a_selector_may_name_an_attribute(offline):
    offline.detect(watch_selector="a::attr(href)")
    for name in ("may", "june"):
        offline.crawl(notice(f'<a href="{name}">Timetable</a>'))
    assert titles(offline)[0] == "Office: “may” → “june”"


def test_a_plain_text_file_goes_by_its_lines(offline):
    offline.detect(source="text")
    offline.crawl("Tides\nHigh at 6 & low at 12")
    assert offline.entries[0].description == "<p>Tides</p><p>High at 6 &amp; low at 12</p>"


@pytest.mark.parametrize("text", ["<h1>Page not found</h1>", "<h1>Sorry</h1><p>Something went wrong.</p>"])
def test_an_error_notice_in_place_of_the_text_is_no_change(watched, text):
    assert (watched.crawl(notice(text)).outcome, len(watched.entries)) == ("empty", 1)


def test_a_text_may_report_an_error(watched):
    watched.crawl(notice("<p>An error occurred in our payments.</p><p>We close at six.</p>"))
    assert len(watched.entries) == 2


@pytest.mark.parametrize(
    ("markup", "old", "new"),
    [
        ("<p>Monday: {}</p>", "yoga", "<s>yoga</s>"),
        ('<p>Lift 2: <img src="/state.png" alt="{}"></p>', "open", "shut"),
        ("<form><select><option>4 May<option>{}</select></form>", "5 May", "9 May"),
        ('<form><input type="submit" value="{}"></form>', "Full", "Book"),
        ("<button {}>Book</button>", "disabled", ""),
        ("<table><tr><th>Day<th>Early<th>Late<tr><td>Mon{}</table>", "<td>x<td>", "<td><td>x"),
        ('<div class="share-price">Price {}</div>', "10", "12"),
        ("<p>Max. {} visitors</p>", "200", "50"),
        ('</main><div class="bar">{}</div><main>', "Willkommen", "Heute geschlossen"),
        ("</main><footer><h3>営業時間</h3><p>9時〜{}時</p></footer><main>", "18", "16"),
    ],
)
def test_a_change_counts_however_the_page_says_it(offline, markup, old, new):
    offline.detect(source="text")
    for value in (old, new):
        offline.crawl(notice(f"<h1>Baths</h1><p>{'Children swim with an adult. ' * 20}</p>{markup.format(value)}"))
    assert len(offline.entries) == 2


JSON, XML = '{"gates":[{"name":"a  b","state":"%s"}]}', '<?xml version="1.0"?><s up="1"><n>%s</n><![CDATA[More]]></s>'


@pytest.mark.parametrize(("state", "items"), [("open", 1), ("shut", 2)])
@pytest.mark.parametrize(
    ("document", "lines"), [(JSON, ['{"gates":[{"name":"a b","state":"open"}]}']), (XML, ["open"])]
)
def test_after_an_upgrade_data_has_changed_only_if_its_values_have(document, lines, state, items):
    site = parse_site("town", {"url": "https://town.example/", "source": "text"})
    stored, page = TextLog([{"guid": ["a"]}], reading_digest(site), lines=lines), Page(site.url[0], document % state)
    assert len(after_reading(stored, watched_text(page, site), page, site).announced) == items


def test_the_first_item_names_a_word_that_is_not_there_to_disappear(offline):
    offline.detect(disappears=["sold out", "sould out"])
    offline.crawl(notice("<p>Sold out</p>"))
    assert "does not hold “sould out”" in offline.entries[0].description
