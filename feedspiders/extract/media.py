"""The files that an item offers: its audio or video with how long it plays, and the documents that it links to."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lxml import etree

from feedspiders.extract.page import Page
from feedspiders.extract.rows import Row, Values
from feedspiders.markup.text import Node, clean_text, parse_fragment, text_of, within
from feedspiders.markup.vocabulary import wording, words

DURATION_FIELD = "itunes:duration"
# Where an item offers several files, the one that comes first here is taken: more podcast apps can play it.
_MEDIA_TYPES = {
    "mp3": "audio/mpeg",
    "m4a": "audio/mp4",
    "m4b": "audio/mp4",
    "aac": "audio/aac",
    "ogg": "audio/ogg",
    "oga": "audio/ogg",
    "opus": "audio/ogg",
    "flac": "audio/flac",
    "wav": "audio/x-wav",
    "mp4": "video/mp4",
    "m4v": "video/mp4",
    "mov": "video/quicktime",
    "webm": "video/webm",
    "ogv": "video/ogg",
}

_EXTENSION = rf"\.((?i:{'|'.join(_MEDIA_TYPES)}))\b"
_ANY_EXTENSION = re.compile(_EXTENSION)
# The file's name ends the path, or the query as in /download?file=talk.mp3.
_MEDIA_URL = re.compile(rf"(?!(?:\w+:)?//[^/]*$)(?:[^?#]*{_EXTENSION}(?:[?#].*)?|[^?#]*\?[^#:]*{_EXTENSION})")
# A stream is no file that an app could download.
_STREAM = re.compile(r"^(?:blob|data):|\.(?:m3u8?|mpd|pls)(?:[?#]|$)", re.IGNORECASE)
# The other data- attributes that hold a file's name, such as data-title, are labels.
_FILE_ATTRIBUTE = re.compile(
    r"href|src|content|data(-.*(src|source|url|href|file|audio|video|media|mp3|episode|track))?"
)
_JSON_LD_FILE = re.compile(r'"contentUrl"\s*:\s*"([^"]+)"')
_PLAYERS = ("audio", "video")
_PAGE_FURNITURE = ("aside", "nav", "footer")

_CLOCK = re.compile(r"(?:(\d\d?):)?(\d{1,3}):([0-5]\d)(?: ?min\.?)?", re.IGNORECASE)
# "1 hr 5 min", "42 Minuten", "1h05m" and ISO 8601's "PT1H5M".
_WORDED = re.compile(
    rf"(?:P(?:0D)?T)?(?:(\d\d?) ?{words('hours')}\.?,? ?)?"
    rf"(?:(\d{{1,3}}) ?{words('clock_minutes')}\.?,? ?)?"
    rf"(?:(\d{{1,5}}) ?{words('clock_seconds')}\.?)?(?: {words('clock_after_a_duration')})?",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"[|·•()\[\]]|\s[-\u2013\u2014/]\s|,\s(?=\d+:\d)")
_TIME_OF_DAY = re.compile(r"(?:[01]?\d|2[0-3]):\d\d")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_NOT_DETAILS = ("h1", "h2", "h3", "h4", "script", "style")

_DOCUMENT = re.compile(r"\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|epub)(?:$|[?#&])", re.IGNORECASE)
# "Approved minutes (PDF, 120 KB)" is a label. A longer text is a headline that has the word by chance.
_LONGEST_LABEL = 40
# The most digits of a duration in seconds. More would play for weeks, and are milliseconds or a file's size.
DURATION_DIGITS = 6


class Attachment(NamedTuple):
    """A file that a feed names for an item."""

    url: str
    media_type: str
    length: str
    # False for one that only accompanies the item, as a picture in <media:content> does.
    is_enclosure: bool = True


def enclosure_among(attachments: Sequence[Attachment]) -> Values:
    """An item has one enclosure: its audio or video, else the first that the feed gives."""
    files = [file for file in attachments if file.url]
    media = [file for file in files if is_media_type(file.media_type) or is_media_url(file.url)]
    chosen = next(iter(media or [file for file in files if file.is_enclosure]), None)
    if chosen is None:
        return {}
    # Feeds write 0 for a length that they do not know.
    given = {
        "enclosure": chosen.url,
        "enclosure_type": chosen.media_type,
        "enclosure_length": chosen.length.lstrip("0"),
    }
    return {field: [text] for field, text in given.items() if text}


def is_media_url(href: str) -> bool:
    return bool(_extension_of(href))


def is_media_type(media_type: str) -> bool:
    return media_type.startswith(("audio/", "video/"))


def media_type_of(href: str) -> str:
    """The type that the name of an audio or video file suggests, or "" for any other address."""
    return _MEDIA_TYPES.get(_extension_of(href), "")


def _extension_of(href: str) -> str:
    found = _MEDIA_URL.fullmatch(href.strip())
    return (found[1] or found[2]).lower() if found else ""


def add_media(rows: Sequence[Row], has_selector: bool) -> None:
    """Give each row of an HTML list its file, unless a selector says where that is, and the duration that it shows."""
    for row in rows:
        if not has_selector and _may_hold_media(row.node) and (file := _best_file(_files_in(row.node))):
            row.values["enclosure"] = [file]
        if "enclosure" in row.values and DURATION_FIELD not in row.values and (duration := duration_in(row.node)):
            row.values[DURATION_FIELD] = [duration]


def _may_hold_media(item: Node) -> bool:
    """A search of its markup is much quicker than a look at each attribute."""
    markup = etree.tostring(item, encoding="unicode", with_tail=False)
    return any(word in markup for word in _PLAYERS) or bool(_ANY_EXTENSION.search(markup))


def media_of_page(page: Page) -> tuple[str, str]:
    """The file and the duration that an item's own page offers, leaving out those of other items in its margins."""
    declared = [page.meta.get(name, "") for name in ("og:audio", "og:audio:url", "og:video", "og:video:url")]
    for script in page.root.iterfind(".//script[@type='application/ld+json']"):
        declared += [url.replace("\\/", "/") for url in _JSON_LD_FILE.findall(script.text or "")]
    for part in _main_parts(page):
        if file := _best_file(_files_in(part, _PAGE_FURNITURE)) or _best_file(filter(is_media_url, declared)):
            return file, duration_in(part)
    return "", ""


