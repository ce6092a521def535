import subprocess
import sys

import pytest

from benchmarks.pdf import pdf_of
from feedspiders.limits import Limits
from feedspiders.markup.text import html_to_text
from tests.support.pages import stories

LOCKED = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>" % (b"o" * 32, b"u" * 32)


def told(offline, label, *bodies, **keys):
    offline.detect(source="text", **keys)
    for body in bodies:
        offline.web.serve("/", body, Content_Type=label)
        assert offline.crawl().outcome == "ok"
    return [html_to_text(entry.description) for entry in offline.entries[:-1]]


@pytest.mark.parametrize(
    ("label", "old", "new", "change"),
    [
        ("application/pdf", pdf_of(["Fee 12 a night"]), pdf_of(["Fee 19 a night"]), "Fee [12 → 19] a night"),
        ("text/xml", "<s><n><![CDATA[Open]]></n></s>", "<s><n><![CDATA[Shut]]></n></s>", "n: [Open → Shut]"),
        ("text/xml", '<s><n up="yes"/></s>', '<s><n up="no"/></s>', 'n up="[yes → no]"'),
        ("text/javascript", "if (a <b) go()", "if (a <b) Go()", "if (a <b) [go → Go]()"),
        ("application/json", '[{"id": "a", "up": 1}]', '[{"up": 0, "id": "a"}]', '[a].id: "a" [a].up: [1 → 0]'),
        ("text/plain", "Log\n5 views", "Log\n6 views", "Log [5 → 6] views"),
        ("application/zip", b"PK\x03\x04a", b"PK\x03\x04ab", "Size: [5 → 6] bytes"),
    ],
    ids=range(7),
)
def test_a_document_is_read_as_what_it_is(offline, label, old, new, change):
    (description,) = told(offline, label, old, new)
    assert description.startswith(change)


@pytest.mark.parametrize(
    ("label", "old", "new"),
    [
        ("application/pdf", pdf_of(["Fee 12", "a night"]), pdf_of(["Fee 12 a"], ["night"])),
        ("application/json", '{"a": 1, "b": [2]}', '{\n"b": [2], "a": 1}'),
        ("text/xml", '<s a="1" b="2"><n>x</n></s>', '<s b="2" a="1">\n <n><![CDATA[x]]></n></s>'),
    ],
    ids=range(3),
)
def test_its_form_is_no_change(offline, label, old, new):
    assert told(offline, label, old, new) == []


def test_a_path_picks_from_json(offline):
    bodies = ('{"at": 1, "state": "up"}', '{"at": 2, "state": "up"}', '{"at": 3, "state": "down"}')
    assert told(offline, "application/json", *bodies, watch_selector="json:state") == ['"[up → down]"']


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (pdf_of(["Secret"], trailer=LOCKED), "encrypted"),
        (pdf_of([]), "scanned"),
        (pdf_of(["Fee"])[:-40], "damaged"),
        (b"%PDF-1.4 nothing %%EOF", "damaged"),
        (pdf_of(["A"], ["B"], ["C"]), "limit of 2 pages"),
        (b'<?xml version="1.0"?><s><n>1</n><n>', "ends too early"),
    ],
    ids=range(6),
)
def test_a_document_that_cannot_be_read_names_its_cause(offline, body, cause):
    offline.detect(source="text")
    offline.limits = Limits(pdf_pages=2)
    record = offline.crawl(body)
    assert record.outcome == "failed" and cause in str(record.message)


def test_a_pdf_needs_no_source_and_is_not_read_again(offline):
    offline.detect()
    assert [offline.crawl(pdf_of(["Fee 12"])).outcome for _ in range(2)] == ["ok", "unchanged"]


def test_a_pdf_is_an_article(offline):
    offline.web.serve("/fees", pdf_of(["Fee 12 a night"]))
    offline.crawl(stories("Fees"), full_text=True, templates={"link": "https://town.example/fees"})
    assert offline.entries[0].content == "Fee 12 a night"


def test_other_crawls_load_no_reader_of_documents():
    script = "import sys, feedspiders; feedspiders.find_items('<p>A', 'https://a.example/'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "feedspiders.watch.text" in loaded and not {"icalendar", "pypdfium2", "rapidfuzz"}.intersection(loaded)


def test_a_part_of_data_that_may_be_missing_is_told_as_it_goes_and_comes(offline):
    bodies = ('{"alert": "Flood"}', '{"other": 1}', '{"alert": "Storm"}')
    come, gone = told(offline, "application/json", *bodies, watch_selector="json:alert", allow_empty=True)
    assert "Flood" in gone and "Storm" in come
