import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from feedspiders import find_items
from feedspiders.extract.page import Page, kind_of


def test_a_page_that_is_slow_to_parse_holds_up_no_other():
    parsing, release = threading.Event(), threading.Event()

    class SlowLimits:
        @property
        def nesting(self):
            parsing.set()
            release.wait(60)
            return 100

    slow = Page("https://example.org/slow", "<p>slow", limits=SlowLimits())
    with ThreadPoolExecutor(2) as threads:
        threads.submit(slow.css, "p")
        parsing.wait(60)
        try:
            found = threads.submit(Page("https://example.org/quick", "<p>quick").css, "p::text").result(30)
        finally:
            release.set()
    assert found.get() == "quick"


@pytest.mark.parametrize(
    ("body", "label", "kind"),
    [
        (b"%PDF-1.7", "text/html", "pdf"),
        (b"<!doctype html><p>Gone", "application/pdf", "html"),
        (b"\xef\xbb\xbfBEGIN:VCALENDAR", "text/plain", "calendar"),
        (b'<?xml version="1.0"?><!-- a --><status/>', "text/html", "xml"),
        (b"<status><a/></status>", "application/xml", "xml"),
        (b'<?xml version="1.0"?><html xmlns="x">', "application/xhtml+xml", "html"),
        ('<?xml version="1.0"?><a1/>'.encode("utf-16"), "", "xml"),
        (b'{"a": "<b>"}', "text/html", "json"),
        (b"[1] See <a>", "text/plain", "text"),
        (b"Takes a List<int>", "application/octet-stream", "text"),
        (b"if (a <b) write('<p>')", "text/javascript", "text"),
        (b"<html><p>Hello", "application/octet-stream", "html"),
        (b"Warning: x <html>", "text/html", "html"),
        (b"PK\x03\x04", "application/octet-stream", "binary"),
        (b"GIF89a", "image/gif", "binary"),
    ],
)
def test_first_bytes_go_ahead_of_the_label(body, label, kind):
    assert kind_of(body, label) == kind


JOBS = """<?xml version="1.0"?><Jobs xmlns="urn:jobs" xmlns:x="urn:x"><Job refNo="7"><x:title>Other</x:title>
<jobTitle><![CDATA[Deck & galley]]></jobTitle><link>/jobs/7</link><x:By>Kim &nbsp;& Co</x:By>
<text>&lt;b&gt;Soon&lt;/b&gt;</text></Job></Jobs>"""


@pytest.mark.parametrize(
    "keys",
    [
        {"item_selector": "//Job[@refNo]", "title_selector": "./jobTitle", "author_selector": "./x:By"},
        {"item_selector": "job", "title_selector": "jobTitle", "link_selector": "link", "author_selector": r"x\:by"},
    ],
)
def test_selectors_read_xml_in_any_letter_case_and_namespace(keys):
    (item,) = find_items(JOBS, "https://a.example/", desc_selector="text", **keys)
    assert (item.title, item.link) == ("Deck & galley", "https://a.example/jobs/7")
    assert (item.author, item.description) == ("Kim & Co", "<b>Soon</b>")
