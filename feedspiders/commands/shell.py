"""`scrapy shell`, which has no site to take its manners from and so gets Scrapy's own."""

import argparse

from scrapy.commands import shell
from scrapy.settings.default_settings import DOWNLOADER_MIDDLEWARES_BASE


class Command(shell.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        self.settings.set("DOWNLOADER_MIDDLEWARES_BASE", DOWNLOADER_MIDDLEWARES_BASE, priority="project")
