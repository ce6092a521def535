"""How long an episode plays, where its page shows that."""

import re
from collections.abc import Iterator

from feedspiders.markup.text import Node
from feedspiders.markup.vocabulary import wording, words

_CLOCK = re.compile(r"(?:(\d\d?):)?(\d{1,3}):([0-5]\d)(?: ?min\.?)?", re.IGNORECASE)
# "1 hr 5 min", "42 Minuten", "1h05m" and ISO 8601's "PT1H5M".
_WORDED = re.compile(
    r"(?:P(?:0D)?T)?(?:(\d\d?) ?(?:h|hrs?|hours?|std|stunden?|heures?|horas?)\.?,? ?)?"
    r"(?:(\d{1,3}) ?(?:m|mn|mins?|minut\w*)\.?,? ?)?(?:(\d{1,5}) ?(?:s|se[ck]s?|se[ckg][ou]nd\w*)\.?)?(?: listen)?",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"[|·•()\[\]]|\s[-\u2013\u2014/]\s|,\s(?=\d+:\d)")
_TIME_OF_DAY = re.compile(r"(?:[01]?\d|2[0-3]):\d\d")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_NOT_DETAILS = ("h1", "h2", "h3", "h4", "script", "style")


def duration_in(item: Node) -> str:
    """As H:MM:SS or M:SS, or "" if the item shows none."""
    for texts in (_marked_as_duration(item), _standing_alone(item)):
        if seconds := next(filter(None, map(seconds_of, texts)), 0):
            return as_clock(seconds)
    return ""


def seconds_of(duration: str) -> int:
    """0 for a text that is no duration."""
    text = re.sub(rf"(?i)^{words('duration_label')}\s*:?\s*", "", " ".join(duration.split()))
    if text.isdecimal() and len(text) < 7:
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
