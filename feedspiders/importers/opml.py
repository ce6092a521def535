"""OPML subscription lists."""

import re

from lxml import etree

from feedspiders.importers.freshrss import add_freshrss_settings, changes_the_items
from feedspiders.importers.rss_bridge import site_for_bridge
from feedspiders.importers.translation import BrokenFile, TranslatedFile, TranslatedSite
from feedspiders.markup.text import Node, clean_text

_FRESHRSS = re.compile(r"https?://freshrss\.org/opml/?")


def read_opml(root: Node) -> TranslatedFile:
    found = TranslatedFile()
    for outline in root.iter("*"):
        if etree.QName(outline).localname.lower() == "outline":
            _read_outline(outline, found)
    if not found.sites:
        cause = found.skipped[0] if found.skipped else "no <outline> has an xmlUrl"
        raise BrokenFile(f"it is OPML without subscriptions: {cause}")
    return found


def _read_outline(outline: Node, found: TranslatedFile) -> None:
    # Readers disagree on the case of attributes.
    plain: dict[str, str] = {}
    freshrss: dict[str, str] = {}
    for name, value in outline.attrib.items():
        namespace, _, local = name.lstrip("{").rpartition("}")
        if value.strip() and (not namespace or _FRESHRSS.fullmatch(namespace)):
            (freshrss if namespace else plain)[local.lower()] = value.strip()
    title, kind = clean_text(plain.get("text") or plain.get("title", "")), plain.get("type", "").lower()
    url = plain.get("xmlurl") or (plain.get("url") if kind in ("rss", "atom") else None)
    where = f'line {outline.sourceline}, "{title}"'
    if url:
        url = _web_address(url)
        site = None if changes_the_items(kind, freshrss) else site_for_bridge(url)
        site = site or TranslatedSite("", {"url": url, "source": "feed"})
        site.set(title=title, description=clean_text(plain.get("description", "")), tags=_folders_of(outline))
        add_freshrss_settings(site, kind, freshrss)
        found.add(site, where)
    elif remote := freshrss.get("opmlurl") or (kind == "include" and plain.get("url")):
        found.skipped.append(f"{where}: the list at {remote} is not followed; download it and import that file")
    elif not len(outline) and (freshrss or plain.keys() & {"type", "url", "htmlurl"}) and kind != "folder":
        found.skipped.append(f"{where}: it has no xmlUrl and is left out; follow its page with `feedspiders add URL`")


def _folders_of(outline: Node) -> list[str]:
    """The names of the outlines around it, outermost first."""
    around = ({name.lower(): text for name, text in node.attrib.items()} for node in outline.iterancestors())
    names = [clean_text(one.get("text") or one.get("title", "")) for one in around if "xmlurl" not in one]
    return list(dict.fromkeys(filter(None, reversed(names))))


def _web_address(url: str) -> str:
    """Without the `feed:` scheme that some readers write."""
    return re.sub(r"^feed:(//)?(?=https?:)|^(feed:)(?=//)", lambda found: "http:" if found[2] else "", url, flags=re.I)
