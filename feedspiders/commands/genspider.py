"""`scrapy genspider NAME URL`, which writes a per-site spider into the home."""

import argparse
from contextlib import chdir
from pathlib import Path

from scrapy.commands import genspider

from feedspiders.store.paths import Home


class Command(genspider.Command):
    def short_desc(self) -> str:
        return "Write a per-site spider into the home's spiders/ folder"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.set_defaults(template="site")

    @property
    def templates_dir(self) -> str:
        return str(Path(__file__).parent / "templates" / "spiders")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        folder = Home.find().spiders
        if len(args) != 2:
            super().run(args, opts)
            return
        folder.mkdir(exist_ok=True)
        # Without NEWSPIDER_MODULE, Scrapy writes into the current folder.
        with chdir(folder):
            super().run(args, opts)
        print(f'The spiders are in {folder}. Next: write its extract method, and give a site "spider": "{args[0]}"')
