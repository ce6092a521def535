import threading
from concurrent.futures import ThreadPoolExecutor

from feedspiders.extract.page import Page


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
