"""Crawling in this process, which can then run no other spider. The service sends its crawls to scrapyd instead."""

import logging
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from feedspiders.store.paths import Home

if TYPE_CHECKING:
    from feedspiders.crawl.results import Result
    from feedspiders.spiders.selector2rss import FeedSpider


def crawl_quietly(
    home: Home, arguments: Mapping[str, object], advance: Callable[[int, int], None] = lambda finished, planned: None
) -> tuple[int, list["Result"]]:
    """The exit code and the results, which the caller tells in place of the log."""
    from feedspiders.runner import project_settings, run_spider

    results: list[Result] = []

    def watch(spider: "FeedSpider") -> None:
        def take(result: "Result") -> None:
            results.append(result)
            advance(len(results), spider.run.planned)

        spider.run.on_result = take

    settings = project_settings(home)
    # A log that goes to a file is in nobody's way.
    if not settings["LOG_FILE"]:
        logging.getLogger("feedspiders").setLevel(logging.CRITICAL)
        settings.set("LOG_LEVEL", "WARNING", "cmdline")
    return run_spider(settings, "selector2rss", {**arguments, "ordinary": True}, watch), results
