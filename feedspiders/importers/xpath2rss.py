"""The configurations of Mark Nottingham's xpath2rss: importing one, and running one as it is."""

import json
import os
import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from lxml import etree

from feedspiders.errors import DefinitionError, StoreError
from feedspiders.files import read_if_present, read_input, replace_file
from feedspiders.importers import dialects
from feedspiders.importers.syntax import load_xml
from feedspiders.importers.translation import BrokenFile, TranslatedFile, TranslatedSite, blaming, make_literal
from feedspiders.limits import Limits
from feedspiders.markup.text import Node, clean_text, digest
from feedspiders.site import KNOWN_NAMESPACES, NAME, parse_site
from feedspiders.site.naming import slug
from feedspiders.store.paths import SITES_LOCK, Home

_RSS = "{http://purl.org/rss/1.0/}"

_OWN_URI = "http://www.mnot.net/xpath2rss/"
_OWN = f"{{{_OWN_URI}}}"
_XHTML_URI = "http://www.w3.org/1999/xhtml"
_ID = re.compile(r"[\w-]{1,60}|[A-Za-z0-9_-]{1,200}")
_CHANNEL_KEYS = {_RSS + "link": "url", _RSS + "title": "title", _RSS + "description": "description"}
_ITEM_KEYS = {
    _RSS + "title": "title_selector",
    _RSS + "link": "link_selector",
    _RSS + "description": "desc_selector",
    f"{{{KNOWN_NAMESPACES['dc']}}}date": "date_selector",
}
# A string that is compared with name() is an element's name, so it is put in lower case. Other strings are kept.
_PATH_PART = re.compile(
    r"""(?i:name)\(\.?\)\s*!?=\s*["']\w+["']|""" + dialects.STRING + r"|([\w-]+):(?=[\w*])|[\w-]+|."
)


@dataclass(slots=True)
class ConfiguredChannel:
    site: TranslatedSite
    # Metadata with attributes or children, which sites.json cannot hold.
    structured: list[Node] = field(default_factory=list)


def read_xpath2rss(root: Node) -> TranslatedFile:
    channels, faults = _read_channels(root)
    if faults:
        raise BrokenFile("; ".join(faults))
    for channel in channels:
        channel.site.missing += [
            f"{_shown(node)} has attributes or children, which only `feedspiders xpath2rss` writes"
            for node in channel.structured
        ]
    return TranslatedFile([channel.site for channel in channels])


def _read_channels(root: Node) -> tuple[list[ConfiguredChannel], list[str]]:
    """The sound channels, and what is wrong with the others."""
    if root.tag != _OWN + "channels":
        raise BrokenFile(f'the root of an xpath2rss configuration is <channels xmlns="{_OWN_URI}">, not {root.tag}')
    channels: dict[str, ConfiguredChannel] = {}
    faults = []
    for node in root.iterchildren(_OWN + "channel"):
        name = node.get("id", "").strip()
        try:
            if name in channels:
                raise BrokenFile("an earlier channel has the same id; rename one of the two")
            channels[name] = _channel(node, name)
        except BrokenFile as fault:
            faults.append(f'line {node.sourceline}, channel "{name}": {fault}')
    if not channels and not faults:
        raise BrokenFile(f"it has no <channel> in the namespace {_OWN_URI}")
    return list(channels.values()), faults


def _channel(node: Node, name: str) -> ConfiguredChannel:
    if not _ID.fullmatch(name):
        raise BrokenFile('it needs an id of letters, digits, "-" and "_", short enough to name a file')
    if not node.findtext(_RSS + "link", "").strip():
        raise BrokenFile(f"it needs a <link> in the namespace {_RSS[1:-1]}, with the page to read")
    items = node.findall(_OWN + "item")
    if len(items) != 1:
        raise BrokenFile(f'it needs one <item path="...">, and has {len(items)}')
    channel = ConfiguredChannel(TranslatedSite(name, name_is_address=True))
    site = channel.site
    for child in node.iterchildren("*"):
        if child is not items[0]:
            _add_metadata(channel, child)
    site.set(formats=["rss", "rdf"], item_selector=dialects.from_document(_path_of(items[0])))
    for child in items[0].iterchildren("*"):
        _add_field(site, child)
    site.set(
        reverse=node.get("reverse", "").strip().lower() not in ("", "0", "false", "no"),
        strip_params=node.get("rm_args", "").split(),
    )
    return channel


