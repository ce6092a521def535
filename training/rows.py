"""The measured pages, from which the models are fitted. They hold numbers, and no page's text."""

import lzma
from pathlib import Path

import msgspec

from feedspiders.detect.models import Features

ROWS = Path(__file__).with_name("rows.jsonl.xz")


class Option(msgspec.Struct, omit_defaults=True):
    """A place for titles, or a run of posts."""

    features: Features
    right: bool = False
    # The positions of the options that give the same.
    like: list[int] = []


class RunRow(msgspec.Struct, omit_defaults=True):
    # Without those of the page.
    features: Features
    # Whether its written selectors give the labelled links.
    right: bool = False
    like: list[int] = []
    outcome: Features = {}
    # Only where the run or one of these is right. Its selectors were written for the first.
    titles: list[Option] = []
    written_titles_are_right: bool = False


class PageRow(msgspec.Struct, omit_defaults=True):
    name: str
    kind: str
    site: str
    source: str
    is_made: bool
    features: Features
    runs: list[RunRow]
    posts: list[Option]
    # The features of runs that are too small to be measured in a crawl. They still teach the ranker that size counts.
    outsiders: list[Features] = []


def read_rows() -> list[PageRow]:
    return msgspec.json.Decoder(PageRow).decode_lines(lzma.decompress(ROWS.read_bytes())) if ROWS.exists() else []


def write_rows(rows: list[PageRow]) -> None:
    ROWS.write_bytes(lzma.compress(msgspec.json.Encoder().encode_lines(rows)))
