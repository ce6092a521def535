"""Running an xpath2rss configuration as it is: a private home keeps its history, and its feeds are copied out."""

import json
import os
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from lxml import etree

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.exporters.xml import to_bytes
from feedspiders.files import read_if_present, read_input, replace_file
from feedspiders.importers.reading import blaming
from feedspiders.importers.syntax import parse_xml
from feedspiders.importers.translation import BrokenFile
from feedspiders.importers.validation import make_literal
from feedspiders.importers.xpath2rss import RSS, Channel, read_channels
from feedspiders.limits import Limits
from feedspiders.markup.text import digest
from feedspiders.site import NAME, parse_site
from feedspiders.site.naming import slug
from feedspiders.store.paths import SITES_LOCK, Home


class Xpath2rssRunner:
    def __init__(self, config: Path, limits: Limits) -> None:
        """Raises UsageError if no channel can be read. What is wrong with single ones is in `faults`."""
        with blaming(config):
            root = parse_xml(read_input(config, limits))
            channels, self.faults = read_channels(root)
            if not (output_base := root.get("output_base", "").strip()):
                raise BrokenFile('<channels> needs an output_base="...", the folder to write to')
        self.output = Path(os.path.realpath(os.path.expanduser(output_base)))
        # The history belongs to the published files, so it survives a move of the configuration.
        self.home = Home(_state_folder() / f"{slug(self.output.name) or 'feeds'}-{digest(str(self.output))}")
        # By their names in the home.
        self.channels: dict[str, Channel] = {}
        for channel in channels:
            self._admit(channel)

    def _admit(self, channel: Channel) -> None:
        site = channel.site
        name = site.name if NAME.fullmatch(site.name) else f"channel.{digest(site.name)}"
        make_literal(site)
        # xpath2rss copies a date as the page spells it, and keeps the page's order.
        site.put("fields", "dc:date", site.keys.pop("date_selector", None))
        site.keys["dynamic"] = False
        try:
            parse_site(name, site.keys)
        except DefinitionError as error:
            site.missing += error.problems.values()
        if site.missing:
            self.faults.append(f'channel "{site.name}": {"; ".join(site.missing)}')
        else:
            self.channels[name] = channel

    def define_sites(self) -> None:
        """Another configuration that writes to the same folder may be running, so its sites stay defined."""
        try:
            self.home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"cannot keep the history in {self.home.root}: {error.strerror}; set XDG_STATE_HOME to another folder"
            ) from None
        path, sites = str(self.home.sites_file), {}
        with self.home.locked(SITES_LOCK):
            with suppress(ValueError, LookupError, TypeError):
                sites = dict(json.loads(read_if_present(path) or b"")["sites"])
            sites |= {name: channel.site.keys for name, channel in self.channels.items()}
            replace_file(path, json.dumps({"sites": sites}, indent=2).encode())

    def publish(self, name: str) -> None:
        """Copy a site's feed to output_base, unless the one there is the same."""
        channel = self.channels[name]
        target = str(self.output / f"{channel.site.name}.rdf")
        with self.home.locked(name):
            feed = read_if_present(self.home.feed_file(name, "rdf"))
            if feed and (feed := _with_structured(feed, channel)) != read_if_present(target):
                replace_file(target, feed)


def _with_structured(feed: bytes, channel: Channel) -> bytes:
    if not channel.structured:
        return feed
    root = etree.fromstring(feed, etree.XMLParser(remove_blank_text=True, huge_tree=True))
    for node in map(deepcopy, channel.structured):
        node.tail = None
        root.find(f"{RSS}channel/{RSS}items").addprevious(node)
    return to_bytes(root)


def _state_folder() -> Path:
    base = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(base, "feedspiders", "xpath2rss").resolve()