def _main_parts(page: Page) -> list[Node]:
    """The elements around the page's headline that may hold all of its item, innermost first."""
    headline = next(page.root.iter("h1"), page.root)
    return [*headline.iterancestors("article", "main"), page.root]


def _files_in(item: Node, skipped: tuple[str, ...] = ()) -> Iterator[str]:
    for node in item.iter("*"):
        player = node.getparent() if node.tag == "source" else node
        is_player = player.tag in _PLAYERS
        # A silent video that plays by itself is a moving picture.
        if is_player and "controls" not in player.attrib and {"autoplay", "loop", "muted"} & set(player.attrib):
            continue
        for name, value in node.items():
            plays = (is_player and name in ("src", "data-src")) or (name == "href" and _links_to_media(node))
            is_file = _FILE_ATTRIBUTE.fullmatch(name) and (plays or is_media_url(value)) and not _STREAM.search(value)
            if is_file and not (skipped and within(node, *skipped)):
                yield value.strip()


def _links_to_media(link: Node) -> bool:
    return is_media_type(link.get("type", "")) or is_media_url(link.get("download", ""))


def _best_file(files: Iterable[str]) -> str:
    """The first file, in the most playable of the formats in which it is offered."""
    offered = list(filter(None, files))
    if not offered:
        return ""
    name = _ANY_EXTENSION.split(offered[0])[0]
    formats = [file for file in offered if file.startswith(name + ".") and is_media_url(file)]
    return min(formats, key=lambda file: list(_MEDIA_TYPES).index(_extension_of(file)), default=offered[0])


def duration_in(item: Node) -> str:
    """As H:MM:SS or M:SS, or "" if the item shows none."""
    for texts in (_marked_as_duration(item), _standing_alone(item)):
        if seconds := next(filter(None, map(seconds_of, texts)), 0):
            return as_clock(seconds)
    return ""


def seconds_of(duration: str) -> int:
    """0 for a text that is no duration."""
    text = re.sub(rf"(?i)^{words('duration_label')}\s*:?\s*", "", " ".join(duration.split()))
    if text.isdecimal() and len(text) <= DURATION_DIGITS:
        return int(text)
    found = _CLOCK.fullmatch(text) or _WORDED.fullmatch(text)
    hours, minutes, seconds = map(int, found.groups("0")) if found else (0, 0, 0)
    return hours * 3600 + minutes * 60 + seconds


def as_clock(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"


def _marked_as_duration(item: Node) -> Iterator[str]:
    for node in item.iter("*"):
        if node.get("datetime", "").startswith("P"):
            yield node.get("datetime")
        if wording("duration_label").search(node.get("class", "") + node.get("itemprop", "")):
            text = node.get("content") or "".join(node.itertext()).strip()
            # A bare number could count minutes or seconds.
            yield "" if text.isdecimal() else text


def _standing_alone(item: Node) -> Iterator[str]:
    """The parts of lines such as "3 March 2026 · 42 min". In a title or a sentence, "60 minutes" is no duration."""
    before = ""
    for text in item.xpath(".//text()[normalize-space()]"):
        holder = text.getparent().getparent() if text.is_tail else text.getparent()
        if holder.tag in _NOT_DETAILS or holder.getparent() is None or holder.getparent().tag in _NOT_DETAILS:
            continue
        for part in filter(None, map(str.strip, _SEPARATOR.split(text))):
            belongs_to_date = _YEAR.search(before + " " + holder.get("datetime", "")) and f"({part})" not in text
            if not part.isdecimal() and not (belongs_to_date and _TIME_OF_DAY.fullmatch(part)):
                yield part
            before = part


def attachments_of(row: Row) -> dict[str, str]:
    """The labels of documents such as a meeting's agenda, by their addresses as written. The row's link is left out."""
    found: dict[str, str] = {}
    for link in _links_in(row):
        href = link.get("href", "").strip()
        if href and href not in row.values.get("link", ()) and (label := _label_if_document(link, href)):
            found.setdefault(href, label)
    return found


def _links_in(row: Row) -> Iterator[Node]:
    if row.node is not None:
        yield from row.node.iter("a")
    # A description may stand outside the row's element, and the rows of JSON and feeds have none.
    for html in row.values.get("description", ()):
        if "href" in html:
            yield from parse_fragment(html).iter("a")


def _label_if_document(link: Node, href: str) -> str:
    is_file = _DOCUMENT.search(href)
    if not is_file and not any(map(str.isdigit, href)):
        return ""
    icons = (icon.get("alt") for icon in link.iter("img"))
    label = clean_text(text_of(link)) or clean_text(next(filter(None, (link.get("title"), *icons)), ""))
    if is_file:
        return label or href.partition("?")[0].rpartition("/")[2] or is_file[1]
    # A council's software serves its files from addresses such as /View.ashx?id=4711, so only the label tells.
    return label if len(label) <= _LONGEST_LABEL and wording("document_label").search(label) else ""