def _add_metadata(channel: ConfiguredChannel, node: Node) -> None:
    site, key, text = channel.site, _CHANNEL_KEYS.get(node.tag), clean_text("".join(node.itertext()))
    if key and key not in site.keys:
        site.set(**{key: text})
    elif len(node) or node.attrib:
        channel.structured.append(node)
    elif text and (name := _prefixed(site, node)):
        earlier = site.keys.get("channel", {}).get(name)
        site.put("channel", name, [*([earlier] if isinstance(earlier, str) else earlier), text] if earlier else text)


def _add_field(site: TranslatedSite, node: Node) -> None:
    key, selector = _ITEM_KEYS.get(node.tag), dialects.from_item(_path_of(node))
    if key and key not in site.keys:
        site.keys[key] = selector
    elif name := _prefixed(site, node, taken=tuple(site.keys.get("fields", ()))):
        site.put("fields", name, selector)


def _prefixed(site: TranslatedSite, node: Node, taken: tuple[str, ...] = ()) -> str | None:
    """The element's name in sites.json. A second field of one name gets another prefix for the same namespace."""
    tag = etree.QName(node)
    if not tag.namespace:
        site.missing.append(f"{_shown(node)} is in no namespace")
        return None
    declared = KNOWN_NAMESPACES | site.keys.get("namespaces", {})
    usual = [prefix for prefix, uri in declared.items() if uri == tag.namespace]
    own = re.findall(r"^(?!rdf$|(?i:xml))[A-Za-z_][A-Za-z0-9_.-]*$", node.prefix or "")
    prefix = next(
        prefix
        for prefix in chain(usual, own, (f"ns{number}" for number in count(1)))
        if declared.get(prefix, tag.namespace) == tag.namespace and f"{prefix}:{tag.localname}" not in taken
    )
    if prefix not in declared:
        site.put("namespaces", prefix, tag.namespace)
    return f"{prefix}:{tag.localname}"


def _path_of(node: Node) -> str:
    """With names as the HTML parser gives them: in lower case, and without a prefix for XHTML."""
    path = node.get("path", "").strip()
    if not path:
        raise BrokenFile(f'{_shown(node)} needs a path="..."')

    def respell(part: re.Match[str]) -> str:
        return part[1] or ("" if part[2] and node.nsmap.get(part[2]) == _XHTML_URI else part[0].lower())

    return _PATH_PART.sub(respell, path)


def _shown(node: Node) -> str:
    return f"<{node.prefix + ':' if node.prefix else ''}{etree.QName(node).localname}>"


class Xpath2rssRunner:
    """A private home keeps the configuration's history, and its feeds are copied out."""

    def __init__(self, config: Path, limits: Limits) -> None:
        """Raises UsageError if no channel can be read. What is wrong with single ones is in `faults`."""
        with blaming(config):
            root = load_xml(read_input(config, limits))
            channels, self.faults = _read_channels(root)
            if not (output_base := root.get("output_base", "").strip()):
                raise BrokenFile('<channels> needs an output_base="...", the folder to write to')
        self.output = Path(os.path.realpath(os.path.expanduser(output_base)))
        # The history belongs to the published files, so it survives a move of the configuration.
        self.home = Home(_state_folder() / f"{slug(self.output.name) or 'feeds'}-{digest(str(self.output))}")
        # By their names in the home.
        self.channels: dict[str, ConfiguredChannel] = {}
        for channel in channels:
            self._admit(channel)

    def _admit(self, channel: ConfiguredChannel) -> None:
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


def _with_structured(feed: bytes, channel: ConfiguredChannel) -> bytes:
    if not channel.structured:
        return feed
    root = etree.fromstring(feed, etree.XMLParser(remove_blank_text=True, huge_tree=True))
    for node in map(deepcopy, channel.structured):
        node.tail = None
        root.find(f"{_RSS}channel/{_RSS}items").addprevious(node)
    return bytes(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))


def _state_folder() -> Path:
    base = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(base, "feedspiders", "xpath2rss").resolve()
