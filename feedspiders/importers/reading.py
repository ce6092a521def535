"""Telling the kind of a file by its content."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lxml import etree

from feedspiders.errors import UsageError
from feedspiders.files import read_input
from feedspiders.importers.feedcreator import SQLITE_HEADER, read_feedcreator
from feedspiders.importers.html2rss import is_html2rss, read_html2rss
from feedspiders.importers.opml import read_opml
from feedspiders.importers.syntax import is_xml, parse_xml, parse_yaml
from feedspiders.importers.translation import BrokenFile, TranslatedFile
from feedspiders.importers.url_list import read_url_list
from feedspiders.importers.xpath2rss import read_xpath2rss
from feedspiders.limits import Limits

_KINDS = "import takes OPML, a list of URLs, an html2rss or xpath2rss configuration, or a feedcreator database"


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenFile as cause:
        raise UsageError(f"{path}: {cause}") from None


def translate_file(path: Path, limits: Limits) -> TranslatedFile:
    """Raises UsageError for a file that is broken or of no known kind."""
    data = read_input(path, limits)
    with blaming(path):
        if data.startswith(SQLITE_HEADER):
            return read_feedcreator(path, data, limits)
        if is_xml(data):
            return _from_xml(data)
        found = read_url_list(data)
        is_url_list = found.sites and len(found.sites) >= len(found.skipped)
        return found if is_url_list else _from_yaml(data, path.stem, limits)


def translate_subscriptions(data: bytes) -> TranslatedFile:
    """Only OPML or a list of URLs, which is what the web pages take. Raises BrokenFile."""
    if is_xml(data):
        return read_opml(parse_xml(data))
    if (found := read_url_list(data)).sites:
        return found
    raise BrokenFile("; ".join(["it is neither OPML nor a list of addresses, one a line", *found.skipped[:1]]))


def _from_xml(data: bytes) -> TranslatedFile:
    root = parse_xml(data)
    name = etree.QName(root).localname
    if name.lower() == "opml":
        return read_opml(root)
    if name == "channels":
        return read_xpath2rss(root)
    raise BrokenFile(f"it is XML of no known kind, with the root <{name}>; {_KINDS}")


def _from_yaml(data: bytes, stem: str, limits: Limits) -> TranslatedFile:
    try:
        document = parse_yaml(data, limits)
    except BrokenFile as cause:
        raise BrokenFile(f"it is neither XML nor SQLite, and cannot be read as YAML: {cause}") from None
    if not is_html2rss(document):
        raise BrokenFile(f"it is {'of no known kind' if data.strip() else 'empty'}; {_KINDS}")
    return read_html2rss(document, stem)
