"""Telling the kind of a file by its content."""

import re
from pathlib import Path

from lxml import etree

from feedspiders.files import read_input
from feedspiders.importers import changedetection
from feedspiders.importers.feedcreator import SQLITE_HEADER, read_feedcreator
from feedspiders.importers.html2rss import is_html2rss, read_html2rss
from feedspiders.importers.opml import read_opml
from feedspiders.importers.syntax import as_text, is_xml, load_xml, load_yaml
from feedspiders.importers.translation import BrokenFile, TranslatedFile, blaming
from feedspiders.importers.url_list import read_url_list
from feedspiders.importers.urlwatch import is_urlwatch, read_urlwatch
from feedspiders.importers.xpath2rss import read_xpath2rss
from feedspiders.limits import Limits

_KINDS = (
    "import takes OPML, a list of URLs, a changedetection.io backup, urlwatch's jobs,"
    " an html2rss or xpath2rss configuration, or a feedcreator database"
)
_OF_CHANGEDETECTION = re.compile(r'\s*\{.*?"(watching|app_guid)"\s*:', re.DOTALL)
_YAML_KEY = re.compile(r"(?m)^(url|navigate|command|channel|feeds):(\s|$)")


def translate_file(path: Path, limits: Limits) -> TranslatedFile:
    """Raises UsageError for a file that is broken or of no known kind."""
    with blaming(path):
        if path.is_dir():
            return changedetection.read_folder(path, limits)
        data = read_input(path, limits)
        return (
            read_feedcreator(data, limits, path)
            if data.startswith(SQLITE_HEADER)
            else translate(data, path.stem, limits)
        )


def translate(data: bytes, stem: str, limits: Limits, is_typed: bool = False) -> TranslatedFile:
    """Raises BrokenFile. Text that `is_typed` into the form is a list of URLs even if most of its lines are none."""
    if data.startswith(SQLITE_HEADER):
        return read_feedcreator(data, limits)
    if data.startswith(changedetection.ZIP_HEADER):
        return changedetection.read_backup(data, limits)
    if is_xml(data):
        return _from_xml(data)
    text = as_text(data)
    if _OF_CHANGEDETECTION.match(text):
        return changedetection.read_old_file(data, limits)
    if not _YAML_KEY.search(text):
        found = read_url_list(text)
        if found.sites and (is_typed or len(found.sites) >= len(found.skipped)):
            return found
        if is_typed:
            raise BrokenFile("; ".join(["it is no list of addresses, one a line", *found.skipped[:1]]))
    return _from_yaml(data, stem, limits)


def _from_xml(data: bytes) -> TranslatedFile:
    root = load_xml(data)
    name = etree.QName(root).localname
    if name.lower() == "opml":
        return read_opml(root)
    if name == "channels":
        return read_xpath2rss(root)
    raise BrokenFile(f"it is XML of no known kind, with the root <{name}>; {_KINDS}")


def _from_yaml(data: bytes, stem: str, limits: Limits) -> TranslatedFile:
    try:
        documents = load_yaml(data, limits)
    except BrokenFile as cause:
        raise BrokenFile(f"it is neither XML nor an archive, and cannot be read as YAML: {cause}") from None
    if len(documents) == 1 and is_html2rss(documents[0]):
        return read_html2rss(documents[0], stem)
    if is_urlwatch(documents):
        return read_urlwatch(documents)
    raise BrokenFile(f"it is {'of no known kind' if data.strip() else 'empty'}; {_KINDS}")
