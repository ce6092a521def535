"""The workbench's process: it answers each task on standard input, and ends when that closes."""

import asyncio
import sys
import time

import msgspec

from feedspiders.crawl.visit import Visit
from feedspiders.errors import FeedspidersError
from feedspiders.extract.page import Page
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.pacing import Hosts
from feedspiders.history.model import History
from feedspiders.probe.messages import Answer, Question
from feedspiders.probe.preview import preview
from feedspiders.probe.saved_page import SavedPage
from feedspiders.service.picking import inert_copy, pick
from feedspiders.service.workbench import Pick, Picked, Read, Reply, Show, framed
from feedspiders.site import Site, parse_site
from feedspiders.site.limits import Limits
from feedspiders.site.selectors import SelectorError

_FETCHED_ALREADY = dict.fromkeys(("headers", "cookies", "proxy", "body", "content_selector", "full_text")) | {
    "robots": False,
    "dynamic": False,
    "delay": 0,
    "max_pages": 1,
    "encoding": "utf-8",
}


def perform(task: Read | Show | Pick) -> Answer | Picked | str:
    url, limits = task.url.partition("#")[0], Limits.load()
    site = parse_site("preview", task.definition | _FETCHED_ALREADY | {"url": url})
    if isinstance(task, Read):
        return _read(task, site, limits)
    page = Page(url, task.html, remove=site.remove_selector, limits=limits)
    return inert_copy(page) if isinstance(task, Show) else pick(page, task)


def _read(task: Read, site: Site, limits: Limits) -> Answer:
    """The same visit as a crawl's, with the page in place of the web."""
    saved = SavedPage(site.url[0], task.html.encode())
    visit = Visit(History.new(), Fetcher(site, saved.download, Hosts(), limits, {}, {}), time.time(), force=True)
    # For a saved page, the hints do not suggest the browser.
    question = Question(site.name, {}, file=saved.url if task.was_rendered else None)
    return preview(question, asyncio.run(visit.run()), visit.reading)


def main() -> None:
    while length := sys.stdin.buffer.readline():
        task = msgspec.json.decode(sys.stdin.buffer.read(int(length)), type=Read | Show | Pick)
        try:
            reply = Reply(perform(task))
        except (FeedspidersError, SelectorError) as error:
            reply = Reply(error=str(error))
        sys.stdout.buffer.write(framed(reply))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
