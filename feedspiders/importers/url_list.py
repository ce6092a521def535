"""A text file of addresses, one a line."""

import re

from feedspiders.importers.rss_bridge import site_for_bridge
from feedspiders.importers.translation import TranslatedFile, TranslatedSite
from feedspiders.site.values import lacks_scheme

_BULLET = re.compile(r"^([-*•]|[0-9]+[.)])\s+")
# Blanks end an address, except inside a template. So does a comma before the next one, unless it is in a query.
_WORD = re.compile(r"(?:\{%.*?%\}|\{\{.*?\}\}|[^\s?,;]|[,;](?![\"']?https?://))*(?:\?(?:\{%.*?%\}|\S)*)?")
_WRAPPING = re.compile(r"""^["'<]+|["'>,;]+$""")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)")
_QUOTED_CELL = re.compile(r'^"([^"\s]+)"[,;]?')
# changedetection.io's lists have tags after an address, with commas between them. Those in its backups are only uuids.
_TAGS = re.compile(r"[\w-]+(, ?[\w-]+( [\w-]+)*)*")


def read_url_list(text: str) -> TranslatedFile:
    """Blank lines and those that start with "#" do not count."""
    found = TranslatedFile()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            _read_line(re.split(r"\s#", _BULLET.sub("", line))[0], f"line {number}", found)
    return found


def _read_line(line: str, where: str, found: TranslatedFile) -> None:
    first, *others = [word for word in _WORD.findall(_unwrapped(line)) if word] or [line]
    urls = [_WRAPPING.sub("", word) for word in (first, *filter(_is_address, others))]
    words = " ".join(word for word in others if not _is_address(word))
    for url in urls if _is_address(first) else ():
        site = site_for_bridge(url) or TranslatedSite("", {"url": url}, follows_all_defaults=True)
        if "{%" in url or "{{" in url:
            site.missing.append("url: it holds a template, which is not run; today's date is written {date:%Y-%m-%d}")
        if _TAGS.fullmatch(words):
            site.set(tags=re.split(", ?", words))
        elif words and not words.startswith("["):
            site.notes.append('the words after its address are left out; a space inside an address is written "%20"')
        found.add(site, where)
    if not _is_address(first):
        found.add(TranslatedSite("", {"url": line}), where)


def _unwrapped(line: str) -> str:
    """A link in Markdown is its address, and a quoted cell of a table ends at its quote."""
    return _QUOTED_CELL.sub(r"\1 ", _MARKDOWN_LINK.sub(r"\1", line))


def _is_address(word: str) -> bool:
    word = _WRAPPING.sub("", word)
    is_file_name = re.fullmatch(r"[\w.-]+\.(html?|php|xml|pdf|txt|rss|json)", word)
    return word.lower().startswith(("http://", "https://")) or (lacks_scheme(word) and not is_file_name)
