"""News sites rewrite a headline and its slug, and keep the number in /news/ferry-talks-91267535.html."""

import re
from collections import Counter
from dataclasses import dataclass, field

from feedspiders.history.identity import thresholds
from feedspiders.history.identity.links import is_next_issue
from feedspiders.history.identity.pairing import Pairing, differ
from feedspiders.history.model import Entry
from feedspiders.markup.vocabulary import words

_NUMBER = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"  # A UUID.
    r"|(?<![^\W_])(?=[a-zA-Z]*\d+[a-zA-Z]+\d)[0-9a-zA-Z]{10,}"  # A code in which letters and digits take turns.
    r"|\d{3,}"
)
_MONTH, _DAY, _YEAR = r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])", r"(19|20)\d\d"
_DATE = re.compile(
    rf"{_YEAR}({_MONTH}({_DAY}(\d{{4}}|\d{{6}})?)?)?|({_DAY}{_MONTH}|{_MONTH}{_DAY}){_YEAR}|[23]\d{_MONTH}{_DAY}"
    r"|20[23]\d[0-5]\d"  # A year and its week.
)
# What stands before a number that names a page, a row or a group of items.
_OTHER_THING = re.compile(rf"(?<![a-z]){words('address_other_number')}_?(id)?[=/_-]?$")
_DATE_IN_PATH = re.compile(rf"/{_YEAR}(/\d\d?){{0,2}}(?=/)")
_COUNTER = re.compile(r"(?<=[/=])\d+(?=[/&.?#]|$)")
_DIGIT_GROUPING = re.compile(r"(?<=\d)[., ](?=\d)")


@dataclass(frozen=True, slots=True)
class ArticleNumber:
    host: str
    values: tuple[str, ...]
    is_in_query: bool = field(compare=False)

    @property
    def is_long(self) -> bool:
        return len(self.values[0]) >= thresholds.ARTICLE_NUMBER_DIGITS


def by_article_number(pairing: Pairing) -> None:
    def key(entry: Entry) -> ArticleNumber | None:
        return None if entry.linkless else _article_number(pairing.link_of(entry), entry.title, shared)

    shared = set[str]()
    # Most crawls end here: no number in a new link occurs in a stored one.
    wanted = {value for number in map(key, pairing.open_drafts.values()) if number for value in number.values}
    stored_links = " ".join(entry.link for entry in pairing.open_entries.values())
    if len(wanted) <= thresholds.NUMBERS_SEARCHED_FOR and not any(value in stored_links for value in wanted):
        return
    # Beside an article's own number, a link may have one that all of its section share.
    for side in (pairing.drafts, pairing.stored):
        numbers = Counter(value for number in set(map(key, side)) if number for value in number.values)
        shared |= {value for value, count in numbers.items() if count > 1}
    uses = Counter(filter(None, map(key, pairing.drafts)))
    if sum(count > 1 for count in uses.values()) > max(1, len(uses) * thresholds.SHARED_NUMBERS):
        return

    def is_same_article(draft: Entry, entry: Entry) -> bool:
        old, new, number = pairing.link_of(entry), pairing.link_of(draft), key(draft)
        if not number or _lead_to_different_parts(old, new, number):
            return False
        old_path, new_path = old.partition("?")[0], new.partition("?")[0]
        # Under one path, a query tells a product's variants or a firm's jobs apart.
        is_variant = old_path == new_path and not number.is_in_query
        # If the page has only one number and it is not in the last segment, it may name the site and not the item.
        could_be_sites = len(uses) == 1 and number.values[-1] not in new.rpartition("/")[2]
        if number.is_long and not is_variant and not could_be_sites:
            return True
        is_close = number.is_long or (entry.last_seen is None and not is_next_issue(old, new))
        return is_close and pairing.is_same_headline(draft, entry)

    pairing.pair_unique(key, is_same_article)


def _article_number(link: str, title: str, shared: set[str]) -> ArticleNumber | None:
    """The numbers that could identify the item behind a `link_key`: those of its path, or else of its query."""
    place, _, query = link.partition("#")[0].partition("?")
    host, _, path = place.partition("/")
    for text, is_in_query in ((path, False), (query, True)):
        values = [found[0] for found in _NUMBER.finditer(text) if _could_identify(found, title)]
        if values:
            values = [one for one in values if len(one) >= thresholds.ARTICLE_NUMBER_DIGITS] or values
            return ArticleNumber(host, tuple([one for one in values if one not in shared] or values), is_in_query)
    return None


def _could_identify(found: re.Match[str], title: str) -> bool:
    number, before, after = found[0], found.string[: found.start()].rpartition("/")[2], found.string[found.end() :]
    if _DATE.fullmatch(number) or _OTHER_THING.search(found.string, max(found.start() - 12, 0), found.start()):
        return False
    # A number may be part of what the slug says, as in /iso-27001 or /city-pays-250000-for-a-bridge.
    if before.count("-") > 1 and after.startswith("-") and len(number) <= thresholds.AMOUNT_DIGITS:
        return False
    return not ((before.endswith("-") or after.startswith("-")) and number in _DIGIT_GROUPING.sub("", title))


def _lead_to_different_parts(old: str, new: str, number: ArticleNumber) -> bool:
    """Whether links of one number go on differently, as /thread/123456/2 and /thread/123456/3 do."""
    # What stands before the number in a path is the section.
    rests = (link if number.is_in_query else link.partition(number.values[0])[2] for link in (old, new))
    counters = (_COUNTER.findall(_DATE_IN_PATH.sub("", rest)) for rest in rests)
    return differ(*counters) or old.partition("#")[2] != new.partition("#")[2]
