"""`scrapy crawl`, with a true exit code and no traceback for a user's mistake."""

import argparse
import logging

from scrapy.commands import crawl
from scrapy.exceptions import UsageError as ScrapyUsageError

from feedspiders.errors import FeedspidersError
from feedspiders.runner import add_home_settings, run_spider

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    # The process is made in `run`, after the log has been quietened.
    requires_crawler_process = False

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise ScrapyUsageError("name one spider, as in: scrapy crawl selector2rss -a site=NAME")
        assert self.settings is not None
        try:
            add_home_settings(self.settings)
            self.exitcode = run_spider(self.settings, args[0], opts.spargs)
        except FeedspidersError as error:
            logger.error("%s", error)
            self.exitcode = error.exit_code
